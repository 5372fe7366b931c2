//! `--inline`: calls are replaced with their callees' bodies.
//!
//! Functions are done callees first, so one sweep leaves only the calls that must stay:
//! recursive ones, and those that [`callee`] turns down.
//!
//! Along a chain of calls, that alone would copy the last function's code once for every link. So
//! deep in a chain of functions that nothing else calls, a small function does not take in a much
//! larger one. The call waits, goes up the chain with its caller, and is inlined once it is in a
//! function of about its callee's size. Each op is then copied a logarithmic number of times. The
//! links that handed a call on are unused afterwards, and are removed.

mod callee;
mod handles;
mod splice;

use hashbrown::{HashMap, HashSet};
use spirelet_dialect::op;
use spirelet_graph::{Graph, Node, postorder};
use spirelet_ir::{Ir, Op, Result, SymbolTables, limits};

use self::callee::{Callee, RegionCall, is_function, surroundings};
use self::splice::Splicer;
use crate::OptionKind::{Flag, Int, Text};
use crate::{Pass, PassContext, PassManager, PassOption, symbols};

pub(crate) const PASS: Pass = Pass {
    name: "inline",
    summary: "Replace calls with the bodies of their callees",
    options: &[
        PassOption::new("default-pipeline", Text, "canonicalize", "The passes for each function"),
        PassOption::new("op-pipelines", Text, "", "Other passes by op, as `func.func(cse)`"),
        PassOption::new(
            "inlining-threshold",
            Int,
            "-1",
            "The most ops of a callee, in percent of its caller's",
        ),
        PassOption::new(
            "early-returns",
            Flag,
            "false",
            "Also inline functions that return from a selection",
        ),
    ],
    anchor: None,
    run,
};

fn run(ir: &mut Ir, root: Op, context: &PassContext<'_>) -> Result<()> {
    let options = context.options;
    let empty = || {
        let mut pipeline = PassManager::new(context.registry);
        pipeline.verify_each = false;
        pipeline
    };
    let mut default = empty();
    default.add_list(options.text("default-pipeline"))?;
    let mut special = HashMap::new();
    for text in options.list("op-pipelines")? {
        let anchor = text.split('(').next().unwrap_or(text).trim();
        special.entry(anchor).or_insert_with(empty).add_text(text)?;
    }
    let simplify = |ir: &mut Ir, function| {
        special.get(ir.name(function)).unwrap_or(&default).run(ir, function, &mut ())
    };
    let functions = Vec::from_iter(ir.walk(root).filter(|&op| is_function(ir, op)));
    let mut inliner = Inliner {
        early_returns: options.flag("early-returns"),
        percent: usize::try_from(options.int("inlining-threshold")).unwrap_or(usize::MAX),
        tables: SymbolTables::new(ir, root),
        done: HashMap::new(),
        budget: limits::INLINED_OPS,
        links: HashSet::new(),
        waiting: HashSet::new(),
        spent: HashSet::new(),
    };
    let order = inliner.plan(ir, root, &functions);
    for &function in &order {
        simplify(ir, function)?;
        if inliner.inline_into(ir, function, inliner.links.contains(&function)) {
            simplify(ir, function)?;
        }
        inliner.done.extend(Callee::new(ir, function).map(|callee| (function, callee)));
    }
    // A link that its caller turned down is where its chain ends.
    for &function in order.iter().rev() {
        if inliner.waiting.remove(&function) && inliner.inline_into(ir, function, false) {
            simplify(ir, function)?;
        }
    }
    for table in symbols::tables(ir, root) {
        symbols::dce::erase_unused(ir, table, |ir, op| {
            inliner.spent.contains(&op) || (is_function(ir, op) && symbols::is_private(ir, op))
        });
    }
    Ok(())
}

/// Up to this depth of calls, which no real shader reaches, every function gets all of its callees.
const SHORT_CHAIN: usize = 32;

