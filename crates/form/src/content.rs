//! What a property can hold, and the short spelling that each content has in a template.

use spirelet_ir::{Attr, AttrData, Error, Ir, Parser, Printer, Result, Type, Uses, Value};

/// Marks the entries of a [`Content::Mixed`] list that an operand supplies.
pub const DYNAMIC: i64 = i64::MIN;

/// A kind of attribute that is one keyword out of a list, or a set of them, and its spelling in ops.
pub trait Enumeration: Sync {
    /// The attribute that stands for a number.
    fn attr(&self, ir: &mut Ir, value: u32) -> Attr;

    /// The number in `attr`, if it is an attribute of this kind.
    fn value(&self, ir: &Ir, attr: Attr) -> Option<u32>;

    /// Completes "needs the attribute to be".
    fn describe(&self) -> String;

    /// Whether the next token starts one.
    fn is_next(&self, p: &Parser<'_>) -> bool;

    /// Reads one.
    fn parse(&self, p: &mut Parser<'_>) -> Result<Attr>;

    /// Prints one.
    fn print(&self, p: &mut Printer<'_>, value: u32);
}

/// A short spelling that one kind of attribute has in ops.
pub struct AttrSyntax {
    /// What it spells. That is also what the generic form may hold.
    pub content: Content,
    /// The token that it starts with, where it may be left out.
    pub start: &'static str,
    /// Reads it.
    pub parse: fn(&mut Parser<'_>) -> Result<Attr>,
    /// Prints it, or gives `None` if only the generic form can.
    pub print: fn(&mut Printer<'_>, Attr) -> Option<()>,
}

/// What a property holds.
#[derive(Clone, Copy)]
pub enum Content {
    /// Its presence. A template prints nothing for it.
    Unit,
    /// An integer of this type, written without the type.
    Int(Type),
    /// A keyword.
    Keyword(&'static dyn Enumeration),
    /// A string.
    String,
    /// A string that is written `@name`.
    SymbolName,
    /// `@name` or `@outer::@name`.
    Symbol,
    /// `array<i64: 1, 2>` with this element type, written `[1, 2]`.
    Ints(Type),
    /// `array<i64: …>`, written `[1, %a]` with the operands of the named slot.
    Mixed(&'static str),
    /// Any attribute that passes the test, with a description. It is written in full.
    Other(&'static str, fn(&Ir, Attr) -> bool),
    /// Another content, with a spelling of its own.
    Spelled(&'static AttrSyntax),
}

impl Content {
    /// Any attribute.
    pub const ANYTHING: Self = Self::Other("an attribute", |_, _| true);
    /// A type.
    pub const TYPE: Self = Self::Other("a type", |ir, attr| ir.as_type(attr).is_some());
    /// `[a, b]`.
    pub const LIST: Self = Self::Other("a list", |ir, attr| ir.as_array(attr).is_some());
    /// `[1, 2]`.
    pub const INT_LIST: Self =
        Self::Other("a list of integers", |ir, it| Self::is_list(ir, it, Ir::as_int));
    /// `[{…}, {…}]`.
    pub const DICTIONARIES: Self =
        Self::Other("a list of dictionaries", |ir, it| Self::is_list(ir, it, Ir::as_dict));
    /// `dense<…> : type`.
    pub const DENSE: Self = Self::Other("a dense constant", |ir, attr| {
        matches!(ir.attr_data(attr), AttrData::Dense { .. })
    });
    /// An attribute that has a type.
    pub const TYPED: Self =
        Self::Other("a number or a dense constant", |ir, attr| ir.attr_type(attr).is_some());
    /// `affine_map<…>`.
    pub const MAP: Self = Self::Other("an affine map", |ir, attr| {
        matches!(ir.attr_data(attr), AttrData::AffineMap(_))
    });

    /// Whether `attr` is a list, and `read` takes each of its items.
    pub fn is_list<T>(ir: &Ir, attr: Attr, read: impl Fn(&Ir, Attr) -> Option<T>) -> bool {
        ir.as_array(attr).is_some_and(|items| items.iter().all(|&item| read(ir, item).is_some()))
    }

    /// Whether `attr` is such a content.
    #[inline]
    pub fn holds(self, ir: &Ir, attr: Attr) -> bool {
        match (self, ir.attr_data(attr)) {
            (Self::Int(wanted), AttrData::Int { ty, .. })
            | (Self::Ints(wanted), AttrData::DenseArray { element: ty, .. }) => wanted == *ty,
            (Self::Keyword(keywords), _) => keywords.value(ir, attr).is_some(),
            (Self::Other(_, holds), _) => holds(ir, attr),
            (Self::Spelled(syntax), _) => syntax.content.holds(ir, attr),
            (Self::Unit, AttrData::Unit)
            | (Self::String | Self::SymbolName, AttrData::String(_))
            | (Self::Symbol, AttrData::Symbol { .. })
            | (Self::Mixed(_), AttrData::DenseArray { element: Type::I64, .. }) => true,
            _ => false,
        }
    }

    pub(crate) fn describe(self, ir: &Ir) -> String {
        match self {
            Self::Unit => "a name with no value".into(),
            Self::Int(ty) => format!("an integer of type `{}`", ir.type_text(ty)),
            Self::Keyword(keywords) => keywords.describe(),
            Self::String | Self::SymbolName => "a string".into(),
            Self::Symbol => "a symbol".into(),
            Self::Ints(ty) => format!("an `array<{}>`", ir.type_text(ty)),
            Self::Mixed(_) => Self::Ints(Type::I64).describe(ir),
            Self::Other(text, _) => text.into(),
            Self::Spelled(syntax) => syntax.content.describe(ir),
        }
    }

    /// Whether the next token starts this content.
    pub(crate) fn is_next(self, p: &Parser<'_>) -> bool {
        match self {
            Self::Keyword(keywords) => keywords.is_next(p),
            Self::Int(_) => p.at_number(),
            Self::Spelled(syntax) => p.at(syntax.start),
            Self::SymbolName | Self::Symbol => p.at("@"),
            _ => p.at("\""),
        }
    }

    /// Reads the short spelling. The operands in a mixed list go to `uses`.
    pub(crate) fn parse<'a>(self, p: &mut Parser<'a>, uses: &mut Uses<'a>) -> Result<Attr> {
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
            Self::Spelled(syntax) => (syntax.parse)(p)?,
            Self::Other(wanted, holds) => {
                let (place, attr) = (p.place(), p.attr()?);
                if !holds(p.ir, attr) {
                    let found = p.ir.attr_text(attr);
                    return Err(Error::new(format!("expected {wanted}, found `{found}`")).at(place));
                }
                attr
            }
        })
    }

    /// Prints the short spelling of any content but a mixed list, which needs its op.
    pub(crate) fn print(self, p: &mut Printer<'_>, attr: Attr) -> Option<()> {
        let ir = p.ir;
        match self {
            Self::Unit => {}
            Self::Int(_) => _ = p.attr_without_type(attr),
            Self::Keyword(keywords) => keywords.print(p, keywords.value(ir, attr)?),
            Self::SymbolName => _ = p.symbol(ir.as_string(attr)?),
            Self::String | Self::Symbol | Self::Other(..) => _ = p.attr(attr),
            Self::Spelled(syntax) => (syntax.print)(p, attr)?,
            Self::Ints(_) | Self::Mixed(_) => {
                p.text("[").separated(ir.as_dense_array(attr)?, |p, &it| p.int(it)).text("]");
            }
        }
        Some(())
    }
}

/// An entry of a list such as the offsets of a `memref.subview`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mixed {
    /// A number in the text.
    Static(i64),
    /// An operand.
    Dynamic(Value),
}

/// Reads a list of numbers and operands between two brackets. The operands go to `uses`.
pub fn parse_mixed<'a>(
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

/// Prints a list of numbers and operands between two brackets.
pub fn print_mixed(p: &mut Printer<'_>, [open, close]: [&str; 2], entries: Vec<Mixed>) {
    p.text(open).separated(entries, |p, entry| match entry {
        Mixed::Static(number) => p.int(number),
        Mixed::Dynamic(value) => p.value(value),
    });
    p.text(close);
}
