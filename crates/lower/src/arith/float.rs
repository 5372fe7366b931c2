//! Lowers the float ops whose edge values need more than one SPIR-V op.

use spirelet_dialect::op::{self, cl, gl};
use spirelet_grammar::Capability;
use spirelet_ir::{Type, Value};

use super::assumes_no_nan;
use crate::conversion::{Context, Lowered, one};
use crate::scf::repeat;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extreme {
    Min,
    Max,
}

/// The extended instruction. GLSL's is undefined for NaN, and OpenCL's passes over a NaN.
fn extreme(cx: &mut Context, which: Extreme) -> Lowered<[Value; 3]> {
    cx.require_float_arithmetic(cx.source_type(0))?;
    let [left, right] = cx.operands()?;
    let kind = match which {
        Extreme::Min => cx.pick(gl::FMin, cl::fmin),
        Extreme::Max => cx.pick(gl::FMax, cl::fmax),
    };
    Ok([left, right, cx.binary(kind, left, right)])
}

/// `result`, unless an operand is NaN: then the value given for that operand.
fn unless_nan(cx: &mut Context, result: Value, operands: [Value; 2], then: [Value; 2]) -> Value {
    if assumes_no_nan(cx) {
        return result;
    }
    let [left_is_nan, right_is_nan] = operands.map(|value| cx.test(op::IsNan, value));
    let result = cx.select(left_is_nan, then[0], result);
    cx.select(right_is_nan, then[1], result)
}

/// `minnumf` and `maxnumf`: a NaN gives way to the other operand.
pub(super) fn extreme_number(cx: &mut Context, which: Extreme) -> Lowered {
    let [left, right, result] = extreme(cx, which)?;
    if cx.has(Capability::Kernel) {
        return one(result);
    }
    one(unless_nan(cx, result, [left, right], [right, left]))
}

/// `minimumf` and `maximumf`: a NaN wins, and -0 is less than +0.
pub(super) fn extreme_or_nan(cx: &mut Context, which: Extreme) -> Lowered {
    let [left, right, mut result] = extreme(cx, which)?;
    if cx.exact {
        let (if_negative, otherwise) =
            if which == Extreme::Min { (left, right) } else { (right, left) };
        let is_negative = has_sign_bit(cx, left);
        let tie_break = cx.select(is_negative, if_negative, otherwise);
        let is_tie = cx.compare(op::FOrdEqual, left, right);
        result = cx.select(is_tie, tie_break, result);
    }
    one(unless_nan(cx, result, [left, right], [left, right]))
}

/// Goes through `f32`, since the target may have no integer as wide as the float.
fn has_sign_bit(cx: &mut Context, mut value: Value) -> Value {
    let ty = cx.ir.type_of(value);
    let [single, word] = [Type::F32, Type::I32].map(|it| cx.ir.with_element_type(ty, it));
    if ty != single {
        value = cx.build(op::FConvert, &[value], single);
    }
    let bits = cx.build(op::Bitcast, &[value], word);
    let zero = cx.int(word, 0);
    cx.compare(op::SLessThan, bits, zero)
}

/// Vulkan computes `OpFRem` from a rounded quotient, which is far off when that is large.
pub(super) fn remainder(cx: &mut Context) -> Lowered {
    if !cx.exact || cx.has(Capability::Kernel) {
        return cx.elementwise(op::FRem);
    }
    cx.require_float_arithmetic(cx.source_type(0))?;
    let [left, right] = cx.operands()?;
    let ty = cx.ir.type_of(left);
    let [dividend, divisor] = [left, right].map(|value| cx.unary(gl::FAbs, value));
    let [zero, infinity, nan] = [0.0, f64::INFINITY, f64::NAN].map(|value| cx.float(ty, value));
    let is_finite = cx.compare(op::FOrdLessThan, dividend, infinity);
    let can_divide = cx.compare(op::FOrdGreaterThan, divisor, zero);
    let is_defined = cx.binary(op::LogicalAnd, is_finite, can_divide);
    // Every comparison with NaN fails, so it passes through the loops and ends them.
    let [dividend, divisor] = [dividend, divisor].map(|value| cx.select(is_defined, value, nan));
    let magnitude = long_division(cx, dividend, divisor)?;
    let (is_negative, negated) = (has_sign_bit(cx, left), cx.unary(op::FNegate, magnitude));
    one(cx.select(is_negative, negated, magnitude))
}

/// The remainder of two magnitudes. Each step takes the divisor times a power of two from less
/// than twice as much, and such a difference is exact.
fn long_division(cx: &mut Context, dividend: Value, divisor: Value) -> Lowered<Value> {
    let half = cx.float(cx.ir.type_of(dividend), 0.5);
    let can_double = |cx: &mut Context, part| {
        let doubled = cx.binary(op::FAdd, part, part);
        (cx.compare(op::FOrdLessThanEqual, doubled, dividend), doubled)
    };
    let [part] = repeat(
        cx,
        [divisor],
        |cx, [part]| {
            let (fits, _) = can_double(cx, part);
            in_any_lane(cx, fits)
        },
        |cx, [part]| {
            let (fits, doubled) = can_double(cx, part);
            [cx.select(fits, doubled, part)]
        },
    )?;
    let [rest, _] = repeat(
        cx,
        [dividend, part],
        |cx, [rest, _]| {
            let is_too_large = cx.compare(op::FOrdGreaterThanEqual, rest, divisor);
            in_any_lane(cx, is_too_large)
        },
        |cx, [rest, part]| {
            let fits = cx.compare(op::FOrdGreaterThanEqual, rest, part);
            let less = cx.binary(op::FSub, rest, part);
            let halved = cx.binary(op::FMul, part, half);
            [cx.select(fits, less, rest), cx.binary(gl::FMax, halved, divisor)]
        },
    )?;
    Ok(rest)
}

fn in_any_lane(cx: &mut Context, test: Value) -> Value {
    if cx.ir.type_of(test) == Type::I1 { test } else { cx.build(op::Any, &[test], Type::I1) }
}
