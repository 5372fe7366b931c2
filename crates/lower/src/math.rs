//! Lowers the `math` dialect to GLSL's or OpenCL's extended instructions.

use smallvec::smallvec;
use spirelet_dialect::op::{self, cl, gl};
use spirelet_grammar::Capability;
use spirelet_ir::{OpKind, Type, Value};
use spirelet_sources::math;

use crate::arith::{Sign, widen};
use crate::conversion::{Lowered, Lowering, LoweringPattern, one};

pub(crate) static PATTERNS: &[LoweringPattern] = &[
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
    (math::Log2, |cx| function(cx, gl::Log2, cl::log2)),
    (math::Sin, |cx| function(cx, gl::Sin, cl::sin)),
    (math::Sinh, |cx| function(cx, gl::Sinh, cl::sinh)),
    (math::Tan, |cx| function(cx, gl::Tan, cl::tan)),
    (math::Tanh, |cx| function(cx, gl::Tanh, cl::tanh)),
    (math::Atan2, |cx| only_in_opencl(cx, cl::atan2)),
    (math::Cbrt, |cx| only_in_opencl(cx, cl::cbrt)),
    (math::Erf, |cx| only_in_opencl(cx, cl::erf)),
    (math::Erfc, |cx| only_in_opencl(cx, cl::erfc)),
    (math::CopySign, |cx| only_in_opencl(cx, cl::copysign)),
    (math::ExpM1, |cx| only_in_opencl(cx, cl::expm1)),
    (math::Log1p, |cx| only_in_opencl(cx, cl::log1p)),
    (math::Log10, |cx| only_in_opencl(cx, cl::log10)),
    (math::PowF, |cx| only_in_opencl(cx, cl::pow)),
    (math::Round, |cx| only_in_opencl(cx, cl::round)),
    (math::Sincos, sine_and_cosine),
    (math::IsNaN, |cx| classify(cx, op::IsNan)),
    (math::IsInf, |cx| classify(cx, op::IsInf)),
    (math::IsNormal, |cx| classify(cx, op::IsNormal)),
    (math::IsFinite, is_finite),
    (math::AbsI, magnitude),
    (math::CountLeadingZeros, leading_zeros),
];

/// The operands of an op on floats. A tensor is an array by now, and has no arithmetic.
pub(crate) fn floats<const N: usize>(cx: &mut Lowering) -> Lowered<[Value; N]> {
    let (source, operands) = (cx.source_type(0), cx.operands()?);
    let ty = cx.convert(source)?;
    match cx.ir.as_float_type(cx.ir.element_type(ty)) {
        Some(_) => Ok(operands),
        None => Err(cx.refuse(source, "is not a float or a vector of floats on this target")),
    }
}

/// The instruction for a transcendental function, which GLSL has only up to 32 bits.
pub(crate) fn pick_function(cx: &Lowering, gl: OpKind, cl: OpKind) -> Lowered<OpKind> {
    let source = cx.source_type(0);
    if cx.pick(gl, cl) == gl && cx.ir.element_type(source) == Type::F64 {
        return Err(cx.refuse(source, "is too wide for GLSL's instruction"));
    }
    Ok(cx.pick(gl, cl))
}

fn function(cx: &mut Lowering, gl: OpKind, cl: OpKind) -> Lowered {
    cx.elementwise(pick_function(cx, gl, cl)?)
}

pub(crate) fn only_in_opencl(cx: &mut Lowering, kind: OpKind) -> Lowered {
    if !cx.has(Capability::Kernel) {
        return Err("GLSL has no such instruction, so run `--expand-math` first".into());
    }
    cx.elementwise(kind)
}

fn sine_and_cosine(cx: &mut Lowering) -> Lowered {
    Ok(smallvec![function(cx, gl::Sin, cl::sin)?[0], function(cx, gl::Cos, cl::cos)?[0]])
}

fn classify(cx: &mut Lowering, kind: OpKind) -> Lowered {
    let [x] = floats(cx)?;
    one(cx.test(kind, x))
}

/// `OpIsFinite` is only for OpenCL.
fn is_finite(cx: &mut Lowering) -> Lowered {
    if cx.has(Capability::Kernel) {
        return classify(cx, op::IsFinite);
    }
    let [x] = floats(cx)?;
    let magnitude = cx.unary(gl::FAbs, x);
    let infinity = cx.float(cx.ir.type_of(x), f64::INFINITY);
    one(cx.compare(op::FOrdLessThan, magnitude, infinity))
}

/// The operand of an op on integers.
fn integer(cx: &Lowering) -> Lowered<Value> {
    let [value] = cx.operands()?;
    match cx.ir.as_int_type(cx.ir.element_type(cx.ir.type_of(value))) {
        Some(_) => Ok(value),
        None => Err(cx.refuse(cx.source_type(0), "is not an integer or a vector of integers")),
    }
}

fn magnitude(cx: &mut Lowering) -> Lowered {
    let (value, source) = (integer(cx)?, cx.source_type(0));
    if cx.ir.element_type(source) == Type::I1 {
        return one(value);
    }
    let value = widen(cx, value, source, Sign::Signed);
    one(cx.unary(cx.pick(gl::SAbs, cl::s_abs), value))
}

/// `FindUMsb` counts from the other end. Some drivers get it wrong for 0, so that goes around it.
fn leading_zeros(cx: &mut Lowering) -> Lowered {
    let (value, source) = (integer(cx)?, cx.source_type(0));
    let ty = cx.ir.type_of(value);
    let is_native = matches!(cx.ir.element_type(source), Type::I32 | Type::INDEX);
    if !is_native || cx.ir.element_type(ty) != Type::I32 {
        return Err(cx.refuse(source, "does not have 32 bits, so run `--expand-math` first"));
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
