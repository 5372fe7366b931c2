//! An operand or a result: its class of types, and how its type follows from another operand's.

use spirelet_grammar::Quantifier;
use spirelet_ir::{Ir, SpirvType, Type};

use super::class::{Class, same_shape};
use crate::types::{component, pointee};

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub name: &'static str,
    pub class: &'static Class,
    pub tie: Tie,
    count: Quantifier,
}

pub(crate) const fn one(name: &'static str, class: &'static Class) -> Slot {
    Slot { name, class, tie: Tie::Free, count: Quantifier::One }
}

pub(crate) const fn optional(name: &'static str, class: &'static Class) -> Slot {
    Slot { count: Quantifier::Optional, ..one(name, class) }
}

pub(crate) const fn many(name: &'static str, class: &'static Class) -> Slot {
    Slot { count: Quantifier::Variadic, ..one(name, class) }
}

impl Slot {
    pub const fn tied(self, tie: Tie) -> Self {
        Self { tie, ..self }
    }

    pub(super) fn is_single(&self) -> bool {
        self.count == Quantifier::One
    }

    /// The fewest and the most values in a list that has `before` single ones ahead of this slot.
    #[inline]
    pub(super) fn bounds(&self, before: usize) -> (usize, usize) {
        match self.count {
            Quantifier::One => (before + 1, before + 1),
            Quantifier::Optional => (before, before + 1),
            Quantifier::Variadic => (before, usize::MAX),
        }
    }
}

/// How a type follows from that of the operand with the given number. The verifier checks it, and
/// the parser uses it for each type that the text leaves out.
#[derive(Clone, Copy)]
pub(crate) enum Tie {
    Free,
    /// `i1`, whatever the operands are.
    Bool,
    /// `i32` in text, and of either signedness in SPIR-V.
    Int32,
    Same(usize),
    /// The same but for signedness, which SPIR-V lets differ and MLIR's syntax cannot.
    Resigned(usize),
    /// The same number of components.
    Shaped(usize),
    /// One boolean for each component.
    Bools(usize),
    Component(usize),
    /// Any shape, of the same component.
    MadeOf(usize),
    Pointee(usize),
    /// The image in a sampled image.
    Image(usize),
}

impl Tie {
    /// The operand that the type follows from.
    #[inline]
    pub(super) fn source(self) -> Option<usize> {
        match self {
            Self::Free | Self::Bool | Self::Int32 => None,
            Self::Same(at) | Self::Resigned(at) | Self::Shaped(at) | Self::Bools(at) => Some(at),
            Self::Component(at) | Self::MadeOf(at) | Self::Pointee(at) | Self::Image(at) => {
                Some(at)
            }
        }
    }

    /// The type that text means when it leaves this one out.
    #[inline]
    pub(super) fn implied(self, ir: &mut Ir, source: Type) -> Option<Type> {
        match (self, ir.as_vector_type(source)) {
            (Self::Bools(_), Some((lanes, _))) => Some(ir.vector_type(lanes, Type::I1)),
            _ => self.existing(ir, source),
        }
    }

    /// Whether [`implied`](Self::implied) gives `ty`.
    #[inline]
    pub(super) fn implies(self, ir: &Ir, source: Type, ty: Type) -> bool {
        match (self, ir.as_vector_type(source)) {
            (Self::Bools(_), Some((lanes, _))) => ir.as_vector_type(ty) == Some((lanes, Type::I1)),
            _ => self.existing(ir, source) == Some(ty),
        }
    }

    #[inline]
    fn existing(self, ir: &Ir, source: Type) -> Option<Type> {
        match self {
            Self::Free => None,
            Self::Int32 => Some(Type::I32),
            Self::Bool | Self::Bools(_) => Some(Type::I1),
            Self::Same(_) | Self::Resigned(_) | Self::Shaped(_) | Self::MadeOf(_) => Some(source),
            Self::Component(_) => Some(component(ir, source)),
            Self::Pointee(_) => pointee(ir, source),
            Self::Image(_) => match *ir.as_spirv_type(source)? {
                SpirvType::SampledImage(image) => Some(image),
                _ => None,
            },
        }
    }

    /// Whether SPIR-V lets the type be `ty`.
    #[inline]
    pub(super) fn allows(self, ir: &Ir, source: Type, ty: Type) -> bool {
        let width = |ty| ir.bit_width(component(ir, ty));
        match self {
            Self::Resigned(_) => {
                ty == source || (same_shape(ir, source, ty) && width(source) == width(ty))
            }
            Self::Shaped(_) => same_shape(ir, source, ty),
            Self::MadeOf(_) => component(ir, source) == component(ir, ty),
            _ => self.implies(ir, source, ty),
        }
    }

    /// The words between "needs … to have" and the name of the source.
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Free | Self::Bool | Self::Int32 | Self::Same(_) => "the type of",
            Self::Resigned(_) => "the shape and width of",
            Self::Shaped(_) => "the shape of",
            Self::Bools(_) => "one boolean for each component of",
            Self::Component(_) | Self::MadeOf(_) => "the component type of",
            Self::Pointee(_) => "the pointee type of",
            Self::Image(_) => "the image type of",
        }
    }
}
