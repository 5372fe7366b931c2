//! The GLSL.std.450 instructions.

use spirelet_grammar::glsl::*;
use spirelet_grammar::{ExtSet, StorageClass};

use crate::pattern::TypePattern::{ComponentOf, Matrix, Pair, Pointer, Same};
use crate::pattern::*;
use crate::relation::Relation;
use crate::rule::{Members, TypeRule};
use crate::typed::RESULT;

const fn glsl(numbers: &'static [u32], patterns: &'static [TypePattern]) -> TypeRule {
    TypeRule::new(Members::Extended(ExtSet::Glsl, numbers), patterns)
}

const ANY_WIDTH: &[u32] = &[
    Round,
    RoundEven,
    Trunc,
    FAbs,
    FSign,
    Floor,
    Ceil,
    Fract,
    Sqrt,
    InverseSqrt,
    FMin,
    FMax,
    FClamp,
    FMix,
    Step,
    SmoothStep,
    Fma,
    Normalize,
    FaceForward,
    Reflect,
    NMin,
    NMax,
    NClamp,
];
const NO_DOUBLES: &[u32] = &[
    Radians, Degrees, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
    Atan2, Pow, Exp, Log, Exp2, Log2,
];
const BITS: TypePattern = INTS.shape_of(RESULT);
const MATRIX: TypePattern = Matrix(0, &FLOATS);
const INTERPOLANT: TypePattern = Pointer(&[StorageClass::Input], &SAME);
const INTERPOLATED: TypePattern = FLOATS.bits(&[16, 32]);

pub(super) const ROWS: &[TypeRule] = &[
    glsl(ANY_WIDTH, &[FLOATS, SAME, SAME, SAME]),
    glsl(NO_DOUBLES, &[FLOATS.bits(&[16, 32]), SAME, SAME]),
    glsl(
        &[SAbs, SSign, UMin, SMin, UMax, SMax, UClamp, SClamp, FindILsb],
        &[INTS, BITS, BITS, BITS],
    ),
    glsl(&[FindSMsb, FindUMsb], &[INTS.bits(&[32]), BITS]),
    glsl(&[Determinant], &[FLOAT, MATRIX]).and(Relation::Square),
    glsl(&[MatrixInverse], &[MATRIX, SAME]).and(Relation::Square),
    glsl(&[Modf], &[FLOATS, SAME, Pointer(&[], &SAME)]),
    glsl(&[ModfStruct], &[Pair(&Same(1), &Same(1)), FLOATS]),
    glsl(&[Frexp], &[FLOATS, SAME, Pointer(&[], &INTS.bits(&[16, 32]).count_of(RESULT))]),
    glsl(&[FrexpStruct], &[Pair(&Same(1), &INTS.bits(&[16, 32]).count_of(1)), FLOATS]),
    glsl(&[Ldexp], &[FLOATS, SAME, INTS.count_of(RESULT)]),
    glsl(&[PackSnorm4x8, PackUnorm4x8], &[I32, F32.times(&[4])]),
    glsl(&[PackSnorm2x16, PackUnorm2x16, PackHalf2x16], &[I32, F32.times(&[2])]),
    glsl(&[PackDouble2x32], &[FLOAT.bits(&[64]), I32.times(&[2])]),
    glsl(&[UnpackSnorm4x8, UnpackUnorm4x8], &[F32.times(&[4]), I32]),
    glsl(&[UnpackSnorm2x16, UnpackUnorm2x16, UnpackHalf2x16], &[F32.times(&[2]), I32]),
    glsl(&[UnpackDouble2x32], &[I32.times(&[2]), FLOAT.bits(&[64])]),
    glsl(&[Length, Distance], &[ComponentOf(1), FLOATS, Same(1)]),
    glsl(&[Cross], &[FLOATS.times(&[3]), SAME, SAME]),
    glsl(&[Refract], &[FLOATS, SAME, SAME, FLOAT]),
    glsl(&[InterpolateAtCentroid, InterpolateAtSample], &[INTERPOLATED, INTERPOLANT, I32]),
    glsl(&[InterpolateAtOffset], &[INTERPOLATED, INTERPOLANT, INTERPOLATED.times(&[2])]),
];
