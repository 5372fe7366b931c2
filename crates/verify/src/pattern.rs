//! The vocabulary of the rule tables: what type an operand may have, and how to say so.

use spirelet_grammar::{Opcode, StorageClass};
use spirelet_words::{Id, Type};

use crate::describe::one_of;
use crate::numeric::{form, kind};
use crate::site::{RESULT, Site, Slot};

/// A set of types, which may depend on the types in other slots.
#[derive(Clone, Copy)]
pub(crate) enum Pattern {
    /// Anything: a literal, an absent result, or a slot that the row's function checks.
    Any,
    Number(Number),
    /// The type in another slot.
    Same(Slot),
    /// The component type of the type in another slot.
    ComponentOf(Slot),
    /// A type that this opcode declares.
    Declared(Opcode),
    /// A pointer, in one of these classes if any are listed. An untyped one may point to anything.
    Pointer(&'static [StorageClass], &'static Pattern),
    /// An array of this length, or of any for 0.
    Array(u32, &'static Pattern),
    /// A matrix with this many columns, or any number for 0.
    Matrix(u32, &'static Pattern),
    Struct(&'static [Pattern]),
    /// The value is also a constant or a specialization constant.
    Constant(&'static Pattern),
    Either(&'static [Pattern]),
}

/// A set of scalar, vector and cooperative matrix types.
#[derive(Clone, Copy)]
pub(crate) struct Number {
    kinds: u8,
    forms: u8,
    count: Measure,
    width: Measure,
}

#[derive(Clone, Copy)]
enum Measure {
    Any,
    OneOf(&'static [u32]),
    Like(Slot),
    Unlike(Slot),
}

const fn number(kinds: u8) -> Pattern {
    let forms = form::SCALAR | form::VECTOR;
    Pattern::Number(Number { kinds, forms, count: Measure::Any, width: Measure::Any })
}

// Plurals are a scalar or a vector; singulars are a scalar.
pub(crate) const BOOLS: Pattern = number(kind::BOOL);
pub(crate) const INTS: Pattern = number(kind::INT);
pub(crate) const UINTS: Pattern = number(kind::UNSIGNED);
pub(crate) const FLOATS: Pattern = number(kind::FLOAT);
pub(crate) const NUMBERS: Pattern = number(kind::INT | kind::FLOAT);
pub(crate) const PLAIN_VALUES: Pattern = number(kind::BOOL | kind::INT | kind::FLOAT);
pub(crate) const BOOL: Pattern = BOOLS.scalar();
pub(crate) const INT: Pattern = INTS.scalar();
pub(crate) const UINT: Pattern = UINTS.scalar();
pub(crate) const FLOAT: Pattern = FLOATS.scalar();
pub(crate) const NUMBER: Pattern = NUMBERS.scalar();
pub(crate) const I32: Pattern = INT.bits(&[32]);
pub(crate) const U32: Pattern = UINT.bits(&[32]);
pub(crate) const F32: Pattern = FLOAT.bits(&[32]);
pub(crate) const ANY: Pattern = Pattern::Any;
pub(crate) const SAME: Pattern = Pattern::Same(RESULT);
pub(crate) const VOID: Pattern = Pattern::Declared(Opcode::TypeVoid);
pub(crate) const POINTER: Pattern = Pattern::Pointer(&[], &ANY);

/// Defines a method that narrows or widens a `Pattern::Number`.
macro_rules! refinement {
    ($(#[$doc:meta])* $name:ident($($parameter:ident: $ty:ty)?), |$number:ident| $change:expr) => {
        $(#[$doc])*
        pub(crate) const fn $name(mut self $(, $parameter: $ty)?) -> Self {
            if let Self::Number($number) = &mut self {
                $change;
            }
            self
        }
    };
}

impl Pattern {
    refinement!(scalar(), |n| n.forms = form::SCALAR);
    refinement!(vector(), |n| n.forms = form::VECTOR);
    refinement!(cooperative(), |n| n.forms = form::COOPERATIVE);
    refinement!(or_cooperative(), |n| n.forms |= form::COOPERATIVE);
    refinement!(
        /// A vector with one of these component counts.
        times(counts: &'static [u32]), |n| (n.forms, n.count) = (form::VECTOR, Measure::OneOf(counts))
    );
    refinement!(
        /// A scalar, or a vector with one of these component counts.
        up_to(counts: &'static [u32]), |n| n.count = Measure::OneOf(counts)
    );
    refinement!(count_of(slot: Slot), |n| n.count = Measure::Like(slot));
    refinement!(bits(widths: &'static [u32]), |n| n.width = Measure::OneOf(widths));
    refinement!(width_of(slot: Slot), |n| n.width = Measure::Like(slot));
    refinement!(not_width_of(slot: Slot), |n| n.width = Measure::Unlike(slot));

    /// With the component count and width of another slot.
    pub(crate) const fn shape_of(self, slot: Slot) -> Self {
        self.count_of(slot).width_of(slot)
    }

    /// Whether the value in a slot fits.
    #[inline]
    pub(crate) fn accepts(&self, site: &Site<'_>, slot: Slot) -> bool {
        match *self {
            Self::Any => true,
            Self::Same(other) => site.type_at(slot) == site.type_at(other),
            Self::Constant(inner) => site.is_constant(site.at(slot)) && inner.accepts(site, slot),
            _ => self.matches(site, site.type_at(slot)),
        }
    }

    /// Whether a type fits.
    pub(crate) fn matches(&self, site: &Site<'_>, ty: Id) -> bool {
        match *self {
            Self::Any => true,
            Self::Number(number) => number.matches(site, ty),
            Self::Same(slot) => ty == site.type_at(slot),
            Self::ComponentOf(slot) => ty == site.numeric(site.type_at(slot)).component,
            Self::Declared(opcode) => site.opcode_of(ty) == opcode,
            Self::Constant(inner) => inner.matches(site, ty),
            Self::Either(patterns) => patterns.iter().any(|pattern| pattern.matches(site, ty)),
            _ => self.matches_container(site, ty),
        }
    }

    fn matches_container(&self, site: &Site<'_>, ty: Id) -> bool {
        match (*self, site.ty(ty)) {
            (Self::Pointer(classes, inner), Type::Pointer { class, pointee }) => {
                (classes.is_empty() || classes.contains(&class))
                    && pointee.is_none_or(|pointee| inner.matches(site, pointee))
            }
            (Self::Array(wanted, inner), Type::Array { element, length }) => {
                (wanted == 0
                    || site.int_constant(length).is_none_or(|length| length == u64::from(wanted)))
                    && inner.matches(site, element)
            }
            (Self::Matrix(wanted, inner), Type::Matrix { column, count }) => {
                (wanted == 0 || wanted == count) && inner.matches(site, column)
            }
            (Self::Struct(patterns), Type::Struct { members }) => {
                patterns.len() == members.len()
                    && patterns
                        .iter()
                        .zip(members)
                        .all(|(pattern, &member)| pattern.matches(site, member))
            }
            _ => false,
        }
    }

    /// The pattern as a noun phrase.
    #[cold]
    pub(crate) fn describe(&self, site: &Site<'_>) -> String {
        let several = |count| if count == 0 { String::new() } else { format!("{count} ") };
        match *self {
            Self::Any => "anything".into(),
            Self::Number(number) => number.describe(site),
            Self::Same(slot) => {
                format!("{} (as {} is)", site.show_type(site.type_at(slot)), site.slot_name(slot))
            }
            Self::ComponentOf(slot) => {
                let component = site.show_type(site.numeric(site.type_at(slot)).component);
                format!("{component} (a component of {})", site.slot_name(slot))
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
                    _ => format!("a pointer{place} to {}", inner.describe(site)),
                }
            }
            Self::Array(length, inner) => {
                format!("an array of {}elements, each {}", several(length), inner.describe(site))
            }
            Self::Matrix(count, inner) => {
                format!("a matrix of {}columns, each {}", several(count), inner.describe(site))
            }
            Self::Struct(members) => {
                let members: Vec<_> = members.iter().map(|member| member.describe(site)).collect();
                format!("a struct of {}", members.join(" and "))
            }
            Self::Constant(inner) => format!("a constant that is {}", inner.describe(site)),
            Self::Either(patterns) => one_of(patterns.iter().map(|pattern| pattern.describe(site))),
        }
    }
}

impl Number {
    #[inline]
    fn matches(self, site: &Site<'_>, ty: Id) -> bool {
        let found = site.numeric(ty);
        // Most operands have the very type that they are compared with.
        let other = |slot| {
            Some(site.type_at(slot)).filter(|&other| other != ty).map(|other| site.numeric(other))
        };
        found.is(self.kinds)
            && found.form & self.forms != 0
            && match self.count {
                Measure::Any | Measure::Unlike(_) => true,
                Measure::OneOf(counts) => {
                    !found.is_vector() || counts.iter().any(|&count| found.may_count(count))
                }
                Measure::Like(slot) => other(slot)
                    .is_none_or(|other| other.form == found.form && found.may_count(other.count)),
            }
            && match self.width {
                Measure::Any => true,
                Measure::OneOf(widths) => widths.contains(&found.width),
                Measure::Like(slot) => other(slot).is_none_or(|other| other.width == found.width),
                Measure::Unlike(slot) => {
                    other(slot).is_some_and(|other| other.width != found.width)
                }
            }
    }

    fn describe(self, site: &Site<'_>) -> String {
        let other = |slot| site.numeric(site.type_at(slot));
        let named = |table: &[(u8, &'static str)], bits: u8| {
            one_of(table.iter().filter(|(bit, _)| bits & bit != 0).map(|(_, name)| name))
        };
        let integer = if self.kinds & kind::SIGNED == 0 { "unsigned integer" } else { "integer" };
        let kinds = named(
            &[(kind::INT, integer), (kind::FLOAT, "float"), (kind::BOOL, "boolean")],
            self.kinds,
        );
        let forms =
            if let Measure::Like(slot) = self.count { other(slot).form } else { self.forms };
        let names = [
            (form::SCALAR, "scalar"),
            (form::VECTOR, "vector"),
            (form::COOPERATIVE, "cooperative matrix"),
        ];
        let count = match self.count {
            Measure::OneOf(counts) => format!(" of {} components", one_of(counts)),
            Measure::Like(slot) if forms != form::SCALAR => {
                format!(" with as many components as {}", site.slot_name(slot))
            }
            _ => String::new(),
        };
        let (width, unlike) = match self.width {
            Measure::Any => Default::default(),
            Measure::OneOf(widths) => (format!("{}-bit ", one_of(widths)), String::new()),
            Measure::Like(slot) => (format!("{}-bit ", other(slot).width), String::new()),
            Measure::Unlike(slot) => {
                (String::new(), format!(", of a width other than {}", other(slot).width))
            }
        };
        let phrase = format!("{width}{kinds} {}{count}{unlike}", named(&names, forms));
        format!("{} {phrase}", if phrase.starts_with(['i', 'u', '8']) { "an" } else { "a" })
    }
}
