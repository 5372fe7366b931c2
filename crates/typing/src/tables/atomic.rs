//! Atomics. The pointer is followed by a scope and by one or two semantics.

use spirelet_grammar::Opcode as Op;

use crate::pattern::TypePattern::{Either, Pointer, Same};
use crate::pattern::*;
use crate::rule::{TypeRule, row};

const INTEGER_UPDATES: &[Op] = &[
    Op::AtomicIIncrement,
    Op::AtomicIDecrement,
    Op::AtomicIAdd,
    Op::AtomicISub,
    Op::AtomicSMin,
    Op::AtomicUMin,
    Op::AtomicSMax,
    Op::AtomicUMax,
    Op::AtomicAnd,
    Op::AtomicOr,
    Op::AtomicXor,
];
const TO_RESULT: TypePattern = Pointer(&[], &SAME);
const TO_FLAG: TypePattern = Pointer(&[], &I32);
const HALVES: TypePattern = FLOATS.bits(&[16]).times(&[2, 4]);

pub(super) const ROWS: &[TypeRule] = &[
    row(&[Op::AtomicLoad], &[NUMBER, TO_RESULT]),
    row(&[Op::AtomicStore], &[ANY, Pointer(&[], &Same(4)), ANY, ANY, NUMBER]),
    row(&[Op::AtomicExchange], &[Either(&[NUMBER, HALVES]), TO_RESULT, ANY, ANY, SAME]),
    row(
        &[Op::AtomicCompareExchange, Op::AtomicCompareExchangeWeak],
        &[INT, TO_RESULT, ANY, ANY, ANY, SAME, SAME],
    ),
    row(INTEGER_UPDATES, &[INT, TO_RESULT, ANY, ANY, SAME]),
    row(
        &[Op::AtomicFAddEXT, Op::AtomicFMinEXT, Op::AtomicFMaxEXT],
        &[Either(&[FLOAT, HALVES]), TO_RESULT, ANY, ANY, SAME],
    ),
    row(&[Op::AtomicFlagTestAndSet], &[BOOL, TO_FLAG]),
    row(&[Op::AtomicFlagClear], &[ANY, TO_FLAG]),
];
