//! Lowers the `math` dialect to GLSL's or OpenCL's extended instructions.

use std::f64::consts::{LOG2_E, LOG10_E};

use smallvec::smallvec;
use spirelet_dialect::op::{self, cl, gl};
use spirelet_grammar::Capability;
use spirelet_ir::{OpKind, Signedness, Type, Value};
use spirelet_sources::math;

use crate::arith::{Sign, widen};
use crate::conversion::{Context, Lowered, Pattern, one};

pub(crate) static PATTERNS: &[Pattern] = &[
    (math::AbsF, |cx| cx.extended(gl::FAbs, cl::fabs)),
    (math::Ceil, |cx| cx.extended(gl::Ceil, cl::ceil)),
    (math::Floor, |cx| cx.extended(gl::Floor, cl::floor)),
    (math::Fma, |cx| cx.extended(gl::Fma, cl::fma)),
    (math::RoundEven, |cx| cx.extended(gl::RoundEven, cl::rint)),
    (math::Rsqrt, |cx| cx.extended(gl::InverseSqrt, cl::rsqrt)),
    (math::Sqrt, |cx| cx.extended(gl::Sqrt, cl::sqrt)),
    (math::Trunc, |cx| cx.extended(gl::Trunc, cl::trunc)),
    (math::Acos, |cx| function(cx, gl::Acos, cl::acos)),
    (math::Acosh, |cx| function(cx, gl::Acosh, cl::acosh)),
    (math::Asin, |cx| function(cx, gl::Asin, cl::asin)),
    (math::Asinh, |cx| function(cx, gl::Asinh, cl::asinh)),
    (math::Atan, |cx| function(cx, gl::Atan, cl::atan)),
    (math::Atanh, |cx| function(cx, gl::Atanh, cl::atanh)),
    (math::Cos, |cx| function(cx, gl::Cos, cl::cos)),
    (math::Cosh, |cx| function(cx, gl::Cosh, cl::cosh)),
    (math::Exp, |cx| function(cx, gl::Exp, cl::exp)),
    (math::Exp2, |cx| function(cx, gl::Exp2, cl::exp2)),
    (math::Log, |cx| function(cx, gl::Log, cl::log)),
    (math::Sin, |cx| function(cx, gl::Sin, cl::sin)),
    (math::Sinh, |cx| function(cx, gl::Sinh, cl::sinh)),
    (math::Tan, |cx| function(cx, gl::Tan, cl::tan)),
    (math::Tanh, |cx| function(cx, gl::Tanh, cl::tanh)),
    (math::Atan2, |cx| only_in_opencl(cx, cl::atan2)),
    (math::Cbrt, |cx| only_in_opencl(cx, cl::cbrt)),
    (math::Erf, |cx| only_in_opencl(cx, cl::erf)),
    (math::Erfc, |cx| only_in_opencl(cx, cl::erfc)),
    (math::ExpM1, exp_minus_one),
    (math::Log1p, log_of_one_plus),
    (math::Log2, |cx| scaled_log(cx, LOG2_E)),
    (math::Log10, |cx| scaled_log(cx, LOG10_E)),
    (math::PowF, |cx| only_in_opencl(cx, cl::pow)),
    (math::PowF, power),
    (math::Round, |cx| only_in_opencl(cx, cl::round)),
    (math::Round, round),
    (math::Sincos, sine_and_cosine),
    (math::CopySign, |cx| floats(cx).and_then(|[value, sign]| one(copy_sign(cx, value, sign)))),
    (math::IsNaN, |cx| classify(cx, op::IsNan)),
    (math::IsInf, |cx| classify(cx, op::IsInf)),
    (math::IsNormal, |cx| classify(cx, op::IsNormal)),
    (math::IsFinite, |cx| classify(cx, op::IsFinite)),
    (math::IsFinite, is_below_infinity),
    (math::AbsI, magnitude),
    (math::CountLeadingZeros, leading_zeros),
];

/// The operands of an op on floats. A tensor is an array by now, and has no arithmetic.
fn floats<const N: usize>(cx: &mut Context) -> Lowered<[Value; N]> {
    let (source, operands) = (cx.source_type(0), cx.operands()?);
    let ty = cx.convert(source)?;
    match cx.ir.as_float_type(cx.ir.element_type(ty)) {
        Some(_) => Ok(operands),
        None => Err(cx.refuse(source, "is not a float or a vector of floats on this target")),
    }
}

/// The instruction for a transcendental function, which GLSL has only up to 32 bits.
fn pick_function(cx: &Context, gl: OpKind, cl: OpKind) -> Lowered<OpKind> {
    let source = cx.source_type(0);
    if cx.pick(gl, cl) == gl && cx.ir.element_type(source) == Type::F64 {
        return Err(cx.refuse(source, "is too wide for GLSL's instruction"));
    }
    Ok(cx.pick(gl, cl))
}

