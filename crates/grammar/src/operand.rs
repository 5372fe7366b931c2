//! Operands, their kinds, and the enumerants of the kinds that are enums.

use std::fmt;

use crate::generated::kinds::KINDS;
use crate::{Availability, OperandKind};

/// How often an operand occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    /// Exactly once.
    One,
    /// At most once.
    Optional,
    /// Any number of times, to the end of the instruction.
    Variadic,
}

/// An operand of an instruction, or a parameter of an enumerant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    /// What it is.
    pub kind: OperandKind,
    /// How often it occurs.
    pub quantifier: Quantifier,
    /// Its name in snake case, unique among its neighbours.
    pub name: &'static str,
}

pub(crate) const fn one(kind: OperandKind, name: &'static str) -> Operand {
    Operand { kind, quantifier: Quantifier::One, name }
}

pub(crate) const fn optional(kind: OperandKind, name: &'static str) -> Operand {
    Operand { kind, quantifier: Quantifier::Optional, name }
}

pub(crate) const fn any(kind: OperandKind, name: &'static str) -> Operand {
    Operand { kind, quantifier: Quantifier::Variadic, name }
}

/// How the operands of a kind are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Category {
    /// One id.
    Id,
    /// A number or a string.
    Literal,
    /// One operand of each of [`OperandKind::bases`].
    Composite,
    /// One enumerant, then its parameters.
    ValueEnum,
    /// A mask, then the parameters of each set bit, lowest first.
    BitEnum,
}

/// One value of an enum, or one bit of a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Enumerant {
    /// The grammar's name.
    pub name: &'static str,
    /// The word that encodes it.
    pub value: u32,
    /// The operands that follow it.
    pub parameters: &'static [Operand],
    /// What the grammar says it needs.
    pub availability: &'static Availability,
}

pub(crate) const fn enumerant(
    name: &'static str,
    value: u32,
    parameters: &'static [Operand],
    availability: &'static Availability,
) -> Enumerant {
    Enumerant { name, value, parameters, availability }
}

pub(crate) struct KindRow {
    kind: OperandKind,
    name: &'static str,
    category: Category,
    bases: &'static [OperandKind],
    enumerants: &'static [Enumerant],
    aliases: &'static [(&'static str, u32)],
}

pub(crate) const fn kind(
    kind: OperandKind,
    name: &'static str,
    category: Category,
    bases: &'static [OperandKind],
    enumerants: &'static [Enumerant],
    aliases: &'static [(&'static str, u32)],
) -> KindRow {
    KindRow { kind, name, category, bases, enumerants, aliases }
}

impl OperandKind {
    /// How many kinds there are; `kind as usize` is below it.
    pub const COUNT: usize = KINDS.len();

    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        KINDS.iter().map(|row| row.kind)
    }

    /// The kind called `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|kind| kind.name() == name)
    }

    /// The name of its variant.
    pub const fn name(self) -> &'static str {
        KINDS[self as usize].name
    }

    /// How it is encoded.
    pub const fn category(self) -> Category {
        KINDS[self as usize].category
    }

    /// Whether its values are enumerants, one at a time or as a mask.
    pub const fn is_enum(self) -> bool {
        matches!(self.category(), Category::ValueEnum | Category::BitEnum)
    }

    /// The parts of a composite kind.
    pub const fn bases(self) -> &'static [Self] {
        KINDS[self as usize].bases
    }

    /// Its enumerants, by value.
    pub const fn enumerants(self) -> &'static [Enumerant] {
        KINDS[self as usize].enumerants
    }

    /// Other names of its enumerants, with their values.
    pub const fn aliases(self) -> &'static [(&'static str, u32)] {
        KINDS[self as usize].aliases
    }

    /// The enumerant with this value; for a mask, one bit or none.
    pub fn by_value(self, value: u32) -> Option<&'static Enumerant> {
        let all = self.enumerants();
        // Core values count up from zero with few gaps, so most stand at or just below their index.
        let mut near = all.get(..=value as usize).unwrap_or_default().iter().rev().take(4);
        near.find(|it| it.value == value)
            .or_else(|| all.get(all.binary_search_by_key(&value, |e| e.value).ok()?))
    }

    /// The enumerant with this name or alias.
    pub fn by_name(self, name: &str) -> Option<&'static Enumerant> {
        let by_alias = || self.by_value(self.aliases().iter().find(|alias| alias.0 == name)?.1);
        self.enumerants().iter().find(|enumerant| enumerant.name == name).or_else(by_alias)
    }

    /// The known enumerants that an operand word selects: one, or one for each bit of a mask.
    pub fn selected(self, word: u32) -> impl Iterator<Item = &'static Enumerant> {
        self.parts(word).filter_map(move |part| self.by_value(part))
    }

    /// The set bits of a mask, lowest first, or else the whole word.
    fn parts(self, word: u32) -> impl Iterator<Item = u32> {
        let is_mask = self.category() == Category::BitEnum;
        let mut rest = Some(word);
        std::iter::from_fn(move || {
            let word = rest?;
            let part = if is_mask { word & word.wrapping_neg() } else { word };
            rest = Some(word ^ part).filter(|&rest| rest != 0);
            Some(part)
        })
    }

    /// Displays an operand word as `Function` or `Volatile|Aligned`, with numbers for unknown parts.
    pub fn display(self, word: u32) -> impl fmt::Display {
        Spelled(self, word)
    }
}

impl fmt::Display for OperandKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

struct Spelled(OperandKind, u32);

impl fmt::Display for Spelled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self(kind, word) = *self;
        for (index, part) in kind.parts(word).enumerate() {
            f.write_str(if index == 0 { "" } else { "|" })?;
            match kind.by_value(part) {
                Some(enumerant) => f.write_str(enumerant.name)?,
                None => write!(f, "{part}")?,
            }
        }
        Ok(())
    }
}

/// Defines the newtype of an enum kind.
macro_rules! value_enum {
    ($name:ident) => {
        #[doc = concat!("A `", stringify!($name), "` operand. Any value may occur in a file.")]
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            /// The operand kind that this type stands for.
            #[doc(hidden)]
            pub const KIND: $crate::OperandKind = $crate::OperandKind::$name;

            /// The value with this name or alias.
            #[inline]
            pub fn from_name(name: &str) -> Option<Self> {
                Some(Self(Self::KIND.by_name(name)?.value))
            }

            /// The grammar's entry for this value.
            #[doc(hidden)]
            #[inline]
            pub fn enumerant(self) -> Option<&'static $crate::Enumerant> {
                Self::KIND.by_value(self.0)
            }

            /// The grammar's name for this value.
            #[inline]
            pub fn name(self) -> Option<&'static str> {
                Some(self.enumerant()?.name)
            }
        }

        impl std::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                std::fmt::Display::fmt(&Self::KIND.display(self.0), f)
            }
        }

        impl std::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

/// Defines the newtype of a mask kind.
macro_rules! bit_enum {
    ($name:ident) => {
        $crate::operand::value_enum!($name);

        impl $name {
            /// Whether every bit of `bits` is set.
            pub const fn contains(self, bits: Self) -> bool {
                self.0 & bits.0 == bits.0
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}

pub(crate) use {bit_enum, value_enum};
