//! The ops that turn one index into coordinates within a list of extents, and back.

use spirelet_form::{
    Content, Form, Notation, Property, SEGMENT_SIZES, many, one, parse_mixed, print_mixed,
    set_segments,
};
use spirelet_ir::{Attr, Ir, Op, OpState, Parser, Printer, Result, Syntax, Type, Uses};

use crate::classes::INDEX;
use crate::{Mixed, mixed, operands};

const BASIS: Property = Property::required("static_basis", Content::Mixed("dynamic_basis"));
const DISJOINT: Property = Property::optional(
    "disjoint",
    Content::Other("a flag", |_, attr| [Attr::UNIT, Attr::TRUE, Attr::FALSE].contains(&attr)),
);

pub(super) const DELINEARIZE: Form = Form {
    operands: &[one("linear_index", INDEX), many("dynamic_basis", INDEX)],
    results: &[many("multi_index", INDEX)],
    properties: &[BASIS],
    text: Notation::Custom(&Syntax { parse: parse_delinearize, print: print_delinearize }),
    rule: Some(|ir, op| check_basis(ir, op, ir.results(op).len())),
    ..Form::PURE
};

pub(super) const LINEARIZE: Form = Form {
    operands: &[many("multi_index", INDEX), many("dynamic_basis", INDEX)],
    results: &[one("linear_index", INDEX)],
    properties: &[BASIS, DISJOINT],
    text: Notation::Custom(&Syntax { parse: parse_linearize, print: print_linearize }),
    rule: Some(|ir, op| check_basis(ir, op, operands(ir, op, "multi_index").len())),
    ..Form::PURE
};

/// The extent of the first coordinate does not affect the result, so it may be left out.
fn check_basis(ir: &Ir, op: Op, coordinates: usize) -> Result<()> {
    let basis = mixed(ir, op, BASIS.name);
    let extents = basis.len();
    let fits = coordinates > 0 && (coordinates == extents || coordinates == extents + 1);
    require!(fits, ir, op, "has {coordinates} coordinates for {extents} extents");
    let is_empty = basis.iter().any(|extent| matches!(extent, Mixed::Static(..=0)));
    require!(!is_empty, ir, op, "needs positive extents");
    Ok(())
}

/// Reads `keyword (8, %n) {…} : types`. The op's operands so far are `uses`.
fn parse_basis<'a>(
    p: &mut Parser<'a>,
    state: &mut OpState,
    keyword: &str,
    mut uses: Uses<'a>,
) -> Result<()> {
    p.expect_keyword(keyword)?;
    state.set_attr(BASIS.name, parse_mixed(p, ["(", ")"], &mut uses)?);
    state.operands.extend(p.resolve_all(&uses, Type::INDEX)?);
    p.attr_dict(state)?;
    p.expect(":")?;
    state.results.extend(p.types()?);
    Ok(())
}

fn print_basis(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    print_mixed(p, ["(", ")"], mixed(ir, op, BASIS.name));
    p.attr_dict(op, &[BASIS.name, DISJOINT.name, SEGMENT_SIZES]);
    p.text(" : ").types(ir.result_types(op));
    Some(())
}

fn parse_delinearize(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let index = p.operand()?;
    parse_basis(p, state, "into", Uses::from_iter([index]))
}

fn print_delinearize(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let &index = p.ir.operands(op).first()?;
    print_basis(p.text(" ").value(index).text(" into "), op)
}

fn parse_linearize(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    state.set_attr(DISJOINT.name, if p.eat_keyword("disjoint") { Attr::UNIT } else { Attr::FALSE });
    let coordinates = p.between("[", "]", Parser::operands)?;
    let count = coordinates.len();
    parse_basis(p, state, "by", coordinates)?;
    set_segments(p.ir, state, &[count, state.operands.len() - count]);
    Ok(())
}

fn print_linearize(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let is_disjoint = ir.attr(op, DISJOINT.name).is_some_and(|it| it != Attr::FALSE);
    p.text(if is_disjoint { " disjoint [" } else { " [" }).values(operands(ir, op, "multi_index"));
    print_basis(p.text("] by "), op)
}