struct Inliner {
    early_returns: bool,
    /// The most ops that a callee may have, in percent of its caller's.
    percent: usize,
    tables: SymbolTables,
    /// The finished functions that can be inlined.
    done: HashMap<Op, Callee>,
    /// How many more ops may be copied. Without a limit, a few calls can ask for billions.
    budget: usize,
    /// The functions deep in a chain that have one call, and that nothing else can reach.
    links: HashSet<Op>,
    /// The links that hold a call which waits.
    waiting: HashSet<Op>,
    /// Those that have handed it on.
    spent: HashSet<Op>,
}

impl Inliner {
    /// The function that `op` calls, if it is a call.
    fn target(&self, ir: &Ir, op: Op) -> Option<Op> {
        let callee = ir.attr(op, "callee")?;
        (ir.kind(op) == op::FunctionCall || ir.name(op) == "func.call").then_some(())?;
        self.tables.resolve(ir, op, callee)
    }

    /// Finds the links, and gives the functions with callees first.
    fn plan(&mut self, ir: &Ir, root: Op, functions: &[Op]) -> Vec<Op> {
        let targets = |function| ir.walk(function).filter_map(|op| self.target(ir, op));
        let nodes: HashMap<Op, Node> = functions.iter().copied().zip(0..).collect();
        let callees = |&function: &Op| {
            let callees = targets(function).filter_map(|target| nodes.get(&target).copied());
            Vec::from_iter(callees).into_iter().rev()
        };
        let calls: Graph = functions.iter().map(callees).collect();
        let order = postorder(&calls, calls.nodes());
        let mut programs = HashSet::<Op>::from_iter(symbols::tables(ir, root));
        programs.retain(|&table| symbols::is_program(ir, table));
        let mut heights = vec![0; functions.len()];
        for &node in &order {
            let below = calls.edges(node).iter().map(|&callee| heights[callee as usize] + 1);
            let (function, height) = (functions[node as usize], below.max().unwrap_or(0));
            heights[node as usize] = height;
            let in_program = ir.parent_op(function).is_some_and(|it| programs.contains(&it));
            if height > SHORT_CHAIN
                && symbols::is_hidden(ir, function, in_program)
                && ir
                    .symbol_name(function)
                    .is_some_and(|it| ir.symbol_users(it).take(2).count() == 1)
            {
                self.links.insert(function);
            }
        }
        order.into_iter().map(|node| functions[node as usize]).collect()
    }

    /// Says whether any call was inlined.
    fn inline_into(&mut self, ir: &mut Ir, caller: Op, may_wait: bool) -> bool {
        let (mut changed, mut branches, mut has_new_calls) = (false, false, true);
        while std::mem::take(&mut has_new_calls) {
            self.waiting.remove(&caller);
            let ops = surroundings(ir, caller);
            let most_ops = self.percent.saturating_mul(ops.len()) / 100;
            let mut chosen = Vec::new();
            for site in RegionCall::all(ir, &ops) {
                let Some(target) = self.target(ir, site.call) else { continue };
                let is_link = self.links.contains(&target);
                // Later rounds are for the calls that waited. Any other has had its turn.
                let callee = self.done.get(&target).filter(|_| is_link || !changed);
                let Some(callee) = callee.filter(|it| it.ops <= most_ops.min(self.budget)) else {
                    continue;
                };
                if may_wait && is_link && callee.ops > 2 * ops.len() {
                    self.waiting.insert(caller);
                } else if let Some(method) = callee.method(ir, &site, self.early_returns) {
                    self.budget -= callee.ops;
                    branches |= callee.branches(ir);
                    chosen.push((site.call, callee.body, method));
                    if self.waiting.remove(&target) {
                        self.spent.insert(target);
                        has_new_calls = true;
                    }
                }
            }
            if !chosen.is_empty() {
                let mut splicer = Splicer::new(ir, caller);
                for (call, body, method) in chosen {
                    splicer.splice(call, body, method);
                }
                splicer.finish();
                changed = true;
            }
        }
        if branches {
            handles::repeat_handles(ir, caller);
        }
        changed
    }
}
