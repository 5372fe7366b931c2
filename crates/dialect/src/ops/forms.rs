//! The forms and properties that families of several topics share.

use spirelet_form::Notation::Template;
use spirelet_form::SlotType::Same;
use spirelet_form::{ANY, Content, Form, Property, ValueSlot, one};
use spirelet_grammar::OperandKind;
use spirelet_ir::Ir;

use crate::attrs::as_u32;
use crate::enums::Angled;

/// A slot whose type the custom form shares with another. The op's type rule says what is valid.
pub(super) const fn like(name: &'static str, other: &'static str) -> ValueSlot {
    one(name, Same(other)).usually()
}

/// One result, whose type is written.
pub(super) const RESULT: &[ValueSlot] = &[one("result", ANY)];

pub(super) const UNARY: Form = Form {
    operands: &[one("operand", ANY)],
    results: &[like("result", "operand")],
    text: Template(" $operand# : &operand"),
    ..Form::EMPTY
};

pub(super) const UNARY_DICT_LAST: Form = Form { text: Template(" $operand : &operand#"), ..UNARY };

pub(super) const UNARY_ARROW: Form =
    Form { results: RESULT, text: Template(" $operand# : &operand -> &result"), ..UNARY };

pub(super) const BINARY: Form = Form {
    operands: &[one("lhs", ANY), like("rhs", "lhs")],
    results: &[like("result", "lhs")],
    text: Template(" $lhs, $rhs# : &lhs"),
    ..Form::EMPTY
};

pub(super) const BINARY_TYPED: Form = Form {
    operands: &[one("lhs", ANY), one("rhs", ANY)],
    text: Template(" $lhs, $rhs# : &lhs, &rhs"),
    ..BINARY
};

pub(super) const BINARY_ARROW: Form = Form {
    results: RESULT,
    text: Template(" $lhs, $rhs# : &lhs, &rhs -> &result"),
    ..BINARY_TYPED
};

pub(super) const WORD: Content = Content::Int(spirelet_ir::Type::I32);
pub(super) const WORDS: Content =
    Content::Other("a list such as `[0 : i32]`", |ir, it| Content::is_list(ir, it, as_u32));
pub(super) const SYMBOL: Content = Content::Other("a symbol", |ir, it| ir.as_symbol(it).is_some());
pub(super) const SYMBOLS: Content =
    Content::Other("a list of symbols", |ir, it| Content::is_list(ir, it, Ir::as_symbol));

pub(super) const SCOPES: Content = Content::Keyword(&Angled(OperandKind::Scope));
pub(super) const EXECUTION_SCOPE: Property = Property::required("execution_scope", SCOPES);
pub(super) const ALIGNMENT: Property = Property::optional("alignment", WORD);