fn function(cx: &mut Context, gl: OpKind, cl: OpKind) -> Lowered {
    cx.elementwise(pick_function(cx, gl, cl)?)
}

fn only_in_opencl(cx: &mut Context, kind: OpKind) -> Lowered {
    if !cx.has(Capability::Kernel) {
        return Err("GLSL has no such instruction, and only `compile` writes it out".into());
    }
    cx.elementwise(kind)
}

fn exp_minus_one(cx: &mut Context) -> Lowered {
    let [x] = floats(cx)?;
    let power = cx.unary(pick_function(cx, gl::Exp, cl::exp)?, x);
    let unit = cx.float(cx.ir.type_of(x), 1.0);
    one(cx.binary(op::FSub, power, unit))
}

fn log_of_one_plus(cx: &mut Context) -> Lowered {
    let [x] = floats(cx)?;
    let unit = cx.float(cx.ir.type_of(x), 1.0);
    let sum = cx.binary(op::FAdd, unit, x);
    one(cx.unary(pick_function(cx, gl::Log, cl::log)?, sum))
}

fn scaled_log(cx: &mut Context, factor: f64) -> Lowered {
    let [x] = floats(cx)?;
    let factor = cx.float(cx.ir.type_of(x), factor);
    let natural = cx.unary(pick_function(cx, gl::Log, cl::log)?, x);
    one(cx.binary(op::FMul, natural, factor))
}

fn sine_and_cosine(cx: &mut Context) -> Lowered {
    Ok(smallvec![function(cx, gl::Sin, cl::sin)?[0], function(cx, gl::Cos, cl::cos)?[0]])
}

/// GLSL's `Pow` is undefined for a negative base. With a whole exponent the power is that of the
/// magnitude, negated if the exponent is odd, and with any other it is NaN.
fn power(cx: &mut Context) -> Lowered {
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

fn is_odd(cx: &mut Context, whole: Value) -> Value {
    let ty = cx.ir.with_element_type(cx.ir.type_of(whole), Type::I32);
    let integer = cx.build(op::ConvertFToS, &[whole], ty);
    let unit = cx.int(ty, 1);
    let low_bit = cx.binary(op::BitwiseAnd, integer, unit);
    cx.compare(op::IEqual, low_bit, unit)
}

/// GLSL's `Round` may take a half either way, and `math.round` takes it away from zero.
fn round(cx: &mut Context) -> Lowered {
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

fn copy_sign(cx: &mut Context, value: Value, sign: Value) -> Value {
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

fn classify(cx: &mut Context, kind: OpKind) -> Lowered {
    let [x] = floats(cx)?;
    one(cx.test(kind, x))
}

/// `OpIsFinite` is only for OpenCL.
fn is_below_infinity(cx: &mut Context) -> Lowered {
    let [x] = floats(cx)?;
    let magnitude = cx.unary(gl::FAbs, x);
    let infinity = cx.float(cx.ir.type_of(x), f64::INFINITY);
    one(cx.compare(op::FOrdLessThan, magnitude, infinity))
}

/// The operand of an op on integers.
fn integer(cx: &Context) -> Lowered<Value> {
    let [value] = cx.operands()?;
    match cx.ir.as_int_type(cx.ir.element_type(cx.ir.type_of(value))) {
        Some(_) => Ok(value),
        None => Err(cx.refuse(cx.source_type(0), "is not an integer or a vector of integers")),
    }
}

fn magnitude(cx: &mut Context) -> Lowered {
    let (value, source) = (integer(cx)?, cx.source_type(0));
    if cx.ir.element_type(source) == Type::I1 {
        return one(value);
    }
    let value = widen(cx, value, source, Sign::Signed);
    one(cx.unary(cx.pick(gl::SAbs, cl::s_abs), value))
}

/// `FindUMsb` counts from the other end. Some drivers get it wrong for 0, so that goes around it.
fn leading_zeros(cx: &mut Context) -> Lowered {
    let (value, source) = (integer(cx)?, cx.source_type(0));
    let ty = cx.ir.type_of(value);
    let is_native = matches!(cx.ir.element_type(source), Type::I32 | Type::INDEX);
    if !is_native || cx.ir.element_type(ty) != Type::I32 {
        return Err(cx.refuse(source, "does not have 32 bits, and only `compile` counts others"));
    }
    if cx.has(Capability::Kernel) {
        return cx.elementwise(cl::clz);
    }
    let [unit, last, width] = [1, 31, 32].map(|number| cx.int(ty, number));
    let highest = cx.unary(gl::FindUMsb, value);
    let count = cx.binary(op::ISub, last, highest);
    let count_of_small = cx.binary(op::ISub, width, value);
    let is_small = cx.compare(op::ULessThanEqual, value, unit);
    one(cx.select(is_small, count_of_small, count))
}
