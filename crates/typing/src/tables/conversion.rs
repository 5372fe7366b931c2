//! Conversions between numbers and between pointers.

use spirelet_grammar::{Opcode as Op, StorageClass as Class};

use crate::pattern::TypePattern::{Either, Pointer};
use crate::pattern::*;
use crate::relation::Relation;
use crate::rule::{TypeRule, row};
use crate::typed::RESULT;

const FROM_FLOAT: TypePattern = FLOATS.or_cooperative().count_of(RESULT);
const FROM_INT: TypePattern = INTS.or_cooperative().count_of(RESULT);
const GENERIC: TypePattern = Pointer(&[Class::Generic], &ANY);
const SPECIFIC: TypePattern =
    Pointer(&[Class::Workgroup, Class::CrossWorkgroup, Class::Function], &ANY);
const CASTABLE: TypePattern = Either(&[NUMBERS.or_cooperative(), POINTER]);

pub(super) const ROWS: &[TypeRule] = &[
    row(&[Op::ConvertFToU], &[UINTS.or_cooperative(), FROM_FLOAT]),
    row(&[Op::ConvertFToS], &[INTS.or_cooperative(), FROM_FLOAT]),
    row(&[Op::ConvertSToF, Op::ConvertUToF], &[FLOATS.or_cooperative(), FROM_INT]),
    row(&[Op::UConvert], &[UINTS.or_cooperative(), FROM_INT.not_width_of(RESULT)]),
    row(&[Op::SConvert], &[INTS.or_cooperative(), FROM_INT.not_width_of(RESULT)]),
    row(&[Op::FConvert], &[FLOATS.or_cooperative(), FROM_FLOAT]).and(Relation::OtherComponent),
    row(&[Op::QuantizeToF16], &[FLOATS.bits(&[32]), SAME]),
    row(&[Op::SatConvertSToU, Op::SatConvertUToS], &[INTS, INTS.count_of(RESULT)]),
    // An extension allows vectors of pointers, which no pattern describes.
    row(&[Op::ConvertPtrToU], &[UINTS.count_of(1)]),
    row(&[Op::ConvertUToPtr], &[ANY, INTS.count_of(RESULT)]),
    row(&[Op::PtrCastToGeneric], &[GENERIC, SPECIFIC]).and(Relation::SamePointee),
    row(&[Op::GenericCastToPtr, Op::GenericCastToPtrExplicit], &[SPECIFIC, GENERIC])
        .and(Relation::SamePointee),
    row(&[Op::ConvertBF16ToFINTEL], &[FLOATS.bits(&[32]), INTS.bits(&[16]).count_of(RESULT)]),
    row(&[Op::ConvertFToBF16INTEL], &[INTS.bits(&[16]), FLOATS.bits(&[32]).count_of(RESULT)]),
    row(&[Op::RoundFToTF32INTEL], &[FLOATS.bits(&[32]), SAME]),
    row(&[Op::Bitcast], &[CASTABLE, CASTABLE]).and(Relation::SameSize),
];
