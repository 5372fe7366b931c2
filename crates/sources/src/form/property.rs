//! The attributes that an op's form declares: their kinds, defaults and short spellings.

use spirelet_ir::{Attr, AttrData, Ir, Op, Parser, Printer, Result, Type, Uses, Value};

use crate::keywords::{self, Keywords};

/// Marks the entries of a [`Kind::Mixed`] list that an operand supplies.
const DYNAMIC: i64 = i64::MIN;

/// What a property holds.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// Its presence. A template prints nothing for it.
    Unit,
    /// An integer of this type, written without the type.
    Int(Type),
    Keyword(&'static Keywords),
    String,
    /// A string that is written `@name`.
    SymbolName,
    Symbol,
    /// `array<i64: 1, 2>` with this element type, written `[1, 2]`.
    Ints(Type),
    /// `array<i64: …>`, written `[1, %a]` with the operands of the named slot.
    Mixed(&'static str),
    /// Any attribute that passes the test, with a description. It is written in full.
    Other(&'static str, fn(&Ir, Attr) -> bool),
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Required,
    Optional,
    /// Stored with this number when the text leaves it out, and then not printed.
    Default(u32),
}

/// An attribute that belongs to an op's definition.
#[derive(Clone, Copy)]
pub(crate) struct Property {
    pub name: &'static str,
    pub kind: Kind,
    presence: Presence,
}

/// An entry of a list such as the offsets of a `memref.subview`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mixed {
    /// A number in the text.
    Static(i64),
    /// An operand.
    Dynamic(Value),
}

/// The entries of the list of numbers and operands that the property `name` holds.
pub fn mixed(ir: &Ir, op: Op, name: &str) -> Vec<Mixed> {
    let kind = crate::table::form(ir.kind(op)).property(name).map(|property| property.kind);
    let Some(Kind::Mixed(slot)) = kind else { return Vec::new() };
    let mut dynamic = super::operands(ir, op, slot).iter().copied();
    let entries = ir.attr(op, name).and_then(|attr| ir.as_dense_array(attr)).unwrap_or_default();
    let entry = |&number: &i64| match number {
        DYNAMIC => dynamic.next().map(Mixed::Dynamic),
        _ => Some(Mixed::Static(number)),
    };
    entries.iter().filter_map(entry).collect()
}

/// Reads a list of numbers and operands between two brackets. The operands go to `uses`.
pub(crate) fn parse_mixed<'a>(
    p: &mut Parser<'a>,
    [open, close]: [&str; 2],
    uses: &mut Uses<'a>,
) -> Result<Attr> {
    let entries = p.list(open, close, |p| match p.peek() {
        b'%' => p.operand().map(|operand| uses.push(operand)).map(|()| DYNAMIC),
        _ => p.integer(),
    })?;
    Ok(p.ir.dense_array_attr(Type::I64, entries))
}

pub(crate) fn print_mixed(p: &mut Printer<'_>, [open, close]: [&str; 2], entries: Vec<Mixed>) {
    p.text(open).separated(entries, |p, entry| match entry {
        Mixed::Static(number) => p.int(number),
        Mixed::Dynamic(value) => p.value(value),
    });
    p.text(close);
}

impl Kind {
    pub const TYPED: Self =
        Self::Other("a number or a dense constant", |ir, attr| ir.attr_type(attr).is_some());
    pub const MAP: Self = Self::Other("an affine map", |ir, attr| {
        matches!(ir.attr_data(attr), AttrData::AffineMap(_))
    });
    pub const LIST: Self = Self::Other("a list", |ir, attr| ir.as_array(attr).is_some());
    pub const INT_LIST: Self = Self::Other("a list of integers", |ir, attr| {
        ir.as_array(attr).is_some_and(|items| items.iter().all(|&it| ir.as_int(it).is_some()))
    });
    pub const DICTIONARIES: Self = Self::Other("a list of dictionaries", |ir, attr| {
        ir.as_array(attr).is_some_and(|items| items.iter().all(|&it| ir.as_dict(it).is_some()))
    });

    pub fn holds(self, ir: &Ir, attr: Attr) -> bool {
        match (self, ir.attr_data(attr)) {
            (Self::Int(wanted), AttrData::Int { ty, .. })
            | (Self::Ints(wanted), AttrData::DenseArray { element: ty, .. }) => wanted == *ty,
            (Self::Keyword(keywords), _) => keywords.value(ir, attr).is_some(),
            (Self::Other(_, holds), _) => holds(ir, attr),
            (Self::Unit, AttrData::Unit)
            | (Self::String | Self::SymbolName, AttrData::String(_))
            | (Self::Symbol, AttrData::Symbol { .. })
            | (Self::Mixed(_), AttrData::DenseArray { element: Type::I64, .. }) => true,
            _ => false,
        }
    }

