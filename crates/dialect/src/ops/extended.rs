//! The instructions of `GLSL.std.450` and `OpenCL.std` that MLIR has.

use super::vocabulary::*;
use crate::op::{cl, gl};

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[
        gl::Acos, gl::Acosh, gl::Asin, gl::Asinh, gl::Atan, gl::Atanh, gl::Ceil, gl::Cos, gl::Cosh,
        gl::Exp, gl::Exp2, gl::FAbs, gl::FSign, gl::FindILsb, gl::FindSMsb, gl::FindUMsb, gl::Floor,
        gl::Fract, gl::InverseSqrt, gl::Log, gl::Log2, gl::Normalize, gl::Round, gl::RoundEven,
        gl::SAbs, gl::SSign, gl::Sin, gl::Sinh, gl::Sqrt, gl::Tan, gl::Tanh, gl::Degrees, gl::Radians,
        gl::Trunc,
        cl::acos, cl::acosh, cl::asin, cl::asinh, cl::atan, cl::atanh, cl::ceil, cl::cos, cl::cosh,
        cl::erf, cl::exp, cl::fabs, cl::floor, cl::log, cl::rint, cl::round, cl::rsqrt, cl::s_abs,
        cl::sin, cl::sinh, cl::sqrt, cl::tan, cl::tanh, cl::cbrt, cl::clz, cl::erfc, cl::exp2,
        cl::exp10, cl::expm1, cl::log2, cl::log10, cl::log1p, cl::trunc,
    ], UNARY_DICT_LAST),
    family(&[
        gl::Cross, gl::FMax, gl::FMin, gl::Pow, gl::Reflect, gl::SMax, gl::SMin, gl::UMax, gl::UMin,
        gl::Atan2, gl::NMax, gl::NMin, gl::Step, cl::copysign, cl::fdim, cl::fmod, cl::hypot,
        cl::atan2, cl::fmax, cl::fmin, cl::pow, cl::s_max, cl::s_min, cl::u_max, cl::u_min,
    ], BINARY),
    family(&[
        gl::FClamp, gl::Fma, gl::NClamp, gl::SClamp, gl::SmoothStep, gl::UClamp, cl::fma, cl::mix,
    ], TERNARY),
    family(&[cl::ldexp, cl::pown, cl::rootn], Form {
        text: Template("# $lhs, $rhs : &lhs, &rhs -> &result"),
        ..BINARY_ARROW
    }),
    family(&[gl::FMix], Form {
        results: RESULT,
        text: Template("# $x : &x, $y : &y, $z : &z -> &result"),
        ..TERNARY
    }),
    family(&[gl::Ldexp], Form { text: Template("# $lhs : &lhs, $rhs : &rhs -> &result"), ..BINARY_ARROW }),
    family(&[gl::Length], UNARY_ARROW),
    family(&[gl::Distance], BINARY_ARROW),
    family(
        &[gl::FrexpStruct, gl::PackHalf2x16, gl::PackSnorm4x8, gl::UnpackHalf2x16, gl::UnpackSnorm4x8],
        Form { text: Template("# $operand : &operand -> &result"), ..UNARY_ARROW },
    ),
    family(&[cl::printf], Form {
        operands: &[one("format", POINTER), many("arguments", VALUE)],
        results: &[one("result", INT)],
        text: Template(" $format{ $arguments}# : &format{, &arguments} -> &result"),
        ..UNARY_ARROW
    }),
];

const TERNARY: Form = Form {
    operands: &[one("x", ANY), like("y", "x"), like("z", "x")],
    results: &[like("result", "x")],
    text: Template(" $x, $y, $z# : &x"),
    ..Form::EMPTY
};
