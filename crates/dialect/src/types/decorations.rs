//! Decorations inside a type: `Block`, `MatrixStride=16`, `LinkageAttributes=["f", …]`.

use spirelet_grammar::Decoration;
use spirelet_ir::{Attr, AttrData, Parser, Printer, Result, Type, TypeDecoration};

use crate::attrs::as_u32;
use crate::enums::{self, PrintEnum};

/// `twin=1`, which is no decoration of SPIR-V's and is not exported. It only keeps an array type
/// apart from an identical one, as `OpCopyLogical` needs.
pub const TWIN: Decoration = Decoration(u32::MAX);

pub(super) fn parse_one(p: &mut Parser<'_>) -> Result<TypeDecoration> {
    if p.at_number() {
        return Err(p.expected("the name of a decoration"));
    }
    let decoration = match p.eat_keyword("twin") {
        true => TWIN,
        false => Decoration(enums::parse_bare(p, Decoration::KIND)?),
    };
    let params = match p.eat("=") {
        true if p.at("[") => p.list("[", "]", parse_operand)?,
        true => vec![parse_operand(p)?],
        false => Vec::new(),
    };
    Ok(TypeDecoration { decoration, params: params.into() })
}

/// Reads any number of decorations, each after a comma.
pub(super) fn parse_trailing(p: &mut Parser<'_>) -> Result<Box<[TypeDecoration]>> {
    std::iter::from_fn(|| p.eat(",").then(|| parse_one(p))).collect()
}

/// Reads an attribute, in which a bare integer is an `i32`.
pub(super) fn parse_operand(p: &mut Parser<'_>) -> Result<Attr> {
    let start = p.place();
    if p.at_number() {
        if let Ok(literal) = p.attr_of_type(Type::I32)
            && !p.at(":")
        {
            return Ok(literal);
        }
        p.rewind(start);
    }
    p.attr()
}

pub(super) fn print_one<'p, 'a>(
    p: &'p mut Printer<'a>,
    it: &TypeDecoration,
) -> &'p mut Printer<'a> {
    match it.decoration {
        TWIN => p.text("twin"),
        other => p.enumerant(Decoration::KIND, other.0),
    };
    // Text format 1 marked a twin as `UserTypeGOOGLE="twin$0"`. A real string like that is bracketed.
    let text = it.params.first().and_then(|&first| p.ir.as_string(first));
    let may_be_bare = text.is_none_or(|text| !p.ir.bytes(text).starts_with(b"twin$"));
    match *it.params {
        [] => p,
        [only] if may_be_bare && !matches!(p.ir.attr_data(only), AttrData::Array(_)) => {
            print_operand(p.text("="), only)
        }
        _ => p.text("=[").separated(it.params.iter().copied(), print_operand).text("]"),
    }
}

/// Prints each decoration after a comma.
pub(super) fn print_trailing(p: &mut Printer<'_>, decorations: &[TypeDecoration]) {
    for decoration in decorations {
        print_one(p.text(", "), decoration);
    }
}

pub(super) fn print_operand<'p, 'a>(p: &'p mut Printer<'a>, attr: Attr) -> &'p mut Printer<'a> {
    match as_u32(p.ir, attr) {
        Some(literal) => p.int(literal),
        None => p.attr(attr),
    }
}
