//! Named groups of operands and results, and which values of an op fall into each.

use std::ops::Range;

use spirelet_ir::{DialectId, Ir, Op, OpState, Type, TypeData, Value};

use crate::{OpFormat, shapes_agree};

/// The property that counts the operands of each slot, where several slots vary in size.
pub const SEGMENT_SIZES: &str = "operandSegmentSizes";

pub(crate) const MOST_SLOTS: usize = 14;

/// How many values a slot holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Multiplicity {
    One,
    Optional,
    Many,
}

/// A set of types.
pub struct TypeClass {
    /// Completes "needs its operand to be".
    pub text: &'static str,
    /// Whether a type is in the set.
    pub holds: fn(&Ir, Type) -> bool,
}

/// A part of a type, such as the element of a vector.
pub struct TypePart {
    /// Its name in a message.
    pub text: &'static str,
    /// The part, if the type has one.
    pub of: fn(&Ir, Type) -> Option<Type>,
}

/// The type of the values in a slot. Only `In` needs the type to be written.
#[derive(Clone, Copy)]
pub enum SlotType {
    /// Any in this class.
    In(&'static TypeClass),
    /// This one.
    Is(Type),
    /// The dialect's type of this name, which has no parameters.
    Named(DialectId, &'static str),
    /// The type of the named slot.
    Same(&'static str),
    /// A part of the named slot's type.
    PartOf(&'static TypePart, &'static str),
    /// The named slot's type, with `i1` for its element.
    BoolsOf(&'static str),
}

/// Every type.
pub const ANY: SlotType = SlotType::In(&TypeClass { text: "any type", holds: |_, _| true });

/// Defines `TypeRule` constants from rows of `NAME "description" test`.
#[macro_export]
macro_rules! classes {
    ($($name:ident $text:literal $holds:expr,)*) => {$(
        pub(crate) const $name: $crate::SlotType =
            $crate::SlotType::In(&$crate::TypeClass { text: $text, holds: $holds });
    )*};
}

impl SlotType {
    /// The name of the slot that the type follows from.
    pub(crate) const fn source(self) -> Option<&'static str> {
        match self {
            Self::Same(name) | Self::PartOf(_, name) | Self::BoolsOf(name) => Some(name),
            Self::In(_) | Self::Is(_) | Self::Named(..) => None,
        }
    }

    /// The type that text means when it leaves this one out.
    #[inline]
    pub(crate) fn implied(self, ir: &mut Ir, source: Type) -> Option<Type> {
        match self {
            Self::In(_) => None,
            Self::Is(ty) => Some(ty),
            Self::Named(dialect, name) => {
                Some(ir.intern_type(TypeData::Dialect { dialect, name, params: Box::default() }))
            }
            Self::Same(_) => Some(source),
            Self::PartOf(part, _) => (part.of)(ir, source),
            Self::BoolsOf(_) => Some(ir.with_element_type(source, Type::I1)),
        }
    }

    /// Whether `ty` follows the rule, given the type of the slot that the rule names.
    #[inline]
    pub fn holds(self, ir: &Ir, source: Type, ty: Type) -> bool {
        match self {
            Self::In(class) => (class.holds)(ir, ty),
            Self::Is(wanted) => ty == wanted,
            Self::Named(owner, wanted) => matches!(
                *ir.type_data(ty),
                TypeData::Dialect { dialect, name, .. } if dialect == owner && name == wanted
            ),
            Self::Same(_) => ty == source,
            Self::PartOf(part, _) => (part.of)(ir, source) == Some(ty),
            Self::BoolsOf(_) => ir.element_type(ty) == Type::I1 && shapes_agree(ir, ty, source),
        }
    }
}

/// A named group of operands or results.
#[derive(Clone, Copy)]
pub struct ValueSlot {
    /// Its name in templates, rules and messages.
    pub name: &'static str,
    pub(crate) count: Multiplicity,
    pub(crate) ty: SlotType,
    pub(crate) is_checked: bool,
}

/// A slot of exactly one value.
pub const fn one(name: &'static str, ty: SlotType) -> ValueSlot {
    ValueSlot { name, count: Multiplicity::One, ty, is_checked: true }
}

/// A slot of at most one value.
pub const fn optional(name: &'static str, ty: SlotType) -> ValueSlot {
    ValueSlot { count: Multiplicity::Optional, ..one(name, ty) }
}

/// A slot of any number of values.
pub const fn many(name: &'static str, ty: SlotType) -> ValueSlot {
    ValueSlot { count: Multiplicity::Many, ..one(name, ty) }
}

impl ValueSlot {
    /// Its type rule binds only the custom form: an op that breaks it keeps the generic form.
    pub const fn usually(self) -> Self {
        Self { is_checked: false, ..self }
    }

    /// Whether it holds exactly one value.
    pub const fn is_single(&self) -> bool {
        matches!(self.count, Multiplicity::One)
    }
}

pub(crate) const fn variable_count(slots: &[ValueSlot]) -> usize {
    let (mut count, mut at) = (0, 0);
    while at < slots.len() {
        count += !slots[at].is_single() as usize;
        at += 1;
    }
    count
}

/// Records how many operands each slot of an op has.
pub fn set_segments(ir: &mut Ir, state: &mut OpState, sizes: &[usize]) {
    let sizes: Vec<i64> = sizes.iter().map(|&size| size as i64).collect();
    state.set_attr(SEGMENT_SIZES, ir.dense_array_attr(Type::I32, sizes));
}

/// The values of one op, by slot. They are numbered through the operands and then the results.
pub(crate) struct Division<'a> {
    ir: &'a Ir,
    operands: &'a [Value],
    first_result: usize,
    /// Where each slot starts, and where the last one ends.
    bounds: [u32; MOST_SLOTS + 1],
}

impl<'a> Division<'a> {
    /// `None` if the op has the wrong number of operands or results.
    #[inline]
    pub fn new(ir: &'a Ir, op: Op, format: &OpFormat) -> Option<Self> {
        let (form, operands, mut results) = (&format.form, ir.own_operands(op), ir.results(op));
        let mut bounds = [0; MOST_SLOTS + 1];
        let sizes = match format.has_segments {
            true => Some(ir.as_dense_array(ir.attr(op, SEGMENT_SIZES)?)?),
            false => None,
        };
        divide(form.operands, operands.len(), sizes, &mut bounds)?;
        divide(form.results, results.len(), None, &mut bounds[form.operands.len()..])?;
        let first_result = results.next().map_or(0, Value::index);
        Some(Self { ir, operands, first_result, bounds })
    }

    #[inline]
    pub fn range(&self, slot: usize) -> Range<usize> {
        self.bounds[slot] as usize..self.bounds[slot + 1] as usize
    }

    /// The values in a slot of operands.
    #[inline]
    pub fn operands(&self, slot: usize) -> &'a [Value] {
        &self.operands[self.range(slot)]
    }

    #[inline]
    pub fn types(&self, slot: usize) -> impl Iterator<Item = Type> + '_ {
        let result = |at| Value::from_index(self.first_result + at - self.operands.len());
        let value = move |at| self.operands.get(at).copied().unwrap_or_else(|| result(at));
        self.range(slot).map(move |at| self.ir.type_of(value(at)))
    }

    /// The type of the first value in a slot, or `none`.
    #[inline]
    pub fn ty(&self, slot: usize) -> Type {
        self.types(slot).next().unwrap_or(Type::NONE)
    }
}

/// Shares `total` values among `slots`, by `sizes` or else equally among those that vary. The first
/// of `bounds` is where they start.
#[inline]
pub(crate) fn divide(
    slots: &[ValueSlot],
    total: usize,
    sizes: Option<&[i64]>,
    bounds: &mut [u32],
) -> Option<()> {
    let share = match variable_count(slots) {
        0 => 0,
        variable => total.checked_sub(slots.len() - variable)? / variable,
    };
    for (at, slot) in slots.iter().enumerate() {
        let size = match sizes {
            Some(sizes) => {
                u32::try_from(*sizes.get(at).filter(|_| sizes.len() == slots.len())?).ok()?
            }
            None if slot.is_single() => 1,
            None => share as u32,
        };
        match (slot.count, size) {
            (_, 1) | (Multiplicity::Optional, 0) | (Multiplicity::Many, _) => {}
            _ => return None,
        }
        bounds[at + 1] = bounds[at].checked_add(size)?;
    }
    ((bounds[slots.len()] - bounds[0]) as usize == total).then_some(())
}
