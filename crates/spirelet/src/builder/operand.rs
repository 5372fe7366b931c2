//! The one form in which the methods for instructions pass their operands on.

use spirelet_grammar::OperandKind;

use crate::spirv::EnumOperand;
use crate::{Type, Value};

/// What a method was given for one operand.
#[derive(Clone, Copy)]
pub(super) enum Supplied<'a> {
    Absent,
    Value(Value),
    Values(&'a [Value]),
    Number(u32),
    Numbers(&'a [u32]),
    Text(&'a str),
    Type(Type),
    Enum((OperandKind, u32), &'a [Value]),
}

impl<'a> Supplied<'a> {
    pub fn enumerant(value: impl EnumOperand) -> Self {
        Self::Enum(value.parts(), &[])
    }

    pub fn mask((value, parameters): (impl EnumOperand, &'a [Value])) -> Self {
        Self::Enum(value.parts(), parameters)
    }
}
