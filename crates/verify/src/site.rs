//! One instruction under test, with the helpers that rules are written in.

use std::fmt::Display;
use std::ops::{Deref, Range};

use spirelet_grammar::{Opcode, StorageClass};
use spirelet_typing::{Container, Numeric, TypeFit, TypePattern, Typed};
pub(crate) use spirelet_typing::{RESULT, Slot};
use spirelet_words::{Id, Inst, Type};

use crate::context::ModuleFacts;
use crate::report::{Fault, Verdict};

/// An instruction in its module.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) cx: &'a ModuleFacts<'a>,
    pub(crate) inst: Inst<'a>,
    /// The instruction's opcode, or the one inside an `OpSpecConstantOp`.
    pub(crate) opcode: Opcode,
    /// The index of the word before slot 1.
    pub(crate) base: usize,
    /// The function that it is in, or 0.
    pub(crate) function: Id,
}

impl<'a> Deref for Site<'a> {
    type Target = ModuleFacts<'a>;

    fn deref(&self) -> &ModuleFacts<'a> {
        self.cx
    }
}

impl<'a> Site<'a> {
    /// The word in a slot, or 0 when the instruction ends before it.
    pub(crate) fn at(&self, slot: Slot) -> u32 {
        self.inst.word(if slot == RESULT { self.base.min(2) } else { self.base + slot })
    }

    pub(crate) fn has(&self, slot: Slot) -> bool {
        self.base + slot < self.inst.words().len()
    }

    /// The slots from `first` to the end of the instruction.
    pub(crate) fn slots_from(&self, first: Slot) -> Range<Slot> {
        first..self.inst.words().len() - self.base
    }

    /// The type of the value in a slot, or 0.
    pub(crate) fn type_at(&self, slot: Slot) -> Id {
        if slot == RESULT { self.inst.word(1) } else { self.type_of(self.at(slot)) }
    }

    /// The type in a slot, as arithmetic sees it.
    pub(crate) fn numeric_at(&self, slot: Slot) -> Numeric<Id> {
        self.cx.numeric(self.type_at(slot))
    }

    /// The bits of the integer constant in a slot, unless it can be specialized.
    pub(crate) fn constant_at(&self, slot: Slot) -> Option<u64> {
        self.int_constant(self.at(slot))
    }

    #[inline]
    pub(crate) fn expect(&self, slot: Slot, pattern: &TypePattern) -> Verdict {
        self.fits(pattern.expect(self, slot))
    }

    /// Puts the verdict of a type rule into words.
    #[inline]
    pub(crate) fn fits(&self, fit: TypeFit) -> Verdict {
        fit.map_err(|found| self.mismatch(found.slot, found.wanted))
    }

    /// As [`Self::expect`], for each slot from `first` on.
    pub(crate) fn expect_rest(&self, first: Slot, pattern: &TypePattern) -> Verdict {
        self.slots_from(first).try_for_each(|slot| self.expect(slot, pattern))
    }

    /// Expects the value in a slot to have exactly the type `ty`, which is `role`.
    #[inline]
    pub(crate) fn expect_type(&self, slot: Slot, ty: Id, role: &str) -> Verdict {
        // An id that stands for a type and is none has been reported where it was put.
        if self.type_at(slot) == ty || !self.traits.is_type(ty) {
            return Ok(());
        }
        Err(self.mismatch(slot, format!("{} ({role})", self.show_type(ty))))
    }

    /// Expects the value in a slot to be `wanted`, which it is if `holds`.
    #[inline]
    pub(crate) fn require(&self, slot: Slot, holds: bool, wanted: impl Display) -> Verdict {
        if holds { Ok(()) } else { Err(self.mismatch(slot, wanted)) }
    }

    /// Applies a rule that Khronos's validator lacks, if the strict rules are asked for.
    pub(crate) fn strictly(&self, rule: impl FnOnce() -> Verdict) -> Verdict {
        if self.is_strict { rule() } else { Ok(()) }
    }

