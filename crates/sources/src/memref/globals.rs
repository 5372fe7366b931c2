//! Buffers that exist for as long as their module does.

use spirelet_form::{Content, Form, Notation, Property, SYMBOL_NAME, one};
use spirelet_ir::{
    Attr, AttrData, Ir, Op, OpState, Parser, Printer, Result, SymbolTables, Syntax, Type, TypeData,
};

use super::{ALIGNMENT, Global};
use crate::classes::{MEMREF, is_memref};
use crate::func::VISIBILITY;
use crate::shapes::{extents, result_type};

const STATIC_MEMREF: Content =
    Content::Other("a memref type with no `?` in its shape", |ir, attr| {
        ir.as_type(attr).is_some_and(|ty| is_memref(ir, ty) && ir.static_shape(ty).is_some())
    });

const CONTENTS: Content = Content::Other("a dense constant or `uninitialized`", |ir, attr| {
    matches!(ir.attr_data(attr), AttrData::Unit | AttrData::Dense { .. })
});

pub(super) const GLOBAL: Form = Form {
    properties: &[
        SYMBOL_NAME,
        VISIBILITY,
        Property::required("type", STATIC_MEMREF),
        Property::optional("initial_value", CONTENTS),
        Property::flag("constant"),
        ALIGNMENT,
    ],
    text: Notation::Custom(&Syntax { parse: parse_global, print: print_global }),
    rule: Some(check_global),
    ..Form::EMPTY
};

pub(super) const GET_GLOBAL: Form = Form {
    results: &[one("result", MEMREF)],
    properties: &[Property::required("name", Content::Symbol)],
    text: Notation::Template(" $name : &result#"),
    symbol_rule: Some(check_get_global),
    ..Form::PURE
};

fn declared_type(ir: &Ir, global: Op) -> Type {
    ir.attr(global, "type").and_then(|attr| ir.as_type(attr)).unwrap_or(Type::NONE)
}

fn parse_global(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    if p.at("\"") {
        state.set_attr(VISIBILITY.name, p.string().map(|text| p.ir.string_attr(text))?);
    }
    state.set_attr("constant", p.eat_keyword("constant").then_some(Attr::UNIT));
    p.defined_symbol(state)?;
    let ty = p.colon_type()?;
    state.set_attr("type", p.ir.type_attr(ty));
    if p.eat("=") {
        let (shape, element) = (extents(p.ir, ty).map(Box::from), p.ir.element_type(ty));
        let tensor = p.ir.intern_type(TypeData::Tensor { shape, element, encoding: None });
        let is_unset = p.eat_keyword("uninitialized");
        state
            .set_attr("initial_value", if is_unset { Attr::UNIT } else { p.attr_of_type(tensor)? });
    }
    p.attr_dict(state)
}

fn print_global(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    if let Some(visibility) = ir.attr(op, VISIBILITY.name) {
        p.text(" ").attr(visibility);
    }
    p.text(if ir.attr(op, "constant").is_some() { " constant " } else { " " });
    p.symbol(ir.symbol_name(op)?).text(" : ").ty(declared_type(ir, op));
    match ir.attr(op, "initial_value") {
        Some(Attr::UNIT) => p.text(" = uninitialized"),
        Some(contents) => p.text(" = ").attr_without_type(contents),
        None => p,
    };
    p.attr_dict(op, &[SYMBOL_NAME.name, VISIBILITY.name, "type", "initial_value", "constant"]);
    Some(())
}

fn check_global(ir: &Ir, op: Op) -> Result<()> {
    let ty = declared_type(ir, op);
    let contents = ir.attr(op, "initial_value").and_then(|attr| ir.attr_type(attr));
    let layout = |ty| (extents(ir, ty), ir.element_type(ty));
    let fits = contents.is_none_or(|contents| layout(contents) == layout(ty));
    require!(fits, ir, op, "needs a tensor with the shape and element of `{}`", ir.type_text(ty));
    Ok(())
}

fn check_get_global(ir: &Ir, op: Op, symbols: &SymbolTables) -> Result<()> {
    let symbol = ir.attr(op, "name").unwrap_or(Attr::UNIT);
    let name = || ir.attr_text(symbol);
    let Some(global) = symbols.resolve(ir, op, symbol).filter(|&it| ir.kind(it) == Global) else {
        return Err(ir.error(op, format!("names `{}`, which is no `memref.global` here", name())));
    };
    let ty = declared_type(ir, global);
    let agrees = ty == result_type(ir, op);
    require!(agrees, ir, op, "needs the type of `{}`, `{}`", name(), ir.type_text(ty));
    Ok(())
}
