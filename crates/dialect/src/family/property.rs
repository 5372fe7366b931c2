//! The attributes that belong to an op, and what each may hold.

use spirelet_grammar::OperandKind;
use spirelet_ir::{Attr, Ir, Op};

use crate::attrs::as_u32;
use crate::enums;

#[derive(Clone, Copy)]
pub(crate) struct Property {
    pub name: &'static str,
    pub content: Content,
    pub is_required: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Content {
    Enum(OperandKind),
    /// What a message calls it, and the test for it.
    Other(&'static str, fn(&Ir, Attr) -> bool),
}

pub(crate) const ANYTHING: Content = Content::Other("an attribute", |_, _| true);
pub(crate) const TEXT: Content = Content::Other("a string", |ir, it| ir.as_string(it).is_some());
pub(crate) const TYPE: Content = Content::Other("a type", |ir, it| ir.as_type(it).is_some());
pub(crate) const NUMBER: Content = Content::Other("an `i32`", |ir, it| as_u32(ir, it).is_some());
pub(crate) const SYMBOL: Content = Content::Other("a symbol", |ir, it| ir.as_symbol(it).is_some());
pub(crate) const NUMBERS: Content =
    Content::Other("a list such as `[0 : i32]`", |ir, it| is_list(ir, it, |it| as_u32(ir, it)));
pub(crate) const SYMBOLS: Content =
    Content::Other("a list of symbols", |ir, it| is_list(ir, it, |it| ir.as_symbol(it)));
const DICTS: Content =
    Content::Other("a list of dictionaries", |ir, it| is_list(ir, it, |it| ir.as_dict(it)));
const POWER_OF_TWO: Content = Content::Other("an `i32` that is a power of two", |ir, it| {
    as_u32(ir, it).is_some_and(u32::is_power_of_two)
});

pub(crate) const SYM_NAME: Property = required("sym_name", TEXT);
pub(crate) const ARG_ATTRS: Property = required("arg_attrs", DICTS).optional();
pub(crate) const RES_ATTRS: Property = required("res_attrs", DICTS).optional();
pub(crate) const ALIGNMENT: Property = required("alignment", POWER_OF_TWO).optional();
pub(crate) const EXECUTION_SCOPE: Property = enumerated("execution_scope", OperandKind::Scope);

fn is_list<T>(ir: &Ir, attr: Attr, read: impl Fn(Attr) -> Option<T>) -> bool {
    ir.as_array(attr).is_some_and(|items| items.iter().all(|&item| read(item).is_some()))
}

pub(crate) const fn required(name: &'static str, content: Content) -> Property {
    Property { name, content, is_required: true }
}

pub(crate) const fn enumerated(name: &'static str, kind: OperandKind) -> Property {
    required(name, Content::Enum(kind))
}

impl Property {
    pub const fn optional(self) -> Self {
        Self { is_required: false, ..self }
    }

    /// The same content under another name.
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    #[inline]
    pub fn accepts(&self, ir: &Ir, attr: Attr) -> bool {
        match self.content {
            Content::Enum(kind) => ir.as_spirv_enum(attr, kind).is_some(),
            Content::Other(_, holds) => holds(ir, attr),
        }
    }

    /// What it holds, for a message.
    pub fn wanted(&self) -> String {
        match self.content {
            Content::Enum(kind) => format!("a `#spirv.{}<…>`", enums::mnemonic(kind)),
            Content::Other(wanted, _) => wanted.to_owned(),
        }
    }

    /// The op's attribute, if it has one of the right content.
    #[inline]
    pub fn get(&self, ir: &Ir, op: Op) -> Option<Attr> {
        ir.attr(op, self.name).filter(|&attr| self.accepts(ir, attr))
    }

    /// The number of the op's enumerant or mask.
    #[inline]
    pub fn word(&self, ir: &Ir, op: Op) -> Option<u32> {
        let Content::Enum(kind) = self.content else { return None };
        ir.as_spirv_enum(ir.attr(op, self.name)?, kind)
    }
}
