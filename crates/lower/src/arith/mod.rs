//! Lowers the `arith` dialect.
//!
//! An integer that the target lacks lives in the low bits of a wider one, and the bits above are
//! unspecified. Each op that would see those bits extends its operands first.

mod casts;
mod compare;
mod constant;
mod float;
mod integer;

use spirelet_dialect::op::{self, cl, gl};
use spirelet_ir::OpKind;
use spirelet_sources::arith::{self, FastMath};

use self::Sign::{Signed, Unsigned};
pub(crate) use self::casts::{Sign, is_bool, spare_bits, widen};
use self::float::Extreme::{Max, Min};
pub(crate) use self::float::{Extreme, extreme_of_any_zero, has_sign_bit};
use crate::conversion::{Lowered, Lowering, LoweringPattern, one};

pub(crate) static PATTERNS: &[LoweringPattern] = &[
    (arith::Constant, constant::lower),
    (arith::Select, select),
    (arith::CmpI, compare::integers),
    (arith::CmpF, compare::floats),
    (arith::AddI, |cx| integer::wrapping(cx, op::IAdd)),
    (arith::SubI, |cx| integer::wrapping(cx, op::ISub)),
    (arith::MulI, |cx| integer::wrapping(cx, op::IMul)),
    (arith::DivSI, |cx| integer::plain(cx, Signed, op::SDiv)),
    (arith::DivUI, |cx| integer::plain(cx, Unsigned, op::UDiv)),
    (arith::RemUI, |cx| integer::plain(cx, Unsigned, op::UMod)),
    (arith::RemSI, integer::signed_remainder),
    (arith::CeilDivUI, integer::unsigned_ceiling),
    (arith::CeilDivSI, |cx| integer::rounded_division(cx, op::SGreaterThanEqual, op::IAdd)),
    (arith::FloorDivSI, |cx| integer::rounded_division(cx, op::SLessThan, op::ISub)),
    (arith::MaxSI, |cx| integer::plain(cx, Signed, cx.pick(gl::SMax, cl::s_max))),
    (arith::MaxUI, |cx| integer::plain(cx, Unsigned, cx.pick(gl::UMax, cl::u_max))),
    (arith::MinSI, |cx| integer::plain(cx, Signed, cx.pick(gl::SMin, cl::s_min))),
    (arith::MinUI, |cx| integer::plain(cx, Unsigned, cx.pick(gl::UMin, cl::u_min))),
    (arith::AndI, |cx| integer::bitwise(cx, op::BitwiseAnd, op::LogicalAnd)),
    (arith::OrI, |cx| integer::bitwise(cx, op::BitwiseOr, op::LogicalOr)),
    (arith::XOrI, |cx| integer::bitwise(cx, op::BitwiseXor, op::LogicalNotEqual)),
    (arith::ShLI, integer::shift_left),
    (arith::ShRSI, |cx| integer::plain(cx, Signed, op::ShiftRightArithmetic)),
    (arith::ShRUI, |cx| integer::plain(cx, Unsigned, op::ShiftRightLogical)),
    (arith::AddUIExtended, integer::add_extended),
    (arith::MulSIExtended, |cx| integer::multiply_extended(cx, Signed, op::SMulExtended)),
    (arith::MulUIExtended, |cx| integer::multiply_extended(cx, Unsigned, op::UMulExtended)),
    (arith::NegF, |cx| cx.elementwise(op::FNegate)),
    (arith::AddF, |cx| cx.elementwise(op::FAdd)),
    (arith::SubF, |cx| cx.elementwise(op::FSub)),
    (arith::MulF, |cx| cx.elementwise(op::FMul)),
    (arith::DivF, |cx| cx.elementwise(op::FDiv)),
    (arith::RemF, |cx| cx.elementwise(op::FRem)),
    (arith::MaximumF, |cx| float::extreme_or_nan(cx, Max)),
    (arith::MinimumF, |cx| float::extreme_or_nan(cx, Min)),
    (arith::MaxNumF, |cx| float::extreme_number(cx, Max)),
    (arith::MinNumF, |cx| float::extreme_number(cx, Min)),
    (arith::ExtSI, |cx| casts::resize(cx, Signed)),
    (arith::ExtUI, |cx| casts::resize(cx, Unsigned)),
    (arith::IndexCast, |cx| casts::resize(cx, Signed)),
    (arith::IndexCastUI, |cx| casts::resize(cx, Unsigned)),
    (arith::TruncI, casts::truncate),
    (arith::ExtF, casts::float_to_float),
    (arith::TruncF, casts::float_to_float),
    (arith::SIToFP, |cx| casts::int_to_float(cx, Signed, op::ConvertSToF)),
    (arith::UIToFP, |cx| casts::int_to_float(cx, Unsigned, op::ConvertUToF)),
    (arith::FPToSI, |cx| casts::float_to_int(cx, op::ConvertFToS)),
    (arith::FPToUI, |cx| casts::float_to_int(cx, op::ConvertFToU)),
    (arith::Bitcast, casts::bitcast),
];

/// Lowers an op of another dialect that does to `cx.inputs` what the `arith` op `kind` does.
pub(crate) fn lower_as(cx: &mut Lowering, kind: OpKind) -> Lowered {
    let (_, pattern) = PATTERNS.iter().find(|row| row.0 == kind).ok_or("it has no pattern")?;
    pattern(cx)
}

fn select(cx: &mut Lowering) -> Lowered {
    let [condition, yes, no] = cx.operands()?;
    one(cx.select(condition, yes, no))
}

/// Whether the op's fast-math flags promise that no operand or result is NaN.
fn assumes_no_nan(cx: &Lowering) -> bool {
    FastMath::of(cx.ir, cx.op).has(FastMath::NNAN)
}
