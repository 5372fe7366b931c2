//! Arithmetic on scalars, vectors and matrices.

use spirelet_grammar::Opcode as Op;

use crate::pattern::TypePattern::{ComponentOf, Either, Matrix, Pair, Same};
use crate::pattern::*;
use crate::relation::Relation;
use crate::rule::{TypeRule, row};
use crate::typed::RESULT;

const INT_OPERAND: TypePattern = INTS.or_cooperative().shape_of(RESULT);
const FLOAT_VECTOR: TypePattern = FLOATS.vector();
const MATRIX: TypePattern = Matrix(0, &FLOAT_VECTOR);
const DOT_INPUT: TypePattern = Either(&[I32, INTS.vector()]);
const UNSIGNED_INPUT: TypePattern = Either(&[I32, UINTS.vector()]);
const DERIVATIVES: &[Op] = &[
    Op::DPdx,
    Op::DPdy,
    Op::Fwidth,
    Op::DPdxFine,
    Op::DPdyFine,
    Op::FwidthFine,
    Op::DPdxCoarse,
    Op::DPdyCoarse,
    Op::FwidthCoarse,
];

pub(super) const ROWS: &[TypeRule] = &[
    row(
        &[Op::FNegate, Op::FAdd, Op::FSub, Op::FMul, Op::FDiv],
        &[FLOATS.or_cooperative(), SAME, SAME],
    ),
    row(&[Op::FRem, Op::FMod, Op::FmaKHR], &[FLOATS, SAME, SAME, SAME]),
    row(
        &[Op::SNegate, Op::IAdd, Op::ISub, Op::IMul, Op::SDiv],
        &[INTS.or_cooperative(), INT_OPERAND, INT_OPERAND],
    ),
    row(&[Op::SRem, Op::SMod], &[INTS, INT_OPERAND, INT_OPERAND]),
    row(&[Op::UDiv], &[UINTS.or_cooperative(), SAME, SAME]),
    row(&[Op::UMod], &[UINTS, SAME, SAME]),
    row(
        &[Op::IAddCarry, Op::ISubBorrow, Op::UMulExtended],
        &[Pair(&Same(1), &Same(1)), UINTS, Same(1)],
    ),
    row(&[Op::SMulExtended], &[Pair(&Same(1), &Same(1)), INTS, Same(1)]),
    row(&[Op::Dot], &[ComponentOf(1), FLOAT_VECTOR, Same(1)]),
    row(&[Op::SDot], &[INT, DOT_INPUT, INTS.shape_of(1)]).and(Relation::IntegerDot(3)),
    row(&[Op::SUDot], &[INT, DOT_INPUT, INTS.shape_of(1)]).and(Relation::MixedDot(3)),
    row(&[Op::UDot], &[UINT, UNSIGNED_INPUT, INTS.shape_of(1)]).and(Relation::IntegerDot(3)),
    row(&[Op::SDotAccSat], &[INT, DOT_INPUT, INTS.shape_of(1), SAME]).and(Relation::IntegerDot(4)),
    row(&[Op::SUDotAccSat], &[INT, DOT_INPUT, INTS.shape_of(1), SAME]).and(Relation::MixedDot(4)),
    row(&[Op::UDotAccSat], &[UINT, UNSIGNED_INPUT, INTS.shape_of(1), SAME])
        .and(Relation::IntegerDot(4)),
    row(&[Op::VectorTimesScalar], &[FLOAT_VECTOR, SAME, ComponentOf(RESULT)]),
    row(&[Op::MatrixTimesScalar], &[Either(&[MATRIX, NUMBERS.cooperative()]), SAME])
        .and(Relation::Scaled),
    row(&[Op::VectorTimesMatrix], &[FLOAT_VECTOR, FLOAT_VECTOR, MATRIX])
        .and(Relation::Product(&[RESULT, 1])),
    row(&[Op::MatrixTimesVector], &[FLOAT_VECTOR, MATRIX, FLOAT_VECTOR])
        .and(Relation::Product(&[])),
    row(&[Op::MatrixTimesMatrix], &[MATRIX, MATRIX, MATRIX]).and(Relation::Product(&[])),
    row(&[Op::OuterProduct], &[MATRIX, FLOAT_VECTOR, FLOAT_VECTOR]).and(Relation::Product(&[2])),
    row(&[Op::Transpose], &[MATRIX, MATRIX]).and(Relation::Transposed),
    row(&[Op::FDot2MixAcc32VALVE], &[F32, FLOATS.bits(&[16]).times(&[2]), Same(1), SAME]),
    row(
        &[Op::FDot2MixAcc16VALVE],
        &[ComponentOf(1), FLOATS.bits(&[16]).times(&[2]), Same(1), SAME],
    ),
    row(&[Op::FDot4MixAcc32VALVE], &[F32, FLOATS.bits(&[8]).times(&[4]), FLOATS.shape_of(1), SAME]),
    row(DERIVATIVES, &[FLOATS.bits(&[16, 32]), SAME]),
    row(&[Op::ArithmeticFenceEXT], &[FLOATS, SAME]),
];
