//! The one form in which the methods for instructions pass their operands on.

use spirelet_grammar::OperandKind;

use crate::spirv::Enumerant;
use crate::{Type, Value};

/// What a method was given for one operand.
#[derive(Clone, Copy)]
pub(super) enum Arg<'a> {
    Absent,
    Value(Value),
    Values(&'a [Value]),
    Number(u32),
    Numbers(&'a [u32]),
    Text(&'a str),
    Type(Type),
    Enum((OperandKind, u32), &'a [Value]),
}

impl<'a> Arg<'a> {
    pub fn enumerant(value: impl Enumerant) -> Self {
        Self::Enum(value.parts(), &[])
    }

    pub fn mask((value, parameters): (impl Enumerant, &'a [Value])) -> Self {
        Self::Enum(value.parts(), parameters)
    }
}
