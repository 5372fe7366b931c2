//! MLIR's formulas for the `math` ops that GLSL lacks. `--expand-math` has more exact ones.

use std::f64::consts::{LOG2_E, LOG10_E};

use spirelet_dialect::op::{self, cl, gl};
use spirelet_ir::{Signedness, Type, Value};
use spirelet_sources::math;

use crate::conversion::{Lowered, Lowering, LoweringPattern, one};
use crate::math::{floats, only_in_opencl, pick_function};

pub(super) static MATH: &[LoweringPattern] = &[
    (math::ExpM1, exp_minus_one),
    (math::Log1p, log_of_one_plus),
    (math::Log2, |cx| scaled_log(cx, LOG2_E)),
    (math::Log10, |cx| scaled_log(cx, LOG10_E)),
    (math::PowF, |cx| only_in_opencl(cx, cl::pow)),
    (math::PowF, power),
    (math::Round, |cx| only_in_opencl(cx, cl::round)),
    (math::Round, round),
    (math::CopySign, |cx| floats(cx).and_then(|[value, sign]| one(copy_sign(cx, value, sign)))),
];

fn exp_minus_one(cx: &mut Lowering) -> Lowered {
    let [x] = floats(cx)?;
    let power = cx.unary(pick_function(cx, gl::Exp, cl::exp)?, x);
    let unit = cx.float(cx.ir.type_of(x), 1.0);
    one(cx.binary(op::FSub, power, unit))
}

fn log_of_one_plus(cx: &mut Lowering) -> Lowered {
    let [x] = floats(cx)?;
    let unit = cx.float(cx.ir.type_of(x), 1.0);
    let sum = cx.binary(op::FAdd, unit, x);
    one(cx.unary(pick_function(cx, gl::Log, cl::log)?, sum))
}

fn scaled_log(cx: &mut Lowering, factor: f64) -> Lowered {
    let [x] = floats(cx)?;
    let factor = cx.float(cx.ir.type_of(x), factor);
    let natural = cx.unary(pick_function(cx, gl::Log, cl::log)?, x);
    one(cx.binary(op::FMul, natural, factor))
}

/// GLSL's `Pow` is undefined for a negative base. With a whole exponent the power is that of the
/// magnitude, negated if the exponent is odd, and with any other it is NaN.
fn power(cx: &mut Lowering) -> Lowered {
    let ([base, exponent], pow) = (floats(cx)?, pick_function(cx, gl::Pow, cl::pow)?);
    let ty = cx.ir.type_of(base);
    let zero = cx.float(ty, 0.0);
    let is_negative = cx.compare(op::FOrdLessThan, base, zero);
    let unit = cx.float(ty, 1.0);
    let fraction = cx.binary(op::FRem, exponent, unit);
    let has_fraction = cx.compare(op::FOrdNotEqual, fraction, zero);
    let is_undefined = cx.binary(op::LogicalAnd, has_fraction, is_negative);
    let nan = cx.float(ty, f64::NAN);
    let base = cx.select(is_undefined, nan, base);
    let magnitude = cx.unary(gl::FAbs, base);
    let is_odd = is_odd(cx, exponent);
    let power = cx.binary(pow, magnitude, exponent);
    let negated = cx.unary(op::FNegate, power);
    let flips = cx.binary(op::LogicalAnd, is_negative, is_odd);
    one(cx.select(flips, negated, power))
}

fn is_odd(cx: &mut Lowering, whole: Value) -> Value {
    let ty = cx.ir.with_element_type(cx.ir.type_of(whole), Type::I32);
    let integer = cx.build(op::ConvertFToS, &[whole], ty);
    let unit = cx.int(ty, 1);
    let low_bit = cx.binary(op::BitwiseAnd, integer, unit);
    cx.compare(op::IEqual, low_bit, unit)
}

/// GLSL's `Round` may take a half either way, and `math.round` takes it away from zero.
fn round(cx: &mut Lowering) -> Lowered {
    let [x] = floats(cx)?;
    let [zero, unit, half] = [0.0, 1.0, 0.5].map(|value| cx.float(cx.ir.type_of(x), value));
    let magnitude = cx.unary(gl::FAbs, x);
    let whole = cx.unary(gl::Floor, magnitude);
    let fraction = cx.binary(op::FSub, magnitude, whole);
    let goes_up = cx.compare(op::FOrdGreaterThanEqual, fraction, half);
    let step = cx.select(goes_up, unit, zero);
    let rounded = cx.binary(op::FAdd, whole, step);
    one(copy_sign(cx, rounded, x))
}

fn copy_sign(cx: &mut Lowering, value: Value, sign: Value) -> Value {
    let ty = cx.ir.type_of(value);
    let width = cx.ir.bit_width(cx.ir.element_type(ty)).unwrap_or(32);
    let word = cx.ir.int_type(width, Signedness::Signless);
    let words = cx.ir.with_element_type(ty, word);
    let top_bit = -1i64 << (width - 1);
    let masks = [top_bit, !top_bit].map(|mask| cx.int(word, mask));
    let [sign_mask, value_mask] = masks.map(|mask| cx.splat(mask, words));
    let [value, sign] = [value, sign].map(|float| cx.build(op::Bitcast, &[float], words));
    let magnitude = cx.binary(op::BitwiseAnd, value, value_mask);
    let sign = cx.binary(op::BitwiseAnd, sign, sign_mask);
    let joined = cx.binary(op::BitwiseOr, magnitude, sign);
    cx.build(op::Bitcast, &[joined], ty)
}
