//! `gpu.binary`, which stands where a module was, and holds its code for each target.

use spirelet_form::{Content, Form, Notation, Property, SYMBOL_NAME};
use spirelet_ir::{Attr, AttrData, DialectId, Ir, Parser, Printer, Result};

pub(super) const OBJECT: &str = "object";
pub(super) const SELECT_OBJECT: &str = "select_object";

/// The words for the kinds of object. A `fatbin` is the default, and is written without one.
const FORMATS: [&str; 4] = ["offload", "assembly", "bin", "fatbin"];

pub(super) const BINARY: Form = Form {
    properties: &[
        SYMBOL_NAME,
        Property::required("objects", Content::LIST),
        Property::optional("offloadingHandler", Content::ANYTHING),
    ],
    text: Notation::Template(" $sym_name {<$offloadingHandler>}# $objects"),
    ..Form::EMPTY
};

/// `#gpu.object<target, "bytes">`. The `format` is `offload`, `assembly`, `bin` or `fatbin`.
pub fn object(ir: &mut Ir, target: Attr, format: &str, bytes: &[u8]) -> Attr {
    let params = [target, Attr::UNIT, ir.string_attr(format), ir.string_attr(bytes)];
    attr(ir, OBJECT, &params)
}

fn attr(ir: &mut Ir, name: &'static str, params: &[Attr]) -> Attr {
    ir.intern_attr(AttrData::Dialect { dialect: DialectId::Gpu, name, params: params.into() })
}

/// Reads `target, properties = {…}, bin = "bytes"`.
pub(super) fn parse_object(p: &mut Parser<'_>) -> Result<Attr> {
    let (target, mut properties) = (p.attr()?, Attr::UNIT);
    p.expect(",")?;
    if p.eat_keyword("properties") {
        properties = p.between("=", ",", Parser::attr)?;
    }
    let format = match p.at("\"") {
        true => "fatbin",
        false => p.one_of(&FORMATS).and_then(|at| p.expect("=").map(|()| FORMATS[at]))?,
    };
    let bytes = p.string()?;
    let params = [target, properties, p.ir.string_attr(format), p.ir.string_attr(bytes)];
    Ok(attr(p.ir, OBJECT, &params))
}

pub(super) fn print_object(p: &mut Printer<'_>, params: &[Attr]) {
    let (ir, &[target, properties, format, bytes]) = (p.ir, params) else { return };
    p.attr(target).text(", ");
    if properties != Attr::UNIT {
        p.text("properties = ").attr(properties).text(", ");
    }
    if let Some(format) = ir.as_string(format).map(|it| ir.text(it)).filter(|it| it != "fatbin") {
        p.text(&format).text(" = ");
    }
    p.attr(bytes);
}

/// Reads what follows `#gpu.select_object`: nothing, or a target or a number in angle brackets.
pub(super) fn parse_selection(p: &mut Parser<'_>) -> Result<Attr> {
    let choice = p.at("<").then(|| p.between("<", ">", Parser::attr)).transpose()?;
    Ok(attr(p.ir, SELECT_OBJECT, choice.as_slice()))
}
