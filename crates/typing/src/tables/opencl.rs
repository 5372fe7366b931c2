//! The OpenCL.std instructions.

use spirelet_grammar::opencl::*;
use spirelet_grammar::{ExtSet, StorageClass as Class};

use crate::pattern::TypePattern::{Array, ComponentOf, Either, Pointer, Same};
use crate::pattern::*;
use crate::relation::Relation;
use crate::rule::{Members, TypeRule};
use crate::typed::RESULT;

const fn cl(numbers: &'static [u32], patterns: &'static [TypePattern]) -> TypeRule {
    TypeRule::new(Members::Extended(ExtSet::OpenCl, numbers), patterns)
}

const FLOAT_MATH: &[u32] = &[
    acos,
    acosh,
    acospi,
    asin,
    asinh,
    asinpi,
    atan,
    atan2,
    atanh,
    atanpi,
    atan2pi,
    cbrt,
    ceil,
    copysign,
    cos,
    cosh,
    cospi,
    erfc,
    erf,
    exp,
    exp2,
    exp10,
    expm1,
    fabs,
    fdim,
    floor,
    fma,
    fmax,
    fmin,
    fmod,
    hypot,
    lgamma,
    log,
    log2,
    log10,
    log1p,
    logb,
    mad,
    maxmag,
    minmag,
    nextafter,
    pow,
    powr,
    remainder,
    rint,
    round,
    rsqrt,
    sin,
    sinh,
    sinpi,
    sqrt,
    tan,
    tanh,
    tanpi,
    tgamma,
    trunc,
    half_cos,
    half_divide,
    half_exp,
    half_exp2,
    half_exp10,
    half_log,
    half_log2,
    half_log10,
    half_powr,
    half_recip,
    half_rsqrt,
    half_sin,
    half_sqrt,
    half_tan,
    native_cos,
    native_divide,
    native_exp,
    native_exp2,
    native_exp10,
    native_log,
    native_log2,
    native_log10,
    native_powr,
    native_recip,
    native_rsqrt,
    native_sin,
    native_sqrt,
    native_tan,
    fclamp,
    degrees,
    fmax_common,
    fmin_common,
    mix,
    radians,
    step,
    smoothstep,
    sign,
];
const INTEGER_MATH: &[u32] = &[
    s_abs, s_abs_diff, s_add_sat, u_add_sat, s_hadd, u_hadd, s_rhadd, u_rhadd, s_clamp, u_clamp,
    clz, ctz, s_mad_hi, u_mad_sat, s_mad_sat, s_max, u_max, s_min, u_min, s_mul_hi, rotate,
    s_sub_sat, u_sub_sat, popcount, u_abs, u_abs_diff, u_mul_hi, u_mad_hi,
];
const WRITABLE: &[Class] =
    &[Class::Generic, Class::CrossWorkgroup, Class::Workgroup, Class::Function];
const READABLE: &[Class] = &[
    Class::Generic,
    Class::CrossWorkgroup,
    Class::Workgroup,
    Class::Function,
    Class::UniformConstant,
];
const EXPONENTS: TypePattern = INTS.bits(&[32]).count_of(RESULT);
const POINT: TypePattern = FLOATS.up_to(&[2, 3, 4]);
const HALF: TypePattern = FLOAT.bits(&[16]);
const BYTE: TypePattern = INT.bits(&[8]);
const SHUFFLED: TypePattern = NUMBERS.times(&[2, 4, 8, 16]);

pub(super) const ROWS: &[TypeRule] = &[
    cl(FLOAT_MATH, &[FLOATS, SAME, SAME, SAME]),
    cl(INTEGER_MATH, &[INTS, SAME, SAME, SAME]),
    cl(&[s_mad24, u_mad24, s_mul24, u_mul24], &[INTS.bits(&[32]), SAME, SAME, SAME]),
    cl(&[fract, modf, sincos], &[FLOATS, SAME, Pointer(WRITABLE, &SAME)]),
    cl(&[frexp, lgamma_r], &[FLOATS, SAME, Pointer(WRITABLE, &EXPONENTS)]),
    cl(&[remquo], &[FLOATS, SAME, SAME, Pointer(WRITABLE, &EXPONENTS)]),
    cl(&[ilogb], &[INTS.bits(&[32]), FLOATS.count_of(RESULT)]),
    cl(&[ldexp, pown, rootn], &[FLOATS, SAME, EXPONENTS]),
    cl(&[nan], &[FLOATS, INTS.shape_of(RESULT)]),
    cl(&[u_upsample, s_upsample], &[INTS.bits(&[16, 32, 64]), INTS.count_of(RESULT), Same(1)])
        .and(Relation::Doubled),
    cl(&[cross], &[FLOATS.times(&[3, 4]), SAME, SAME]),
    cl(&[distance, fast_distance, length, fast_length], &[ComponentOf(1), POINT, Same(1)]),
    cl(&[normalize, fast_normalize], &[POINT, SAME]),
    cl(&[bitselect], &[NUMBERS, SAME, SAME, SAME]),
    cl(&[select], &[NUMBERS, SAME, SAME, INTS.shape_of(RESULT)]),
    cl(&[vloadn], &[NUMBERS.vector(), ANY, Pointer(READABLE, &ComponentOf(RESULT))]),
    cl(&[vload_half], &[FLOAT, ANY, Pointer(READABLE, &HALF)]),
    cl(&[vload_halfn, vloada_halfn], &[FLOATS.vector(), ANY, Pointer(READABLE, &HALF)]),
    cl(&[vstoren], &[VOID, NUMBERS.vector(), ANY, Pointer(WRITABLE, &ComponentOf(1))]),
    cl(
        &[vstore_half, vstore_half_r],
        &[VOID, FLOAT.bits(&[32, 64]), ANY, Pointer(WRITABLE, &HALF)],
    ),
    cl(
        &[vstore_halfn, vstore_halfn_r, vstorea_halfn, vstorea_halfn_r],
        &[VOID, FLOATS.vector().bits(&[32, 64]), ANY, Pointer(WRITABLE, &HALF)],
    ),
    cl(&[shuffle], &[SHUFFLED, SHUFFLED, INTS.shape_of(RESULT)]).and(Relation::SameComponent),
    cl(&[shuffle2], &[SHUFFLED, SHUFFLED, Same(1), INTS.shape_of(RESULT)])
        .and(Relation::SameComponent),
    cl(&[printf], &[I32, Pointer(READABLE, &Either(&[BYTE, Array(0, &BYTE)]))]),
    cl(&[prefetch], &[VOID, Pointer(&[Class::CrossWorkgroup], &NUMBERS)]),
];
