//! `--reconcile-unrealized-casts`: casts that lead back to the types they started from cancel.

use spirelet_ir::builtin::UNREALIZED_CAST;
use spirelet_ir::{Ir, Op, Value};

use crate::{Folded, Pass, Rules};

pub(crate) const PASS: Pass = Pass::simple(
    "reconcile-unrealized-casts",
    "Remove casts that cancel or are unused",
    |ir, op, _| {
        reconcile_casts(ir, op);
        Ok(())
    },
);

pub(crate) static RULES: Rules = Rules { folds: &[(UNREALIZED_CAST, fold)], ..Rules::NONE };

/// How many casts one cast looks past. It also ends the search in a cycle of casts.
const LOOKBACK: usize = 64;

/// Removes the `unrealized_conversion_cast`s inside `root` that cancel or that nothing uses.
fn reconcile_casts(ir: &mut Ir, root: Op) {
    let mut pending = Vec::from_iter(ir.walk(root).filter(|&op| ir.kind(op) == UNREALIZED_CAST));
    for &cast in &pending {
        for (result, original) in ir.results(cast).zip(originals(ir, cast).unwrap_or_default()) {
            ir.replace_uses(result, original);
        }
    }
    while let Some(cast) = pending.pop() {
        if ir.parent_block(cast).is_some() && ir.results_are_unused(cast) {
            pending.extend(ir.operands(cast).iter().filter_map(|&it| cast_behind(ir, it)));
            ir.erase(cast);
        }
    }
}

fn fold(ir: &mut Ir, cast: Op) -> Option<Folded> {
    originals(ir, cast)?.first().copied().map(Folded::Value)
}

/// The nearest values, up the chain of casts, that have the types which `cast` gives.
fn originals(ir: &Ir, cast: Op) -> Option<Vec<Value>> {
    let previous = |&later: &Op| {
        let inputs = ir.operands(later);
        cast_behind(ir, *inputs.first()?).filter(|&it| ir.results(it).eq(inputs.iter().copied()))
    };
    let mut chain = std::iter::successors(Some(cast), previous).take(LOOKBACK);
    chain
        .find(|&it| ir.operand_types(it).eq(ir.result_types(cast)))
        .map(|it| ir.operands(it).to_vec())
}

fn cast_behind(ir: &Ir, value: Value) -> Option<Op> {
    ir.defining_op(value).filter(|&op| ir.kind(op) == UNREALIZED_CAST)
}
