//! What the rules of ops ask about an op, and how they word a refusal.

use std::fmt::Display;

use spirelet_form::Property;
use spirelet_ir::{Error, Ir, Op, Result, Type, Value};

/// An op that has the parts that its family lists.
#[derive(Clone, Copy)]
pub(crate) struct CheckedOp<'a> {
    pub ir: &'a Ir,
    pub op: Op,
}

impl CheckedOp<'_> {
    #[inline]
    pub fn passes(self, check: impl FnOnce(Self) -> Result<()>) -> Result<()> {
        check(self)
    }

    #[inline]
    pub fn operand(self, at: usize) -> Value {
        self.ir.operands(self.op)[at]
    }

    /// The type of an operand.
    #[inline]
    pub fn ty(self, at: usize) -> Type {
        self.ir.type_of(self.operand(at))
    }

    /// The type of the result, or `none`.
    #[inline]
    pub fn result(self) -> Type {
        self.ir.result_type(self.op).unwrap_or(Type::NONE)
    }

    /// The number of an enumerant or mask.
    pub fn word(self, property: &Property) -> Option<u32> {
        property.number(self.ir, self.op)
    }

    /// A type in backquotes.
    pub fn text(self, ty: Type) -> String {
        format!("`{}`", self.ir.type_text(ty))
    }

    /// An error whose message follows the op's name.
    pub fn error(self, message: impl Display) -> Error {
        self.ir.error(self.op, message)
    }

    /// Fails with "needs `wanted`, found `found`" unless the rule holds.
    #[inline]
    pub fn needs(self, holds: bool, wanted: impl Display, found: Type) -> Result<()> {
        if holds { Ok(()) } else { Err(self.mismatch(&wanted, found)) }
    }

    /// Fails unless the part of the op called `what` has the type `wanted`.
    #[inline]
    pub fn needs_type(self, what: impl Display, wanted: Type, found: Type) -> Result<()> {
        if wanted == found {
            return Ok(());
        }
        Err(self.mismatch(&format_args!("{what} to be {}", self.text(wanted)), found))
    }

    #[cold]
    fn mismatch(self, wanted: &dyn Display, found: Type) -> Error {
        self.error(format_args!("needs {wanted}, found {}", self.text(found)))
    }
}
