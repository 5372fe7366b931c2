//! The custom forms of the `scf` ops that have regions.

use spirelet_ir::{Attr, NamedArgument, Op, OpState, Parser, Printer, Result, Syntax, Type};

use super::{Yield, case_values};
use crate::regions::{
    bind_carried, parse_body, parse_branches, parse_carried, parse_iter_args, parse_results,
    print_body, print_branches, print_carried, print_iter_args, print_results,
};

pub(super) const FOR: Syntax = Syntax { parse: parse_for, print: print_for };
pub(super) const IF: Syntax = Syntax { parse: parse_if, print: print_if };
pub(super) const WHILE: Syntax = Syntax { parse: parse_while, print: print_while };
pub(super) const INDEX_SWITCH: Syntax = Syntax { parse: parse_switch, print: print_switch };
pub(super) const EXECUTE_REGION: Syntax = Syntax { parse: parse_execute, print: print_execute };

fn parse_for(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    state.set_attr("unsignedCmp", p.eat_keyword("unsigned").then_some(Attr::UNIT));
    let counter = p.operand()?;
    let mut after = |token| p.expect(token).and_then(|()| p.operand());
    let range = [after("=")?, after("to")?, after("step")?];
    let carried = parse_iter_args(p, state)?;
    let ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
    state.operands.extend(p.resolve_all(&range, ty)?);
    let mut arguments = bind_carried(p, state, &carried, &state.results.clone())?;
    arguments.insert(0, NamedArgument::new(counter, ty));
    parse_body(p, state, &arguments, Yield)?;
    p.attr_dict(state)
}

fn print_for(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let (&[lower, upper, step], initial) = ir.operands(op).split_first_chunk()?;
    let (&counter, carried) = ir.arguments(ir.body(op)?).split_first()?;
    p.text(if ir.attr(op, "unsignedCmp").is_some() { " unsigned " } else { " " }).value(counter);
    p.text(" = ").value(lower).text(" to ").value(upper).text(" step ").value(step);
    print_iter_args(p, carried, initial);
    if ir.type_of(counter) != Type::INDEX {
        p.text("  : ").ty(ir.type_of(counter));
    }
    print_body(p, ir.regions(op)[0]);
    p.attr_dict(op, &["unsignedCmp"]);
    Some(())
}

fn parse_if(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let condition = p.operand()?;
    state.operands.push(p.resolve(condition, Type::I1)?);
    parse_branches(p, state, Yield)
}

fn print_if(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    p.text(" ").values(ir.operands(op));
    if ir.results(op).len() > 0 {
        p.text(" -> (").types(ir.result_types(op)).text(")");
    }
    print_branches(p, op, &[])
}

fn parse_while(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let carried = if p.at("(") { parse_carried(p)? } else { Vec::new() };
    p.expect(":")?;
    let (inputs, results) = p.functional_type()?;
    state.results.extend(results);
    let arguments = bind_carried(p, state, &carried, &inputs)?;
    state.regions.push(p.region(&arguments)?);
    p.expect_keyword("do")?;
    state.regions.push(p.region(&[])?);
    p.attr_dict_after_keyword(state)
}

fn print_while(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let &[before, after] = ir.regions(op) else { return None };
    if !ir.operands(op).is_empty() {
        print_carried(p.text(" "), ir.arguments(ir.body(op)?), ir.operands(op));
    }
    p.text(" : ").op_type(op).text(" ").region(before).text(" do ").full_region(after);
    p.attr_dict_after_keyword(op, &[]);
    Some(())
}

fn parse_switch(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let selector = p.operand()?;
    state.operands.push(p.resolve(selector, Type::INDEX)?);
    p.attr_dict(state)?;
    if p.eat("->") {
        state.results.extend(p.types()?);
    }
    let mut values = Vec::new();
    while p.eat_keyword("case") {
        values.push(p.integer()?);
        parse_body(p, state, &[], Yield)?;
    }
    state.set_attr("cases", p.ir.dense_array_attr(Type::I64, values));
    p.expect_keyword("default")?;
    parse_body(p, state, &[], Yield)?;
    state.regions.rotate_right(1);
    Ok(())
}

fn print_switch(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let (&default, cases) = ir.regions(op).split_first()?;
    p.text(" ").values(ir.operands(op)).attr_dict(op, &["cases"]);
    if ir.results(op).len() > 0 {
        p.text(" -> ").types(ir.result_types(op));
    }
    p.text(" ");
    for (&value, &region) in case_values(ir, op).iter().zip(cases) {
        p.newline().text("case ").int(value).text(" ").region(region);
    }
    print_body(p.newline().text("default"), default);
    Some(())
}

fn parse_execute(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    parse_results(p, state)?;
    state.set_attr("no_inline", p.eat_keyword("no_inline").then_some(Attr::UNIT));
    state.regions.push(p.region(&[])?);
    p.attr_dict(state)
}

fn print_execute(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    print_results(p, op);
    p.text(if ir.attr(op, "no_inline").is_some() { " no_inline " } else { " " });
    p.region(ir.regions(op)[0]).attr_dict(op, &["no_inline"]);
    Some(())
}
