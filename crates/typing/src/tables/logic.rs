//! Comparisons, logical and bitwise operations, and selection.

use spirelet_grammar::Opcode as Op;

use crate::pattern::TypePattern::{Either, Same};
use crate::pattern::*;
use crate::relation::Relation;
use crate::rule::{TypeRule, row};
use crate::typed::RESULT;

const FLOAT_TESTS: &[Op] = &[
    Op::IsNan,
    Op::IsInf,
    Op::IsFinite,
    Op::IsNormal,
    Op::SignBitSet,
    Op::LessOrGreater,
    Op::Ordered,
    Op::Unordered,
    Op::FOrdEqual,
    Op::FUnordEqual,
    Op::FOrdNotEqual,
    Op::FUnordNotEqual,
    Op::FOrdLessThan,
    Op::FUnordLessThan,
    Op::FOrdGreaterThan,
    Op::FUnordGreaterThan,
    Op::FOrdLessThanEqual,
    Op::FUnordLessThanEqual,
    Op::FOrdGreaterThanEqual,
    Op::FUnordGreaterThanEqual,
];
const INTEGER_TESTS: &[Op] = &[
    Op::IEqual,
    Op::INotEqual,
    Op::UGreaterThan,
    Op::SGreaterThan,
    Op::UGreaterThanEqual,
    Op::SGreaterThanEqual,
    Op::ULessThan,
    Op::SLessThan,
    Op::ULessThanEqual,
    Op::SLessThanEqual,
];
const LOGICAL: &[Op] =
    &[Op::LogicalEqual, Op::LogicalNotEqual, Op::LogicalOr, Op::LogicalAnd, Op::LogicalNot];
const SHIFTS: &[Op] = &[Op::ShiftRightLogical, Op::ShiftRightArithmetic, Op::ShiftLeftLogical];
const BITS: TypePattern = INTS.shape_of(RESULT);

pub(super) const ROWS: &[TypeRule] = &[
    row(&[Op::Any, Op::All], &[BOOL, BOOLS.vector()]),
    row(FLOAT_TESTS, &[BOOLS, FLOATS.count_of(RESULT), Same(1)]),
    row(INTEGER_TESTS, &[BOOLS, INTS.count_of(RESULT), INTS.shape_of(1)]),
    row(LOGICAL, &[BOOLS, SAME, SAME]),
    row(&[Op::Select], &[ANY, BOOLS, SAME, SAME]).and(Relation::Lanes),
    row(SHIFTS, &[INTS, BITS, INTS.count_of(RESULT)]),
    row(&[Op::BitwiseOr, Op::BitwiseXor, Op::BitwiseAnd, Op::Not], &[INTS, BITS, BITS]),
    row(&[Op::BitFieldInsert], &[INTS, SAME, SAME, INT, INT]),
    row(&[Op::BitFieldSExtract, Op::BitFieldUExtract, Op::BitReverse], &[INTS, SAME, INT, INT]),
    row(&[Op::BitCount], &[INTS, INTS.count_of(RESULT)]),
    row(&[Op::AssumeTrueKHR], &[ANY, BOOL]),
    row(&[Op::ExpectKHR], &[Either(&[INTS, BOOLS]), SAME, SAME]),
];
