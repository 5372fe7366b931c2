//! The `ub` dialect: values and paths that a program promises not to depend on.

use spirelet_form::{ANY, Content, Form, Notation, Property, one};
use spirelet_ir::{
    Attr, AttrData, Dialect, DialectId, Error, Ir, Op, OpState, Parser, Printer, Result, Syntax,
};

use crate::shapes::result_type;

ops! {
    Ub "ub":
    Poison "poison" POISON + CONSTANT,
    Unreachable "unreachable" UNREACHABLE + TERMINATOR,
}

pub(crate) static DIALECT: Dialect = Dialect {
    parse_attr: Some(|p, name| match name {
        "poison" => Ok(poison(p.ir)),
        _ => Err(Error::new(format!("expected `#ub.poison`, found `#ub.{name}`"))),
    }),
    print_attr: Some(|p, _| _ = p.text("#ub.poison")),
    ..Dialect::new(DialectId::Ub, "ub", &OPS)
};

const UNREACHABLE: Form = Form::EMPTY;

const POISON: Form = Form {
    results: &[one("result", ANY)],
    properties: &[Property::optional("value", Content::Other("`#ub.poison`", is_poison))],
    text: Notation::Custom(&Syntax { parse: parse_poison, print: print_poison }),
    ..Form::PURE
};

/// `#ub.poison`, the value of a `ub.poison` op.
pub(crate) fn poison(ir: &mut Ir) -> Attr {
    let params = Box::default();
    ir.intern_attr(AttrData::Dialect { dialect: DialectId::Ub, name: "poison", params })
}

pub(crate) fn is_poison(ir: &Ir, attr: Attr) -> bool {
    matches!(ir.attr_data(attr), AttrData::Dialect { dialect: DialectId::Ub, .. })
}

fn parse_poison(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.attr_dict(state)?;
    let value = if p.at("<") { p.between("<", ">", Parser::attr)? } else { poison(p.ir) };
    state.set_attr("value", value);
    state.results.push(p.colon_type()?);
    Ok(())
}

fn print_poison(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ty = result_type(p.ir, op);
    p.attr_dict(op, &["value"]).text(" : ").ty(ty);
    Some(())
}