    /// Expects the id in a slot to be defined by one of `opcodes`.
    pub(crate) fn expect_defined_by(&self, slot: Slot, opcodes: &[Opcode]) -> Verdict {
        let found = self.opcode_of(self.at(slot));
        if opcodes.contains(&found) {
            return Ok(());
        }
        let (operand, wanted) = (self.show_slot(slot), spirelet_typing::one_of(opcodes));
        Err(Fault::about(
            self.at(slot),
            format!("expected {operand} to be an {wanted}, found an {found}"),
        ))
    }

    /// The storage class and, if it has one, the pointee type of the pointer in a slot.
    #[inline]
    pub(crate) fn pointer_at(&self, slot: Slot) -> Verdict<(StorageClass, Option<Id>)> {
        match self.ty(self.type_at(slot)) {
            Type::Pointer { class, pointee } => Ok((class, pointee)),
            _ => Err(self.mismatch(slot, "a pointer")),
        }
    }

    /// The id in a slot, which must be a type that values can have.
    pub(crate) fn data_type_at(&self, slot: Slot) -> Verdict<Id> {
        let is_data =
            !matches!(self.ty(self.at(slot)), Type::None | Type::Void | Type::Function { .. });
        self.require(slot, is_data, "a type other than void or a function")?;
        Ok(self.at(slot))
    }

    #[cold]
    pub(crate) fn mismatch(&self, slot: Slot, wanted: impl Display) -> Box<Fault> {
        let id = self.at(slot);
        let found = match (self.type_at(slot), self.ty(id)) {
            (0, Type::None) => format!("an {}", self.opcode_of(id)),
            (0, _) => format!("the type {}", self.show_type(id)),
            (ty, _) => self.show_type(ty),
        };
        Fault::about(id, format!("expected {} to be {wanted}, found {found}", self.show_slot(slot)))
    }

    /// Checks each operand that is an id, given its slot and the grammar's name for it.
    pub(crate) fn try_named_ids(&self, check: impl Fn(Slot, &str) -> Verdict) -> Verdict {
        let operands = self.operands(self.inst);
        let mut ids = operands.iter().filter(|it| it.is_id() && it.index > self.base);
        ids.try_for_each(|it| check(it.index - self.base, it.name))
    }

    /// The grammar's name for a slot.
    pub(crate) fn slot_name(&self, slot: Slot) -> String {
        let mut name = "the result".into();
        self.for_each_operand(self.inst, |operand| {
            if slot != RESULT && operand.index == self.base + slot {
                name = format!("`{}`", operand.name);
            }
        });
        name
    }

    /// A slot's name with the id in it.
    pub(crate) fn show_slot(&self, slot: Slot) -> String {
        match self.label(self.at(slot)) {
            Some(label) => format!("{} ({label})", self.slot_name(slot)),
            None => self.slot_name(slot),
        }
    }
}

impl Typed for Site<'_> {
    type Type = Id;

    #[inline]
    fn slot_count(&self) -> usize {
        self.slots_from(0).end
    }

    #[inline]
    fn type_at(&self, slot: Slot) -> Id {
        Site::type_at(self, slot)
    }

    fn is_constant_at(&self, slot: Slot) -> bool {
        self.is_constant(self.at(slot))
    }

    #[inline]
    fn numeric(&self, ty: Id) -> Numeric<Id> {
        self.cx.numeric(ty)
    }

    fn container(&self, ty: Id) -> Container<Id> {
        match self.ty(ty) {
            Type::Pointer { class, pointee } => Container::Pointer(class, pointee),
            Type::Array { element, length } => Container::Array(element, self.int_constant(length)),
            Type::Matrix { column, count } => Container::Matrix(column, count),
            Type::Struct { members: &[first, second] } => Container::Pair(first, second),
            _ => Container::Other,
        }
    }

    fn declared_by(&self, ty: Id) -> Opcode {
        self.opcode_of(ty)
    }

    fn show_type(&self, ty: Id) -> String {
        self.cx.show_type(ty)
    }

    fn slot_name(&self, slot: Slot) -> String {
        Site::slot_name(self, slot)
    }
}
