//! The ops that only tell a compiler about memory, and change no result.

use spirelet_form::{Content, Form, Notation, Property, many, one};
use spirelet_ir::{Attr, Op, OpState, Parser, Printer, Result, Syntax, Type};

use crate::classes::{INDEX, MEMREF};
use crate::shapes::{check_indices, operand_type};

/// The properties of a prefetch.
pub(crate) const HINTS: [Property; 3] = [
    Property::required("isWrite", Content::Int(Type::I1)),
    Property::required(
        "localityHint",
        Content::Other("an `i32` from 0 to 3", |ir, attr| {
            ir.attr_type(attr) == Some(Type::I32) && matches!(ir.as_int(attr), Some(0..=3))
        }),
    ),
    Property::required("isDataCache", Content::Int(Type::I1)),
];

/// The words for `false` and `true` in the first and the last of those.
const ACCESSES: [&str; 2] = ["read", "write"];
const CACHES: [&str; 2] = ["instr", "data"];

pub(super) const PREFETCH: Form = Form {
    operands: &[one("memref", MEMREF), many("indices", INDEX)],
    properties: &HINTS,
    text: Notation::Custom(&Syntax { parse: parse_prefetch, print: print_prefetch }),
    rule: Some(check_indices),
    ..Form::EMPTY
};

pub(super) const DISTINCT_OBJECTS: Form = Form {
    operands: &[many("operands", MEMREF)],
    results: &[many("results", MEMREF)],
    text: Notation::Template(" $operands# : &operands"),
    complete: Some(|p, state| {
        state.results.extend(p.ir.types_of(&state.operands));
        Ok(())
    }),
    rule: Some(|ir, op| {
        let fits = !ir.operands(op).is_empty() && ir.operand_types(op).eq(ir.result_types(op));
        require!(fits, ir, op, "needs at least one memref, and a result of the same type for each");
        Ok(())
    }),
    ..Form::PURE
};

/// Reads `, read, locality<3>, data`.
pub(crate) fn parse_hints(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let truth = |at| if at == 1 { Attr::TRUE } else { Attr::FALSE };
    state.set_attr(HINTS[0].name, truth(p.between(",", ",", |p| p.one_of(&ACCESSES))?));
    p.expect_keyword("locality")?;
    state.set_attr(HINTS[1].name, p.between("<", ">", |p| p.attr_of_type(Type::I32))?);
    p.expect(",")?;
    state.set_attr(HINTS[2].name, truth(p.one_of(&CACHES)?));
    Ok(())
}

pub(crate) fn print_hints(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let [is_write, locality, is_data] = HINTS.map(|it| it.get(p.ir, op));
    let word = |words: [&'static str; 2], flag| words[usize::from(flag == Some(Attr::TRUE))];
    p.text(", ").text(word(ACCESSES, is_write)).text(", locality<").attr_without_type(locality?);
    p.text(">, ").text(word(CACHES, is_data));
    Some(())
}

fn parse_prefetch(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (memref, indices) = (p.operand()?, p.between("[", "]", Parser::operands)?);
    parse_hints(p, state)?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.operands.push(p.resolve(memref, ty)?);
    state.operands.extend(p.resolve_all(&indices, Type::INDEX)?);
    Ok(())
}

fn print_prefetch(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, (&memref, indices)) = (p.ir, p.ir.operands(op).split_first()?);
    print_hints(p.text(" ").value(memref).text("[").values(indices).text("]"), op)?;
    p.attr_dict(op, &HINTS.map(|it| it.name)).text(" : ").ty(operand_type(ir, op, 0));
    Some(())
}
