//! Attributes that are one keyword out of a list, or a set of them.

use spirelet_form::Enumeration;
use spirelet_ir::{Attr, AttrData, DialectId, Error, Ir, Op, Parser, Printer, Result, Type};

/// How a keyword is stored and written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    /// Stored as an integer of this type, and written as a bare word.
    Number(Type),
    /// `x` in an op, and `#gpu<dim x>` alone.
    Bare,
    /// `<add>` in an op, and `#vector.kind<add>` alone.
    Angled,
    /// Like `Angled`, with any number of words and this text between them.
    Mask(&'static str),
}

/// The keywords of one kind of attribute.
pub(crate) struct Keywords {
    pub dialect: DialectId,
    pub name: &'static str,
    pub style: Style,
    pub cases: &'static [(&'static str, u32)],
}

/// Defines an enum for keywords, which ops hold in a property with one of the given names.
macro_rules! keyword_enum {
    (
        $(#[$doc:meta])* $name:ident in [$($property:literal),*]
        { $($variant:ident $word:literal = $number:literal,)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`.")] $variant = $number,)*
        }

        impl $name {
            pub(crate) const CASES: &[(&str, u32)] = &[$(($word, $number),)*];

            /// The keyword as it is written.
            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            pub(crate) fn from_number(number: u32) -> Option<Self> {
                match number { $($number => Some(Self::$variant),)* _ => None }
            }
        }
        keyword_enum!(@of $name $($property)*);
    };
    (@of $name:ident) => {};
    (@of $name:ident $($property:literal)+) => {
        impl $name {
            /// The keyword that an op holds.
            pub fn of(ir: &spirelet_ir::Ir, op: spirelet_ir::Op) -> Option<Self> {
                let attr = [$($property),*].into_iter().find_map(|name| ir.attr(op, name))?;
                Self::from_number($crate::keywords::number(ir, attr)?)
            }
        }
    };
}

keyword_enum! {
    /// How `vector.reduction` and the reductions of the `gpu` dialect combine two values.
    Reduction in ["kind", "op"] {
        Add "add" = 0,
        Mul "mul" = 1,
        MinUI "minui" = 2,
        MinSI "minsi" = 3,
        MinNumF "minnumf" = 4,
        MaxUI "maxui" = 5,
        MaxSI "maxsi" = 6,
        MaxNumF "maxnumf" = 7,
        And "and" = 8,
        Or "or" = 9,
        Xor "xor" = 10,
        MinimumF "minimumf" = 11,
        MaximumF "maximumf" = 12,
    }
}

impl Reduction {
    /// Checks that the op's reduction applies to the elements of `ty`.
    pub(crate) fn check(ir: &Ir, op: Op, ty: Type) -> Result<()> {
        let Some(kind) = Self::of(ir, op) else { return Ok(()) };
        let element = ir.element_type(ty);
        let is_float = ir.as_float_type(element).is_some();
        let applies = match kind {
            Self::Add | Self::Mul => true,
            Self::MinNumF | Self::MaxNumF | Self::MinimumF | Self::MaximumF => is_float,
            _ => !is_float,
        };
        require!(
            applies,
            ir,
            op,
            "cannot reduce `{}` with `{}`",
            ir.type_text(element),
            kind.word()
        );
        Ok(())
    }
}

/// The number behind a keyword attribute of any style.
pub(crate) fn number(ir: &Ir, attr: Attr) -> Option<u32> {
    match *ir.attr_data(attr) {
        AttrData::Enum { value, .. } => Some(value),
        AttrData::Int { value, .. } => value.try_into().ok(),
        _ => None,
    }
}

impl Keywords {
    fn word(&self, p: &mut Parser<'_>) -> Result<u32> {
        let is_quoted = p.eat("\"");
        let Some(&(_, value)) = self.cases.iter().find(|case| p.eat_keyword(case.0)) else {
            return Err(p.expected(&self.describe()));
        };
        if is_quoted {
            p.expect("\"")?;
        }
        Ok(value)
    }
}

impl Enumeration for Keywords {
    fn attr(&self, ir: &mut Ir, value: u32) -> Attr {
        match self.style {
            Style::Number(ty) => ir.int_attr(ty, value),
            _ => ir.intern_attr(AttrData::Enum { dialect: self.dialect, name: self.name, value }),
        }
    }

    fn value(&self, ir: &Ir, attr: Attr) -> Option<u32> {
        match *ir.attr_data(attr) {
            AttrData::Enum { dialect, name, value } => {
                (dialect == self.dialect && name == self.name).then_some(value)
            }
            AttrData::Int { ty, value } if self.style == Style::Number(ty) => {
                self.cases.iter().map(|case| case.1).find(|&case| i128::from(case) == value)
            }
            _ => None,
        }
    }

    fn describe(&self) -> String {
        let words: Vec<_> = self.cases.iter().map(|case| case.0).collect();
        format!("one of `{}`", words.join("`, `"))
    }

    fn is_next(&self, p: &Parser<'_>) -> bool {
        self.cases.iter().any(|case| p.at_keyword(case.0))
    }

    fn parse(&self, p: &mut Parser<'_>) -> Result<Attr> {
        let value = match self.style {
            _ if p.at("#") => return p.attr(),
            Style::Number(_) | Style::Bare => self.word(p)?,
            Style::Angled => p.between("<", ">", |p| self.word(p))?,
            Style::Mask(_) => p.list("<", ">", |p| self.word(p))?.iter().fold(0, |a, b| a | b),
        };
        Ok(self.attr(p.ir, value))
    }

    fn print(&self, p: &mut Printer<'_>, value: u32) {
        let word = self.cases.iter().find(|case| case.1 == value).map(|case| case.0);
        match (self.style, word) {
            (Style::Number(_) | Style::Bare, word) => p.text(word.unwrap_or_default()),
            (Style::Mask(separator), None) => {
                let bits = self.cases.iter().filter(|case| case.1.is_power_of_two());
                let words: Vec<_> = bits.filter(|bit| bit.1 & value != 0).map(|it| it.0).collect();
                p.text("<").text(&words.join(separator)).text(">")
            }
            (_, word) => p.text("<").text(word.unwrap_or_default()).text(">"),
        };
    }
}

/// Reads what follows `#dialect.name`, for a dialect whose attributes are all in `known`.
pub(crate) fn parse_attr(p: &mut Parser<'_>, name: &str, known: &[&Keywords]) -> Result<Attr> {
    match known.iter().find(|keywords| keywords.name == name) {
        Some(keywords) if !p.at("#") => keywords.parse(p),
        Some(keywords) => Err(p.expected(&keywords.describe())),
        None => Err(Error::new(format!("this dialect has no attribute `{name}`"))
            .suggest(name, known.iter().map(|keywords| keywords.name))),
    }
}

/// Prints one of the attributes in `known`, from its `#`.
pub(crate) fn print_attr(p: &mut Printer<'_>, attr: Attr, known: &[&Keywords]) {
    for keywords in known {
        let Some(value) = keywords.value(p.ir, attr) else { continue };
        let prefix = p.ir.dialect(keywords.dialect).map_or("", |dialect| dialect.name);
        let [open, middle, close] =
            if keywords.style == Style::Bare { ["<", " ", ">"] } else { [".", "", ""] };
        keywords.print(p.text("#").text(prefix).text(open).text(keywords.name).text(middle), value);
        p.text(close);
    }
}
