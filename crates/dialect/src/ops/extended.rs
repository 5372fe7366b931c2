//! The instructions of `GLSL.std.450` and `OpenCL.std` that MLIR has.

use spirelet_grammar::Capability;

use super::modules::declares;
use super::vocabulary::*;
use crate::op::{cl, gl};
use crate::types::component;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    UNARY_MATH.of(&[
        gl::Ceil, gl::FAbs, gl::FSign, gl::Floor, gl::Fract, gl::InverseSqrt, gl::Normalize,
        gl::Round, gl::RoundEven, gl::Sqrt, cl::acos, cl::acosh, cl::asin, cl::asinh, cl::atan,
        cl::atanh, cl::ceil, cl::cos, cl::cosh, cl::erf, cl::exp, cl::fabs, cl::floor, cl::log,
        cl::rint, cl::round, cl::rsqrt, cl::sin, cl::sinh, cl::sqrt, cl::tan, cl::tanh,
    ])
        .takes(&[one("operand", FLOATS)]),
    UNARY_MATH.of(&[
        gl::Acos, gl::Acosh, gl::Asin, gl::Asinh, gl::Atan, gl::Atanh, gl::Cos, gl::Cosh, gl::Exp,
        gl::Exp2, gl::Log, gl::Log2, gl::Sin, gl::Sinh, gl::Tan, gl::Tanh,
    ])
        .takes(&[one("operand", SHORT_FLOATS)]),
    UNARY_MATH.of(&[gl::SAbs, gl::SSign, gl::FindILsb, cl::s_abs])
        .takes(&[one("operand", INTS)])
        .gives(INTS, Resigned(0)),
    UNARY_MATH.of(&[gl::FindSMsb, gl::FindUMsb])
        .takes(&[one("operand", INTS32)])
        .gives(INTS, Resigned(0)),
    family(&[gl::Cross, gl::FMax, gl::FMin, gl::Reflect, cl::atan2, cl::fmax, cl::fmin, cl::pow])
        .takes(&[one("first operand", FLOATS), one("second operand", FLOATS).tied(Same(0))])
        .gives(FLOATS, Same(0))
        .written(BINARY),
    family(&[gl::Pow])
        .takes(&[one("base", SHORT_FLOATS), one("exponent", FLOATS).tied(Same(0))])
        .gives(FLOATS, Same(0))
        .written(BINARY),
    family(&[gl::SMax, gl::SMin, gl::UMax, gl::UMin, cl::s_max, cl::s_min, cl::u_max, cl::u_min])
        .takes(&[one("first operand", INTS), one("second operand", INTS).tied(Resigned(0))])
        .gives(INTS, Resigned(0))
        .written(BINARY),
    TERNARY,
    TERNARY.of(&[gl::SClamp, gl::UClamp])
        .takes(&[
            one("value", INTS),
            one("minimum", INTS).tied(Resigned(0)),
            one("maximum", INTS).tied(Resigned(0)),
        ])
        .gives(INTS, Resigned(0)),
    TERNARY.of(&[gl::FMix]).written(&[
        Dict, SPACE, Operand(0), COLON, TypeOf(0), COMMA, Operand(1), COLON, TypeOf(1), COMMA,
        Operand(2), COLON, TypeOf(2), ARROW, ResultType,
    ]),
    family(&[gl::Ldexp])
        .takes(&[one("significand", FLOATS), one("exponent", INTS).tied(Shaped(0))])
        .gives(FLOATS, Same(0))
        .written(&[
            Dict, SPACE, Operand(0), COLON, TypeOf(0), COMMA, Operand(1), COLON, TypeOf(1), ARROW,
            ResultType,
        ]),
    family(&[gl::Length])
        .takes(&[one("operand", FLOATS)])
        .gives(FLOAT, Component(0))
        .written(UNARY_ARROW),
    family(&[gl::Distance])
        .takes(&[one("first point", FLOATS), one("second point", FLOATS).tied(Same(0))])
        .gives(FLOAT, Component(0))
        .written(BINARY_ARROW),
    RESHAPE.of(&[gl::FrexpStruct])
        .takes(&[one("operand", FLOATS)])
        .gives(STRUCT, Free)
        .rule(check_frexp),
    RESHAPE.of(&[gl::PackHalf2x16]).takes(&[one("operand", FLOAT32_PAIR)]).gives(INT32, Free),
    RESHAPE.of(&[gl::PackSnorm4x8]).takes(&[one("operand", FLOAT32_QUAD)]).gives(INT32, Free),
    RESHAPE.of(&[gl::UnpackHalf2x16]).takes(&[one("operand", INT32)]).gives(FLOAT32_PAIR, Free),
    RESHAPE.of(&[gl::UnpackSnorm4x8]).takes(&[one("operand", INT32)]).gives(FLOAT32_QUAD, Free),
    family(&[cl::printf])
        .takes(&[one("format", POINTER), many("argument", VALUE)])
        .gives(INT, Free)
        .written(&[
            SPACE, Operand(0), Rest(" ", ""), Dict, COLON, TypeOf(0), RestTypes(", "), ARROW,
            ResultType,
        ]),
];

const UNARY_MATH: Family = family(&[]).gives(FLOATS, Same(0)).written(UNARY_DICT_LAST);
const RESHAPE: Family =
    family(&[]).written(&[Dict, SPACE, Operand(0), COLON, TypeOf(0), ARROW, ResultType]);
const TERNARY: Family = family(&[gl::FClamp, gl::Fma, cl::fma, cl::mix])
    .takes(&[
        one("first operand", FLOATS),
        one("second operand", FLOATS).tied(Same(0)),
        one("third operand", FLOATS).tied(Same(0)),
    ])
    .gives(FLOATS, Same(0))
    .written(&[SPACE, Operand(0), COMMA, Operand(1), COMMA, Operand(2), Dict, COLON, TypeOf(0)]);

fn check_frexp(it: Subject<'_>) -> Result<()> {
    let ir = it.ir;
    let Some([significand, exponent]) = ir.struct_body(it.result()).map(|body| &*body.members)
    else {
        return it.needs(false, "a struct of a significand and an exponent", it.result());
    };
    it.needs_type("the first member of its result", it.ty(0), significand.ty)?;
    // `SPV_AMD_gpu_shader_int16` allows 16 bits.
    let narrowest = if declares(ir, it.op, &[Capability::Int16]) { 16 } else { 32 };
    let width = ir.as_int_type(component(ir, exponent.ty)).map(|(width, _)| width);
    let holds = width.is_some_and(|it| it == 32 || it == narrowest)
        && same_shape(ir, it.ty(0), exponent.ty);
    it.needs(holds, "one 32-bit exponent for each component of its operand", exponent.ty)
}
