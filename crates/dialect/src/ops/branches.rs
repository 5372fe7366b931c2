//! Branches and the other ends of a block.

use spirelet_ir::{Attr as Attribute, AttrData};

use super::functions::function_type;
use super::vocabulary::*;
use crate::attrs::as_u32;
use crate::family::check::function_around;
use property::Content;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    branch(1, 1).of(&[op::Branch]).written_by(parse_branch, print_branch),
    branch(2, 2).of(&[op::BranchConditional])
        .takes(&[one("condition", BOOL)])
        .with(&[WEIGHTS])
        .written_by(parse_conditional, print_conditional),
    branch(1, usize::MAX).of(&[op::Switch])
        .takes(&[one("selector", INT)])
        .with(&[LITERALS])
        .written_by(parse_switch, print_switch)
        .rule(check_switch),
    family(&[op::Return]).inside(Home::Function).rule(check_return),
    family(&[op::ReturnValue])
        .takes(&[one("value", VALUE)])
        .inside(Home::Function)
        .written(UNARY)
        .rule(check_return),
    family(&[op::Unreachable]).inside(Home::Function),
    family(&[op::Kill]),
];

const fn branch(fewest: usize, most: usize) -> Family {
    Family { successors: (fewest, most), ..family(&[]) }.inside(Home::Function)
}

const WEIGHTS: Property = required(
    "branch_weights",
    Content::Other("two `i32`s that are not both 0", |ir, it| {
        weights(ir, it).is_some_and(|it| it != [0, 0])
    }),
)
.optional();

const LITERALS: Property = required(
    "literals",
    Content::Other("a `dense` vector", |ir, it| matches!(ir.attr_data(it), AttrData::Dense { .. })),
)
.optional();

fn parse_branch(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.edge(state)?;
    p.attr_dict(state)
}

fn print_branch(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let edge = p.ir.edges(op).next()?;
    p.text(" ").edge(edge).attr_dict(op, &[]);
    Some(())
}

fn weights(ir: &Ir, attr: Attribute) -> Option<[u32; 2]> {
    let &[taken, skipped] = ir.as_array(attr)? else { return None };
    Some([as_u32(ir, taken)?, as_u32(ir, skipped)?])
}

/// Reads `%condition [3, 1], ^then, ^else`.
fn parse_conditional(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let condition = p.operand()?;
    state.operands.push(p.resolve(condition, Type::I1)?);
    if p.at("[") {
        let weights = p.list("[", "]", |p| p.attr_of_type(Type::I32))?;
        state.set_attr(WEIGHTS.name, p.ir.array_attr(weights));
    }
    (0..2).try_for_each(|_| p.expect(",").and_then(|()| p.edge(state)))
}

fn print_conditional(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, condition) = (p.ir, *p.ir.operands(op).first()?);
    has_only(ir, op, &[WEIGHTS.name]).filter(|()| ir.type_of(condition) == Type::I1)?;
    p.text(" ").value(condition);
    if let Some(attr) = ir.attr(op, WEIGHTS.name) {
        p.text(" [").separated(weights(ir, attr)?, |p, weight| p.int(weight as i32)).text("]");
    }
    p.text(", ").separated(ir.edges(op), Printer::edge);
    Some(())
}

/// Reads `%selector : i32, [default: ^a, 1: ^b]`.
fn parse_switch(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (selector, ty) = (p.operand()?, p.colon_type()?);
    state.operands.push(p.resolve(selector, ty)?);
    [",", "[", "default", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    p.edge(state)?;
    let mut literals = Vec::new();
    while p.eat(",") {
        literals.push(parse_literal(p, ty)?);
        p.expect(":")?;
        p.edge(state)?;
    }
    p.expect("]")?;
    if !literals.is_empty() {
        let vector = p.ir.vector_type(literals.len() as u32, ty);
        state.set_attr(LITERALS.name, p.ir.dense_attr(vector, &literals));
    }
    p.attr_dict(state)
}

/// Reads a case, signed or not, as the bits of a `ty`.
fn parse_literal(p: &mut Parser<'_>, ty: Type) -> Result<u64> {
    let (place, literal) = (p.place(), p.integer::<i128>()?);
    let values = 1i128 << p.ir.bit_width(ty).unwrap_or(64).min(64);
    if (-values / 2..values).contains(&literal) {
        return Ok(literal as u64);
    }
    Err(Error::new(format!("this case is out of range for `{}`", p.ir.type_text(ty))).at(place))
}

/// Whether there is one literal of the selector's type for each case.
fn has_literals(ir: &Ir, op: Op) -> bool {
    let cases = ir.successors(op).len() - 1;
    match ir.attr(op, LITERALS.name).and_then(|it| ir.attr_type(it)) {
        Some(ty) => {
            ir.as_vector_type(ty) == ir.operand_types(op).next().map(|it| (cases as u32, it))
        }
        None => cases == 0,
    }
}

fn print_switch(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let mut edges = has_literals(ir, op).then(|| ir.edges(op))?;
    p.text(" ").typed_values(ir.own_operands(op)).text(", [").newline();
    p.text("  default: ").edge(edges.next()?);
    if let Some(literals) = ir.attr(op, LITERALS.name) {
        for (literal, edge) in ir.dense_bits(literals)?.zip(edges) {
            p.text(",").newline().text("  ").int(literal).text(": ").edge(edge);
        }
        p.newline();
    }
    p.text("]").attr_dict(op, &[LITERALS.name]);
    Some(())
}

fn check_switch(it: Subject<'_>) -> Result<()> {
    if has_literals(it.ir, it.op) {
        return Ok(());
    }
    let (cases, ty) = (it.ir.successors(it.op).len() - 1, it.text(it.ty(0)));
    Err(it.error(format!("needs a literal of the type {ty} for each of its {cases} cases")))
}

fn check_return(it: Subject<'_>) -> Result<()> {
    let Subject { ir, op } = it;
    let function = function_around(ir, op).filter(|&it| ir.kind(it) == op::mlir::Func);
    match (function.and_then(|it| function_type(ir, it)), ir.operand_types(op).next()) {
        (Some((_, &[wanted])), Some(found)) => it.needs_type("its value", wanted, found),
        (Some((_, &[wanted])), None) => Err(it
            .error(format!("returns nothing from a function that returns {}", it.text(wanted)))
            .with_help("did you mean `spirv.ReturnValue`?")),
        (Some((_, [])), Some(found)) => Err(it
            .error(format!("returns {} from a function that returns nothing", it.text(found)))
            .with_help("did you mean `spirv.Return`?")),
        _ => Ok(()),
    }
}
