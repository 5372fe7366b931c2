//! The attributes that a form declares, with their defaults.

use spirelet_ir::{Attr, Ir, Op, OpState, Parser, Result, Uses};

use crate::{Content, DYNAMIC, Mixed, OpFormat};

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Required,
    Optional,
    /// Stored with this number when the text leaves it out, and then not printed.
    Default(u32),
}

/// An attribute that belongs to an op's definition.
#[derive(Clone, Copy)]
pub struct Property {
    /// The attribute's name.
    pub name: &'static str,
    /// What it holds.
    pub content: Content,
    presence: Presence,
}

impl Property {
    /// One that every op has.
    pub const fn required(name: &'static str, content: Content) -> Self {
        Self { name, content, presence: Presence::Required }
    }

    /// One that an op may lack.
    pub const fn optional(name: &'static str, content: Content) -> Self {
        Self { name, content, presence: Presence::Optional }
    }

    /// One that is either there or not.
    pub const fn flag(name: &'static str) -> Self {
        Self::optional(name, Content::Unit)
    }

    /// An integer or a keyword that has the number `default` unless the text gives another.
    pub const fn with_default(name: &'static str, content: Content, default: u32) -> Self {
        Self { name, content, presence: Presence::Default(default) }
    }

    /// The op's attribute, if it has one of the right content.
    #[inline]
    pub fn get(&self, ir: &Ir, op: Op) -> Option<Attr> {
        ir.attr(op, self.name).filter(|&attr| self.content.holds(ir, attr))
    }

    /// The number of the op's keyword or integer.
    #[inline]
    pub fn number(&self, ir: &Ir, op: Op) -> Option<u32> {
        let attr = ir.attr(op, self.name)?;
        match self.content {
            Content::Keyword(keywords) => keywords.value(ir, attr),
            _ => ir.as_int(attr)?.try_into().ok(),
        }
    }

    /// Reads its short spelling into `state`.
    pub fn parse(&self, p: &mut Parser<'_>, state: &mut OpState) -> Result<Attr> {
        self.content.parse(p, &mut Uses::new()).inspect(|&attr| state.set_attr(self.name, attr))
    }

    #[inline]
    pub(crate) fn add_default(&self, ir: &mut Ir, state: &mut OpState) {
        let Presence::Default(number) = self.presence else { return };
        match self.content {
            _ if state.get_attr(ir, self.name).is_some() => {}
            Content::Keyword(keywords) => state.set_attr(self.name, keywords.attr(ir, number)),
            Content::Int(ty) => state.set_attr(self.name, ir.int_attr(ty, number)),
            _ => {}
        }
    }

    /// Whether the op has the property with a value that the custom form must show.
    pub(crate) fn is_set(&self, ir: &Ir, op: Op) -> bool {
        ir.attr(op, self.name).is_some_and(|attr| match self.presence {
            Presence::Default(number) => self.number(ir, op) != Some(number),
            Presence::Optional => attr != Attr::FALSE || !self.content.holds(ir, attr),
            Presence::Required => true,
        })
    }

    #[inline]
    pub(crate) fn check(&self, ir: &Ir, op: Op, format: &OpFormat) -> Result<()> {
        let (name, wanted) = (self.name, || self.content.describe(ir));
        let fault = match (ir.attr(op, name), self.content) {
            (None, _) if self.presence == Presence::Required => {
                format!("needs the attribute `{name}`: {}", wanted())
            }
            (Some(attr), _) if !self.content.holds(ir, attr) => {
                format!("needs `{name}` to be {}, but it is `{}`", wanted(), ir.attr_text(attr))
            }
            (Some(attr), Content::Mixed(slot)) => {
                let entries = ir.as_dense_array(attr).unwrap_or_default();
                let gaps = entries.iter().filter(|&&entry| entry == DYNAMIC).count();
                match format.operands(ir, op, slot).len() {
                    given if given == gaps => return Ok(()),
                    given => format!("leaves {gaps} of `{name}` to operands, but has {given}"),
                }
            }
            _ => return Ok(()),
        };
        Err(ir.error(op, fault))
    }
}

impl OpFormat {
    /// The entries of the list of numbers and operands that the property `name` holds.
    pub fn mixed(&self, ir: &Ir, op: Op, name: &str) -> Vec<Mixed> {
        let content = self.form.properties.iter().find(|it| it.name == name).map(|it| it.content);
        let Some(Content::Mixed(slot)) = content else { return Vec::new() };
        let mut dynamic = self.operands(ir, op, slot).iter().copied();
        let entries = ir.attr(op, name).and_then(|attr| ir.as_dense_array(attr));
        let entry = |&number: &i64| match number {
            DYNAMIC => dynamic.next().map(Mixed::Dynamic),
            _ => Some(Mixed::Static(number)),
        };
        entries.unwrap_or_default().iter().filter_map(entry).collect()
    }
}
