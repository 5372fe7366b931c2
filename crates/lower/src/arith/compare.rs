//! Lowers comparisons.

use spirelet_dialect::op;
use spirelet_grammar::Capability;
use spirelet_sources::arith::{FloatPredicate, IntPredicate};

use super::assumes_no_nan;
use super::casts::Sign::{Signed, Unsigned};
use super::casts::is_bool;
use super::integer::widened;
use crate::conversion::{Lowered, Lowering, one};

pub(crate) fn integers(cx: &mut Lowering) -> Lowered {
    let on_booleans = is_bool(cx, cx.source_type(0));
    let (kind, sign) = match cx.keyword(IntPredicate::of)? {
        IntPredicate::Eq if on_booleans => return cx.elementwise(op::LogicalEqual),
        IntPredicate::Ne if on_booleans => return cx.elementwise(op::LogicalNotEqual),
        IntPredicate::Eq => (op::IEqual, Signed),
        IntPredicate::Ne => (op::INotEqual, Signed),
        IntPredicate::Slt => (op::SLessThan, Signed),
        IntPredicate::Sle => (op::SLessThanEqual, Signed),
        IntPredicate::Sgt => (op::SGreaterThan, Signed),
        IntPredicate::Sge => (op::SGreaterThanEqual, Signed),
        IntPredicate::Ult => (op::ULessThan, Unsigned),
        IntPredicate::Ule => (op::ULessThanEqual, Unsigned),
        IntPredicate::Ugt => (op::UGreaterThan, Unsigned),
        IntPredicate::Uge => (op::UGreaterThanEqual, Unsigned),
    };
    let [left, right] = widened(cx, sign)?;
    one(cx.compare(kind, left, right))
}

pub(super) fn floats(cx: &mut Lowering) -> Lowered {
    cx.require_float_arithmetic(cx.source_type(0))?;
    let kind = match cx.keyword(FloatPredicate::of)? {
        FloatPredicate::False => return always(cx, false),
        FloatPredicate::True => return always(cx, true),
        FloatPredicate::Ord => return is_ordered(cx, true),
        FloatPredicate::Uno => return is_ordered(cx, false),
        FloatPredicate::Oeq => op::FOrdEqual,
        FloatPredicate::Ogt => op::FOrdGreaterThan,
        FloatPredicate::Oge => op::FOrdGreaterThanEqual,
        FloatPredicate::Olt => op::FOrdLessThan,
        FloatPredicate::Ole => op::FOrdLessThanEqual,
        FloatPredicate::One => op::FOrdNotEqual,
        FloatPredicate::Ueq => op::FUnordEqual,
        FloatPredicate::Ugt => op::FUnordGreaterThan,
        FloatPredicate::Uge => op::FUnordGreaterThanEqual,
        FloatPredicate::Ult => op::FUnordLessThan,
        FloatPredicate::Ule => op::FUnordLessThanEqual,
        FloatPredicate::Une => op::FUnordNotEqual,
    };
    cx.elementwise(kind)
}

fn always(cx: &mut Lowering, answer: bool) -> Lowered {
    let ty = cx.result_type()?;
    one(cx.int(ty, answer.into()))
}

/// Whether "neither operand is NaN" has the `wanted` truth value.
fn is_ordered(cx: &mut Lowering, wanted: bool) -> Lowered {
    if cx.has(Capability::Kernel) {
        return cx.elementwise(if wanted { op::Ordered } else { op::Unordered });
    }
    if assumes_no_nan(cx) {
        return always(cx, wanted);
    }
    let [left, right] = cx.operands()?.map(|value| cx.test(op::IsNan, value));
    let unordered = cx.binary(op::LogicalOr, left, right);
    one(if wanted { cx.unary(op::LogicalNot, unordered) } else { unordered })
}
