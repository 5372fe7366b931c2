//! Turns each confined variable that is only loaded and stored whole into values and phis.
//!
//! A variable needs phis only if a block loads it before storing it, and no single storing block
//! dominates all such loads. It then gets one at each join of its stores. One walk down the
//! dominator tree replaces each load by the value that reaches it, and fills in the phis. Last, the
//! phis that no other instruction needs are erased again.

use spirelet_flat::{Arg, Args, Body, DebugRole, GlobalId, Label, Local};
use spirelet_grammar::Opcode as Op;
use spirelet_graph::DominatorTree;

use super::variables::{Confined, owners};
use crate::facts::Facts;
use crate::ssa::{Joins, Reaching};

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    let globals = facts.globals;
    let mut variables = Confined::all(body, facts);
    variables.retain(|variable| variable.chains.is_empty());
    if variables.is_empty() {
        return false;
    }
    let dominators = body.dominators();
    let content =
        |body: &Body, it: &Confined| globals.pointee(body.ty(it.variable)).unwrap_or_default();
    let mut joins = Joins::new(&dominators);
    let mut promoted = Vec::new();
    // By block, each new phi with the index of its variable and the arguments found so far.
    let mut phis = vec![Vec::<(Local, usize, Args)>::new(); body.label_count()];
    for (accesses, variable) in find_accesses(body, &variables).into_iter().zip(variables) {
        let ty = content(body, &variable);
        if !accesses.is_plain(&dominators) {
            if !facts.is_data(ty) {
                continue;
            }
            let tags = facts.inherited(body.tags(variable.variable));
            for join in joins.of(&accesses.storing) {
                let phi = body.create(Op::Phi, ty, &[], tags);
                body.prepend(join, phi);
                phis[join.index()].push((phi, promoted.len(), Args::new()));
            }
        }
        promoted.push(variable);
    }

    let owners = owners(body, &promoted);
    let initial = promoted.iter().map(|it| body.args(it.variable).get(1).copied());
    let mut values = Reaching::new(initial.collect());
    let undef = |ty| Arg::from(globals.undef(ty));
    let mut code = Vec::new();
    for block in dominators.preorder().into_iter().map(Label) {
        values.enter(&dominators, block);
        phis[block.index()].iter().for_each(|&(phi, index, _)| values.set(index, Some(phi.into())));
        code.extend(body.code(block).filter_map(|it| Some((it, owners[it.index()]? as usize))));
        for (access, index) in code.drain(..) {
            if body.opcode(access) == Op::Load {
                facts.replace(
                    body,
                    access,
                    values.get(index).unwrap_or_else(|| undef(body.ty(access))),
                );
            } else {
                values.set(index, Some(body.arg(access, 1)));
                describe_value(body, &promoted[index], body.arg(access, 1), access);
            }
        }
        for target in body.successors(block) {
            for (phi, index, args) in &mut phis[target.index()] {
                if args.last() != Some(&block.into()) {
                    args.extend([
                        values.get(*index).unwrap_or_else(|| undef(body.ty(*phi))),
                        block.into(),
                    ]);
                }
            }
        }
    }
    for (block, phis) in (0..).zip(&mut phis) {
        let mut dead_sources = dominators.predecessors(block).to_vec();
        dead_sources.retain(|&source| !dominators.is_reachable(source));
        dead_sources.dedup();
        for (phi, _, args) in phis {
            args.extend(
                dead_sources.iter().flat_map(|&it| [undef(body.ty(*phi)), Label(it).into()]),
            );
            body.set_args(*phi, args);
        }
    }
    for variable in &mut promoted {
        variable.loads.clear();
        variable.erase(body);
    }
    erase_unused_phis(body, phis.into_iter().flatten().map(|(phi, ..)| phi).collect());
    !promoted.is_empty()
}

/// The blocks that access one variable.
#[derive(Clone, Default)]
struct Accesses {
    storing: Vec<Label>,
    /// Those that load it before they store it.
    loading_first: Vec<Label>,
}

impl Accesses {
    /// Whether every load is reached by one store, so that no phi is needed.
    fn is_plain(&self, dominators: &DominatorTree) -> bool {
        self.loading_first.iter().all(|&load| match self.storing[..] {
            [store] => store != load && dominators.dominates(store.0, load.0),
            _ => false,
        })
    }
}

fn find_accesses(body: &Body, variables: &[Confined]) -> Vec<Accesses> {
    let owners = owners(body, variables);
    let start = |it: &Confined| Accesses {
        storing: Vec::from_iter(body.args(it.variable).get(1).map(|_| Label::ENTRY)),
        loading_first: Vec::new(),
    };
    let mut all = Vec::from_iter(variables.iter().map(start));
    for block in body.labels() {
        for (local, owner) in body.code(block).filter_map(|it| Some((it, owners[it.index()]?))) {
            let accesses = &mut all[owner as usize];
            if accesses.storing.last() != Some(&block) {
                let is_load = body.opcode(local) == Op::Load;
                if is_load { &mut accesses.loading_first } else { &mut accesses.storing }
                    .push(block);
            }
        }
    }
    all
}

/// Tells a debugger the new value of a variable, since it can no longer look in memory.
fn describe_value(body: &mut Body, variable: &Confined, value: Arg, store: Local) {
    for &remark in &variable.remarks {
        let operator = body.operator(remark);
        if operator.debug_role() == Some(DebugRole::Declare)
            && let Some(operator) = operator.with_role(DebugRole::Value)
        {
            let mut args = Args::from_slice(body.args(remark));
            args[1] = value;
            let described = body.insert(store, operator, body.ty(remark), &args);
            if body.tags(described).scope == GlobalId::NONE {
                body.tags_mut(described).scope = body.tags(remark).scope;
            }
        }
    }
}

fn erase_unused_phis(body: &mut Body, phis: Vec<Local>) {
    let mut is_unused = vec![false; body.local_count()];
    phis.iter().for_each(|phi| is_unused[phi.index()] = true);
    let is_needed = |phi: &Local| body.users(*phi).any(|user| !is_unused[user.index()]);
    let mut needed = Vec::from_iter(phis.iter().copied().filter(is_needed));
    while let Some(phi) = needed.pop() {
        if std::mem::take(&mut is_unused[phi.index()]) {
            needed.extend(body.args(phi).iter().filter_map(|arg| arg.local()));
        }
    }
    phis.into_iter().filter(|phi| is_unused[phi.index()]).for_each(|phi| body.erase(phi));
}
