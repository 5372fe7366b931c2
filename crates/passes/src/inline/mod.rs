//! `--inline`: calls are replaced with their callees' bodies.
//!
//! Functions are done callees first, so one sweep leaves only the calls that must stay:
//! recursive ones, and those that [`callee`] turns down.

mod callee;
mod flatten;
mod splice;

use hashbrown::HashMap;
use spirelet_dialect::op;
use spirelet_ir::{Ir, Op, Result, SymbolTables, limits};

use self::callee::{Callee, Site};
use self::splice::Splicer;
use crate::OptionKind::{Flag, Int, Text};
use crate::{Context, Pass, PassOption, Pipeline, structure, symbols};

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

fn run(ir: &mut Ir, root: Op, context: &Context<'_>) -> Result<()> {
    let options = context.options;
    let empty = || {
        let mut pipeline = Pipeline::new(context.registry);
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
    let policy = Policy {
        early_returns: options.flag("early-returns"),
        percent: usize::try_from(options.int("inlining-threshold")).unwrap_or(usize::MAX),
    };
    inline_with(ir, root, policy, |ir, function| {
        special.get_mut(ir.name(function)).unwrap_or(&mut default).run(ir, function, &mut ())
    })
}

/// Inlines every `func.call` and `spirv.FunctionCall` inside `root` that can be, and removes the
/// private functions that are unused then.
pub fn inline(ir: &mut Ir, root: Op) -> Result<()> {
    inline_with(ir, root, Policy { early_returns: true, percent: usize::MAX }, |_, _| Ok(()))
}

#[derive(Clone, Copy)]
struct Policy {
    early_returns: bool,
    /// The most ops that a callee may have, in percent of its caller's.
    percent: usize,
}

fn inline_with(
    ir: &mut Ir,
    root: Op,
    policy: Policy,
    mut simplify: impl FnMut(&mut Ir, Op) -> Result<()>,
) -> Result<()> {
    let tables = SymbolTables::new(ir, root);
    let mut inliner = Inliner { policy, tables, done: HashMap::new(), budget: limits::INLINED_OPS };
    let functions = Vec::from_iter(ir.walk(root).filter(|&op| is_function(ir, op)));
    let callees =
        |function| Vec::from_iter(ir.walk(function).filter_map(|op| inliner.target(ir, op)));
    for function in symbols::users_last(&functions, callees) {
        simplify(ir, function)?;
        if inliner.inline_into(ir, function) {
            simplify(ir, function)?;
        }
        inliner.done.extend(Callee::new(ir, function).map(|callee| (function, callee)));
    }
    for table in symbols::tables(ir, root) {
        symbols::dce::erase_unused(ir, table, |ir, op| {
            is_function(ir, op) && symbols::is_private(ir, op)
        });
    }
    Ok(())
}

fn is_function(ir: &Ir, op: Op) -> bool {
    ir.body(op).is_some() && ir.attr(op, "function_type").is_some()
}

struct Inliner {
    policy: Policy,
    tables: SymbolTables,
    /// The finished functions that can be inlined.
    done: HashMap<Op, Callee>,
    /// How many more ops may be copied. Without a limit, a few calls can ask for billions.
    budget: usize,
}

impl Inliner {
    /// The function that `op` calls, if it is a call.
    fn target(&self, ir: &Ir, op: Op) -> Option<Op> {
        let callee = ir.attr(op, "callee")?;
        (ir.kind(op) == op::FunctionCall || ir.name(op) == "func.call").then_some(())?;
        self.tables.resolve(ir, op, callee)
    }

    /// Says whether any call was inlined.
    fn inline_into(&mut self, ir: &mut Ir, caller: Op) -> bool {
        let ops = structure::nestings(ir, caller);
        let most_ops = self.policy.percent.saturating_mul(ops.len()) / 100;
        let mut chosen = Vec::new();
        for site in Site::all(ir, &ops) {
            if let Some(callee) = self.target(ir, site.call).and_then(|it| self.done.get(&it))
                && callee.ops <= most_ops.min(self.budget)
                && let Some(method) = callee.method(ir, &site, self.policy.early_returns)
            {
                self.budget -= callee.ops;
                chosen.push((site.call, callee.body, method));
            }
        }
        if chosen.is_empty() {
            return false;
        }
        let mut splicer = Splicer::new(ir, caller);
        for &(call, body, method) in &chosen {
            splicer.splice(call, body, method);
        }
        splicer.finish();
        true
    }
}
