//! Lowers the `index` dialect, whose ops mostly mean what an `arith` op means.

use spirelet_dialect::op;
use spirelet_ir::Type;
use spirelet_sources::{arith, index};

use crate::arith::lower_as;
use crate::conversion::{Context, Lowered, Pattern, one};

pub(crate) static PATTERNS: &[Pattern] = &[
    (index::Add, |cx| lower_as(cx, arith::AddI)),
    (index::Sub, |cx| lower_as(cx, arith::SubI)),
    (index::Mul, |cx| lower_as(cx, arith::MulI)),
    (index::DivS, |cx| lower_as(cx, arith::DivSI)),
    (index::DivU, |cx| lower_as(cx, arith::DivUI)),
    (index::CeilDivS, |cx| lower_as(cx, arith::CeilDivSI)),
    (index::CeilDivU, unsigned_ceiling),
    (index::FloorDivS, |cx| lower_as(cx, arith::FloorDivSI)),
    (index::RemS, |cx| lower_as(cx, arith::RemSI)),
    (index::RemU, |cx| lower_as(cx, arith::RemUI)),
    (index::MaxS, |cx| lower_as(cx, arith::MaxSI)),
    (index::MaxU, |cx| lower_as(cx, arith::MaxUI)),
    (index::MinS, |cx| lower_as(cx, arith::MinSI)),
    (index::MinU, |cx| lower_as(cx, arith::MinUI)),
    (index::Shl, |cx| lower_as(cx, arith::ShLI)),
    (index::ShrS, |cx| lower_as(cx, arith::ShRSI)),
    (index::ShrU, |cx| lower_as(cx, arith::ShRUI)),
    (index::And, |cx| lower_as(cx, arith::AndI)),
    (index::Or, |cx| lower_as(cx, arith::OrI)),
    (index::XOr, |cx| lower_as(cx, arith::XOrI)),
    (index::Cmp, |cx| lower_as(cx, arith::CmpI)),
    (index::CastS, |cx| lower_as(cx, arith::IndexCast)),
    (index::CastU, |cx| lower_as(cx, arith::IndexCastUI)),
    (index::BoolConstant, constant),
    (index::Constant, constant),
    (index::SizeOf, |cx| {
        let ty = cx.index_type();
        one(cx.int(ty, if ty == Type::I64 { 64 } else { 32 }))
    }),
];

/// Unlike an `arith.constant`, this is defined to wrap to the width of the target's index.
fn constant(cx: &mut Context) -> Lowered {
    let ty = cx.result_type()?;
    one(cx.int(ty, cx.number("value").unwrap_or_default()))
}

fn unsigned_ceiling(cx: &mut Context) -> Lowered {
    let [dividend, divisor] = cx.operands()?;
    let [zero, unit] = [0, 1].map(|number| cx.int(cx.index_type(), number));
    let less = cx.binary(op::ISub, dividend, unit);
    let quotient = cx.binary(op::UDiv, less, divisor);
    let ceiling = cx.binary(op::IAdd, quotient, unit);
    let is_zero = cx.compare(op::IEqual, dividend, zero);
    one(cx.select(is_zero, zero, ceiling))
}
