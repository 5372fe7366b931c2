//! Inlines calls, from the entry points and exported functions downwards.
//!
//! Each call is replaced by a copy of its callee as that was written, and the calls in the copy
//! join the worklist. No code is copied twice on its way up a chain of calls, so the time is linear
//! in the size of the result. Which functions to inline is settled first, from the size that each
//! would have with its own calls inlined. A call stays a call if:
//!
//! - its callee is recursive, only declared, marked `DontInline`, or takes an argument by value;
//! - its callee's copies would pass [`INLINED_OPS`] instructions, or for size would not pay;
//! - all copies together have passed that number, or it would nest deeper than [`INLINED_DEPTH`];
//! - it is in a continue construct, and its callee can end the invocation.

mod returns;
mod splice;

use hashbrown::HashMap;
use spirelet_flat::{Arg, Body, FlatModule, GlobalId, Local};
use spirelet_grammar::limits::{INLINED_DEPTH, INLINED_OPS};
use spirelet_grammar::{Decoration, FunctionControl, FunctionParameterAttribute, Opcode as Op};
use spirelet_graph::{Graph, postorder};

use self::splice::{CallSite, Template};
use crate::dead::globals::is_exported;
use crate::facts::{Facts, Goal};

pub(crate) fn run(module: &mut FlatModule, goal: Goal) {
    let indices = module.body_indices();
    let facts = Facts::new(&module.globals, &module.declared, goal);
    let callee = |body: &Body, call: Local| indices[body.arg(call, 0).global().index()];
    let callees = |body: &Body| {
        let calls = body.locals().filter(|&local| body.opcode(local) == Op::FunctionCall);
        Vec::from_iter(calls.filter_map(|call| Some(callee(body, call)? as u32)))
    };
    let calls = Graph::from_iter(module.bodies.iter().map(callees));
    let order = postorder(&calls, calls.nodes());
    let mut ranks = vec![0; order.len()];
    (0..).zip(&order).for_each(|(rank, &function)| ranks[function as usize] = rank);
    let is_chosen = choose(&module.bodies, &facts, &calls, &order);

    let entry_points =
        module.declarations(Op::EntryPoint).map(|it| facts.globals[it].arg(1).global());
    let functions = module.bodies.iter().map(|body| body.function);
    let roots = entry_points.chain(functions.filter(|&it| is_exported(facts.globals, it)));
    let mut roots = Vec::from_iter(roots.filter_map(|function| indices[function.index()]));
    let mut is_done = vec![false; order.len()];
    let (mut templates, mut budget) = (HashMap::new(), INLINED_OPS);
    while let Some(root) = roots.pop() {
        if std::mem::replace(&mut is_done[root], true) || calls.edges(root as u32).is_empty() {
            continue;
        }
        let sites = CallSite::all(&module.bodies[root]);
        let mut pending = Vec::from_iter(sites.into_iter().map(|site| (site, root)));
        // The last call of a block goes first, so that splitting the block moves little code.
        while let Some((site, caller)) = pending.pop() {
            let Some(index) = callee(&module.bodies[root], site.call) else { continue };
            let template = (is_chosen[index] && ranks[index] < ranks[caller]).then(|| {
                let make = || Template::new(&module.bodies[index], &facts, site.is_continuing);
                &*templates.entry((index, site.is_continuing)).or_insert_with(make)
            });
            match template.and_then(Option::as_ref) {
                Some(template)
                    if template.size() <= budget
                        && site.depth + template.depth <= INLINED_DEPTH =>
                {
                    budget -= template.size();
                    let inner = template.splice(&mut module.bodies[root], &facts, site);
                    pending.extend(inner.into_iter().map(|site| (site, index)));
                }
                _ => roots.push(index),
            }
        }
        module.bodies[root].prune(facts.globals);
    }
}

/// By function, whether its calls are to be inlined. `order` has callees first.
fn choose(bodies: &[Body], facts: &Facts<'_>, calls: &Graph, order: &[u32]) -> Vec<bool> {
    let callers = calls.reversed();
    // By function, the size that a call of it grows by, which is 0 if it stays a call.
    let mut growth = vec![0; bodies.len()];
    for &function in order {
        let body = &bodies[function as usize];
        let inner = calls.edges(function).iter().map(|&callee| growth[callee as usize]);
        let size = inner.fold(body.locals().count(), usize::saturating_add);
        let stays = usize::from(is_exported(facts.globals, body.function));
        let call_count = callers.edges(function).len();
        let added = size.saturating_mul((call_count + stays).saturating_sub(1));
        let allowed = match facts.goal {
            Goal::Speed => INLINED_OPS / 4,
            // Each argument tends to need a variable and a store, which inlining removes.
            Goal::Size => 8 + call_count * (2 + 4 * body.parameters.len()),
        };
        if added <= allowed && can_inline(body, facts) {
            growth[function as usize] = size;
        }
    }
    growth.into_iter().map(|size| size > 0).collect()
}

fn can_inline(body: &Body, facts: &Facts<'_>) -> bool {
    let (globals, function) = (facts.globals, &facts.globals[body.function]);
    let is_by_value = |list: GlobalId| {
        let by_value = [Arg::Literal(FunctionParameterAttribute::ByVal.0)];
        globals.decorations(list).any(|it| it.1 == Decoration::FuncParamAttr && it.2 == by_value)
    };
    let is_special = |&parameter: &Local| {
        facts.is_marked_volatile(body.tags(parameter))
            || is_by_value(body.tags(parameter).decorations)
    };
    let says_nothing_of_the_code = |decoration| {
        use Decoration as D;
        matches!(
            decoration,
            D::RelaxedPrecision | D::LinkageAttributes | D::FuncParamAttr | D::NonUniform
        )
    };
    !FunctionControl(function.arg(0).literal()).contains(FunctionControl::DontInline)
        && !body.parameters.iter().any(is_special)
        && facts.has_only(function.tags, says_nothing_of_the_code)
}
