//! Where the `--convert-*` passes follow MLIR against their own judgement.
//!
//! Tests and pipelines written for MLIR expect its exact output, needless ops and refusals
//! included. Each table here goes before its dialect's own in those passes. Some of that output means
//! less than its op, so the code of a kernel gets only the [`GPU`] table, and `compile` uses none.

mod gpu;
mod math;

use spirelet_dialect::op;
use spirelet_grammar::MemorySemantics;
use spirelet_ir::DialectId;
use spirelet_sources::arith::{self, IntPredicate};
use spirelet_sources::index;

pub(crate) use self::gpu::{GPU, narrow_barriers};
use crate::arith::{Extreme, Sign, extreme_of_any_zero, is_bool, lower_as, spare_bits, widen};
use crate::conversion::{Lowered, Lowering, LoweringPattern, one};

/// MLIR's atomics name no kind of memory to order, which Vulkan does not allow.
pub(crate) const ATOMICS: MemorySemantics = MemorySemantics::AcquireRelease;

/// The table that goes before one of a dialect's own.
pub(crate) fn before(table: &[LoweringPattern]) -> &'static [LoweringPattern] {
    match table[0].0.dialect {
        DialectId::Arith => ARITH,
        DialectId::Index => INDEX,
        DialectId::Math => math::MATH,
        _ => &[],
    }
}

static ARITH: &[LoweringPattern] = &[
    (arith::DivUI, unsigned),
    (arith::RemUI, unsigned),
    (arith::CmpI, |cx| {
        use IntPredicate::{Uge, Ugt, Ule, Ult};
        let is_unsigned = matches!(cx.keyword(IntPredicate::of)?, Ult | Ule | Ugt | Uge);
        if is_unsigned { unsigned(cx) } else { lower_as(cx, arith::CmpI) }
    }),
    (arith::TruncI, truncate),
    (arith::MinimumF, |cx| extreme_of_any_zero(cx, Extreme::Min)),
    (arith::MaximumF, |cx| extreme_of_any_zero(cx, Extreme::Max)),
];

static INDEX: &[LoweringPattern] = &[(index::CeilDivU, unsigned_ceiling)];

/// MLIR refuses to divide or order emulated integers as unsigned.
fn unsigned(cx: &mut Lowering) -> Lowered {
    let ([left], source) = (cx.operands()?, cx.source_type(0));
    if spare_bits(cx, left, source) > 0 {
        let problem = "is emulated on this target, and this pass does not emulate unsigned ops";
        return Err(cx.refuse(source, problem));
    }
    lower_as(cx, cx.ir.kind(cx.op))
}

/// MLIR selects a boolean by itself, and clears the bits above an emulated integer.
fn truncate(cx: &mut Lowering) -> Lowered {
    let (result, source) = (lower_as(cx, arith::TruncI)?[0], cx.source_result_type());
    if is_bool(cx, source) {
        let [no, yes] = [0, 1].map(|it| cx.int(cx.ir.type_of(result), it));
        return one(cx.select(result, yes, no));
    }
    one(if cx.inputs[0] == result { widen(cx, result, source, Sign::Unsigned) } else { result })
}

fn unsigned_ceiling(cx: &mut Lowering) -> Lowered {
    let [dividend, divisor] = cx.operands()?;
    let [zero, unit] = [0, 1].map(|number| cx.int(cx.index_type(), number));
    let less = cx.binary(op::ISub, dividend, unit);
    let quotient = cx.binary(op::UDiv, less, divisor);
    let ceiling = cx.binary(op::IAdd, quotient, unit);
    let is_zero = cx.compare(op::IEqual, dividend, zero);
    one(cx.select(is_zero, zero, ceiling))
}
