//! The vocabulary of the rule tables: what type an operand may have, and how to say so.

#![expect(missing_docs, reason = "the constants and refinements name themselves")]

use std::fmt::Display;

use spirelet_grammar::{Opcode, StorageClass};

use crate::typed::{Container, RESULT, Slot, TypeFit, Typed, form, kind, require};

/// A set of types, which may depend on the types in other slots.
#[derive(Clone, Copy)]
pub enum TypePattern {
    /// Anything: a literal, an absent result, or a slot that the row's function checks.
    Any,
    Number(NumberSet),
    /// The type in another slot.
    Same(Slot),
    /// The component type of the type in another slot.
    ComponentOf(Slot),
    /// A type that this opcode declares.
    Declared(Opcode),
    /// A pointer, in one of these classes if any are listed. An untyped one may point to anything.
    Pointer(&'static [StorageClass], &'static TypePattern),
    /// An array of this length, or of any for 0.
    Array(u32, &'static TypePattern),
    /// A matrix with this many columns, or any number for 0.
    Matrix(u32, &'static TypePattern),
    /// A struct of two members.
    Pair(&'static TypePattern, &'static TypePattern),
    /// The value is also a constant or a specialization constant.
    Constant(&'static TypePattern),
    Either(&'static [TypePattern]),
}

/// A set of scalar, vector and cooperative matrix types.
#[derive(Clone, Copy)]
pub struct NumberSet {
    kinds: u8,
    forms: u8,
    count: Amount,
    width: Amount,
}

#[derive(Clone, Copy)]
enum Amount {
    Any,
    OneOf(&'static [u32]),
    Like(Slot),
    Unlike(Slot),
}

const fn number(kinds: u8) -> TypePattern {
    let forms = form::SCALAR | form::VECTOR;
    TypePattern::Number(NumberSet { kinds, forms, count: Amount::Any, width: Amount::Any })
}

// Plurals are a scalar or a vector; singulars are a scalar.
pub const BOOLS: TypePattern = number(kind::BOOL);
pub const INTS: TypePattern = number(kind::INT);
pub const UINTS: TypePattern = number(kind::UNSIGNED);
pub const FLOATS: TypePattern = number(kind::FLOAT);
pub const NUMBERS: TypePattern = number(kind::INT | kind::FLOAT);
pub const PLAIN_VALUES: TypePattern = number(kind::BOOL | kind::INT | kind::FLOAT);
pub const BOOL: TypePattern = BOOLS.scalar();
pub const INT: TypePattern = INTS.scalar();
pub const UINT: TypePattern = UINTS.scalar();
pub const FLOAT: TypePattern = FLOATS.scalar();
pub const NUMBER: TypePattern = NUMBERS.scalar();
pub const I32: TypePattern = INT.bits(&[32]);
pub const U32: TypePattern = UINT.bits(&[32]);
pub const F32: TypePattern = FLOAT.bits(&[32]);
pub const ANY: TypePattern = TypePattern::Any;
pub const SAME: TypePattern = TypePattern::Same(RESULT);
pub const VOID: TypePattern = TypePattern::Declared(Opcode::TypeVoid);
pub const POINTER: TypePattern = TypePattern::Pointer(&[], &ANY);

/// Defines a method that narrows or widens a `TypePattern::Number`.
macro_rules! refinement {
    ($(#[$doc:meta])* $name:ident($($parameter:ident: $ty:ty)?), |$number:ident| $change:expr) => {
        $(#[$doc])*
        pub const fn $name(mut self $(, $parameter: $ty)?) -> Self {
            if let Self::Number($number) = &mut self {
                $change;
            }
            self
        }
    };
}

impl TypePattern {
    refinement!(scalar(), |n| n.forms = form::SCALAR);
    refinement!(vector(), |n| n.forms = form::VECTOR);
    refinement!(cooperative(), |n| n.forms = form::COOPERATIVE);
    refinement!(or_cooperative(), |n| n.forms |= form::COOPERATIVE);
    refinement!(
        /// A vector with one of these component counts.
        times(counts: &'static [u32]), |n| (n.forms, n.count) = (form::VECTOR, Amount::OneOf(counts))
    );
    refinement!(
        /// A scalar, or a vector with one of these component counts.
        up_to(counts: &'static [u32]), |n| n.count = Amount::OneOf(counts)
    );
    refinement!(count_of(slot: Slot), |n| n.count = Amount::Like(slot));
    refinement!(bits(widths: &'static [u32]), |n| n.width = Amount::OneOf(widths));
    refinement!(width_of(slot: Slot), |n| n.width = Amount::Like(slot));
    refinement!(not_width_of(slot: Slot), |n| n.width = Amount::Unlike(slot));

    /// With the component count and width of another slot.
    pub const fn shape_of(self, slot: Slot) -> Self {
        self.count_of(slot).width_of(slot)
    }

    /// Holds each slot of `it` to the pattern at its index.
    #[inline]
    pub fn expect_each(patterns: &[Self], it: &impl Typed) -> TypeFit {
        (0..it.slot_count()).zip(patterns).try_for_each(|(slot, pattern)| pattern.expect(it, slot))
    }

    /// Holds one slot to the pattern.
    #[inline]
    pub fn expect(&self, it: &impl Typed, slot: Slot) -> TypeFit {
        require(slot, self.accepts(it, slot), || self.describe(it))
    }

    /// Whether the value in a slot fits.
    #[inline]
    pub fn accepts<T: Typed>(&self, it: &T, slot: Slot) -> bool {
        match *self {
            Self::Any => true,
            Self::Same(other) => it.type_at(slot) == it.type_at(other),
            Self::Constant(inner) => it.is_constant_at(slot) && inner.accepts(it, slot),
            _ => self.matches(it, it.type_at(slot)),
        }
    }

    /// Whether a type fits.
    pub fn matches<T: Typed>(&self, it: &T, ty: T::Type) -> bool {
        match *self {
            Self::Any => true,
            Self::Number(number) => number.matches(it, ty),
            Self::Same(slot) => ty == it.type_at(slot),
            Self::ComponentOf(slot) => ty == it.numeric_at(slot).component,
            Self::Declared(opcode) => it.declared_by(ty) == opcode,
            Self::Constant(inner) => inner.matches(it, ty),
            Self::Either(patterns) => patterns.iter().any(|pattern| pattern.matches(it, ty)),
            _ => self.matches_container(it, ty),
        }
    }

    fn matches_container<T: Typed>(&self, it: &T, ty: T::Type) -> bool {
        match (*self, it.container(ty)) {
            (Self::Pointer(classes, inner), Container::Pointer(class, pointee)) => {
                (classes.is_empty() || classes.contains(&class))
                    && pointee.is_none_or(|pointee| inner.matches(it, pointee))
            }
            (Self::Array(wanted, inner), Container::Array(element, length)) => {
                (wanted == 0 || length.is_none_or(|length| length == u64::from(wanted)))
                    && inner.matches(it, element)
            }
            (Self::Matrix(wanted, inner), Container::Matrix(column, count)) => {
                (wanted == 0 || wanted == count) && inner.matches(it, column)
            }
            (Self::Pair(first, second), Container::Pair(left, right)) => {
                first.matches(it, left) && second.matches(it, right)
            }
            _ => false,
        }
    }

    /// The pattern as a noun phrase.
    #[cold]
    pub fn describe<T: Typed>(&self, it: &T) -> String {
        let several = |count| if count == 0 { String::new() } else { format!("{count} ") };
        match *self {
            Self::Any => "anything".into(),
            Self::Number(number) => number.describe(it),
            Self::Same(slot) => {
                format!("{} (as {} is)", it.show_type(it.type_at(slot)), it.slot_name(slot))
            }
            Self::ComponentOf(slot) => {
                let component = it.show_type(it.numeric_at(slot).component);
                format!("{component} (a component of {})", it.slot_name(slot))
            }
            Self::Declared(opcode) => format!("of an {opcode} type"),
            Self::Pointer(classes, inner) => {
                let place = if classes.is_empty() {
                    String::new()
                } else {
                    format!(" in {}", one_of(classes))
                };
                match inner {
                    Self::Any => format!("a pointer{place}"),
                    Self::Declared(opcode) => format!("a pointer{place} to an {opcode}"),
                    _ => format!("a pointer{place} to {}", inner.describe(it)),
                }
            }
            Self::Array(length, inner) => {
                format!("an array of {}elements, each {}", several(length), inner.describe(it))
            }
            Self::Matrix(count, inner) => {
                format!("a matrix of {}columns, each {}", several(count), inner.describe(it))
            }
            Self::Pair(first, second) => {
                format!("a struct of {} and {}", first.describe(it), second.describe(it))
            }
            Self::Constant(inner) => format!("a constant that is {}", inner.describe(it)),
            Self::Either(patterns) => one_of(patterns.iter().map(|pattern| pattern.describe(it))),
        }
    }
}

impl NumberSet {
    #[inline]
    fn matches<T: Typed>(self, it: &T, ty: T::Type) -> bool {
        let found = it.numeric(ty);
        // Most operands have the very type that they are compared with.
        let other = |slot| {
            Some(it.type_at(slot)).filter(|&other| other != ty).map(|other| it.numeric(other))
        };
        found.is(self.kinds)
            && found.form & self.forms != 0
            && match self.count {
                Amount::Any | Amount::Unlike(_) => true,
                Amount::OneOf(counts) => {
                    !found.is_vector() || counts.iter().any(|&count| found.may_count(count))
                }
                Amount::Like(slot) => other(slot)
                    .is_none_or(|other| other.form == found.form && found.may_count(other.count)),
            }
            && match self.width {
                Amount::Any => true,
                Amount::OneOf(widths) => widths.contains(&found.width),
                Amount::Like(slot) => other(slot).is_none_or(|other| other.width == found.width),
                Amount::Unlike(slot) => other(slot).is_some_and(|other| other.width != found.width),
            }
    }

    fn describe<T: Typed>(self, it: &T) -> String {
        let other = |slot| it.numeric_at(slot);
        let named = |table: &[(u8, &'static str)], bits: u8| {
            one_of(table.iter().filter(|(bit, _)| bits & bit != 0).map(|(_, name)| name))
        };
        let integer = if self.kinds & kind::SIGNED == 0 { "unsigned integer" } else { "integer" };
        let kinds = named(
            &[(kind::INT, integer), (kind::FLOAT, "float"), (kind::BOOL, "boolean")],
            self.kinds,
        );
        let forms = if let Amount::Like(slot) = self.count { other(slot).form } else { self.forms };
        let names = [
            (form::SCALAR, "scalar"),
            (form::VECTOR, "vector"),
            (form::COOPERATIVE, "cooperative matrix"),
        ];
        let count = match self.count {
            Amount::OneOf(counts) => format!(" of {} components", one_of(counts)),
            Amount::Like(slot) if forms != form::SCALAR => {
                format!(" with as many components as {}", it.slot_name(slot))
            }
            _ => String::new(),
        };
        let (width, unlike) = match self.width {
            Amount::Any => Default::default(),
            Amount::OneOf(widths) => (format!("{}-bit ", one_of(widths)), String::new()),
            Amount::Like(slot) => (format!("{}-bit ", other(slot).width), String::new()),
            Amount::Unlike(slot) => {
                (String::new(), format!(", of a width other than {}", other(slot).width))
            }
        };
        let phrase = format!("{width}{kinds} {}{count}{unlike}", named(&names, forms));
        format!("{} {phrase}", if phrase.starts_with(['i', 'u', '8']) { "an" } else { "a" })
    }
}

/// `a`, `a or b`, `a, b or c`.
pub fn one_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}