    fn describe(self, ir: &Ir) -> String {
        match self {
            Self::Unit => "a name with no value".into(),
            Self::Int(ty) => format!("an integer of type `{}`", ir.type_text(ty)),
            Self::Keyword(keywords) => keywords.describe(),
            Self::String | Self::SymbolName => "a string".into(),
            Self::Symbol => "a symbol".into(),
            Self::Ints(ty) => format!("an `array<{}>`", ir.type_text(ty)),
            Self::Mixed(_) => Self::Ints(Type::I64).describe(ir),
            Self::Other(text, _) => text.into(),
        }
    }

    /// Whether the next token starts this kind of property.
    pub(super) fn is_next(self, p: &Parser<'_>) -> bool {
        match self {
            Self::Keyword(keywords) => keywords.is_next(p),
            _ => p.at("\""),
        }
    }

    /// Reads the short spelling. The operands in a mixed list go to `uses`.
    pub(super) fn parse<'a>(self, p: &mut Parser<'a>, uses: &mut Uses<'a>) -> Result<Attr> {
        Ok(match self {
            Self::Unit => Attr::UNIT,
            Self::Int(ty) => p.attr_of_type(ty)?,
            Self::Keyword(keywords) => keywords.parse(p)?,
            Self::String => p.string().map(|text| p.ir.string_attr(text))?,
            Self::SymbolName => p.symbol_name().map(|it| p.ir.intern_attr(AttrData::String(it)))?,
            Self::Symbol => p.symbol()?,
            Self::Ints(ty) => {
                p.list("[", "]", Parser::integer).map(|list| p.ir.dense_array_attr(ty, list))?
            }
            Self::Mixed(_) => parse_mixed(p, ["[", "]"], uses)?,
            Self::Other(..) => p.attr()?,
        })
    }
}

impl Property {
    pub const fn required(name: &'static str, kind: Kind) -> Self {
        Self { name, kind, presence: Presence::Required }
    }

    pub const fn optional(name: &'static str, kind: Kind) -> Self {
        Self { name, kind, presence: Presence::Optional }
    }

    pub const fn flag(name: &'static str) -> Self {
        Self::optional(name, Kind::Unit)
    }

    /// An integer or a keyword that has the number `default` unless the text gives another.
    pub const fn with_default(name: &'static str, kind: Kind, default: u32) -> Self {
        Self { name, kind, presence: Presence::Default(default) }
    }

    pub(super) fn default(&self, ir: &mut Ir) -> Option<Attr> {
        match (self.presence, self.kind) {
            (Presence::Default(number), Kind::Keyword(keywords)) => Some(keywords.attr(ir, number)),
            (Presence::Default(number), Kind::Int(ty)) => Some(ir.int_attr(ty, number)),
            _ => None,
        }
    }

    /// Whether the op has the property with a value that the custom form must show.
    pub(super) fn is_set(&self, ir: &Ir, op: Op) -> bool {
        ir.attr(op, self.name).is_some_and(|attr| match self.presence {
            Presence::Default(number) => keywords::number(ir, attr) != Some(number),
            Presence::Optional => attr != Attr::FALSE,
            Presence::Required => true,
        })
    }

    pub(super) fn check(&self, ir: &Ir, op: Op) -> Result<()> {
        let (name, wanted) = (self.name, || self.kind.describe(ir));
        let Some(attr) = ir.attr(op, name) else {
            let is_required = self.presence == Presence::Required;
            require!(!is_required, ir, op, "needs the attribute `{name}`: {}", wanted());
            return Ok(());
        };
        let (holds, found) = (self.kind.holds(ir, attr), || ir.attr_text(attr));
        require!(holds, ir, op, "needs `{name}` to be {}, but it is `{}`", wanted(), found());
        if let Kind::Mixed(slot) = self.kind {
            let entries = ir.as_dense_array(attr).unwrap_or_default();
            let gaps = entries.iter().filter(|&&entry| entry == DYNAMIC).count();
            let given = super::operands(ir, op, slot).len();
            require!(
                gaps == given,
                ir,
                op,
                "leaves {gaps} of `{name}` to operands, but has {given}"
            );
        }
        Ok(())
    }

    /// Prints the short spelling.
    pub(super) fn print(&self, p: &mut Printer<'_>, op: Op) -> Option<()> {
        let (ir, attr) = (p.ir, p.ir.attr(op, self.name)?);
        match self.kind {
            Kind::Unit => {}
            Kind::Int(_) => _ = p.attr_without_type(attr),
            Kind::Keyword(keywords) => keywords.print(p, keywords.value(ir, attr)?),
            Kind::SymbolName => _ = p.symbol(ir.as_string(attr)?),
            Kind::String | Kind::Symbol | Kind::Other(..) => _ = p.attr(attr),
            Kind::Ints(_) => {
                p.text("[").separated(ir.as_dense_array(attr)?, |p, &it| p.int(it)).text("]");
            }
            Kind::Mixed(_) => print_mixed(p, ["[", "]"], mixed(ir, op, self.name)),
        }
        Some(())
    }
}
