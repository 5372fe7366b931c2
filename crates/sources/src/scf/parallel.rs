//! `scf.parallel`, whose iterations may run in any order, and the reductions that end it.

use spirelet_form::{ANY, Form, Habitat, Notation, SEGMENT_SIZES, many, set_segments};
use spirelet_ir::{
    Ir, NamedArgument, Op, OpState, Parser, Printer, Result, Syntax, Traits, Type, Types,
};

use super::{Parallel, Reduce, ReduceReturn, STRUCTURED};
use crate::classes::INDEX;
use crate::operands;
use crate::regions::{
    check_block, check_types, check_yield, parent, parse_body, parse_results, print_results,
};

/// Each list of bounds, after the token that introduces it.
const BOUNDS: [(&str, &str); 3] = [("=", "lowerBound"), ("to", "upperBound"), ("step", "step")];

pub(super) const PARALLEL: Form = Form {
    operands: &[
        many("lowerBound", INDEX),
        many("upperBound", INDEX),
        many("step", INDEX),
        many("initVals", ANY),
    ],
    text: Notation::Custom(&Syntax { parse: parse_parallel, print: print_parallel }),
    rule: Some(check_parallel),
    ..STRUCTURED
};

pub(super) const REDUCE: Form = Form {
    traits: Traits::TERMINATOR.and(Traits::RECURSIVE_EFFECTS),
    regions: (0, usize::MAX),
    text: Notation::Custom(&Syntax { parse: parse_reduce, print: print_reduce }),
    rule: Some(check_reduce),
    ..Form::YIELD
};

pub(super) const REDUCE_RETURN: Form = Form { home: Habitat::Parent(&[Reduce]), ..Form::YIELD_ONE };

fn parse_parallel(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let counters = p.between("(", ")", Parser::operands)?;
    let mut counts = Vec::new();
    for (token, _) in BOUNDS {
        p.expect(token)?;
        let bounds = p.between("(", ")", Parser::operands)?;
        state.operands.extend(p.resolve_all(&bounds, Type::INDEX)?);
        counts.push(bounds.len());
    }
    let initial = if p.eat_keyword("init") { p.list("(", ")", Parser::operand)? } else { vec![] };
    counts.push(initial.len());
    set_segments(p.ir, state, &counts);
    parse_results(p, state)?;
    state.operands.extend(p.resolve_each(&initial, &state.results)?);
    let arguments: Vec<_> =
        counters.iter().map(|&name| NamedArgument::new(name, Type::INDEX)).collect();
    parse_body(p, state, &arguments, Reduce)?;
    p.attr_dict(state)
}

fn print_parallel(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    p.text(" (").values(ir.arguments(ir.body(op)?)).text(")");
    for (token, slot) in BOUNDS.into_iter().chain([("init", "initVals")]) {
        if let values @ [_, ..] = operands(ir, op, slot) {
            p.text(" ").text(token).text(" (").values(values).text(")");
        }
    }
    print_results(p, op);
    p.text(" ").region(ir.regions(op)[0]).attr_dict(op, &[SEGMENT_SIZES]);
    Some(())
}

fn check_parallel(ir: &Ir, op: Op) -> Result<()> {
    let [lower, upper, steps] = BOUNDS.map(|(_, slot)| operands(ir, op, slot).len());
    let agree = steps > 0 && [lower, upper] == [steps; 2];
    require!(agree, ir, op, "needs two bounds and a step for each of its counters");
    let results: Types = ir.result_types(op).collect();
    check_types(ir, op, ("starts with", operands(ir, op, "initVals")), ("returns", &results))?;
    check_yield(ir, check_block(ir, op, ir.regions(op)[0], &vec![Type::INDEX; steps], Reduce)?, op)
}

fn parse_reduce(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    if p.at("(") {
        state.operands.extend(p.between("(", ")", Parser::typed_operands)?);
        p.separated(|p| p.region(&[]).map(|region| state.regions.push(region)))?;
    }
    p.attr_dict(state)
}

fn print_reduce(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    if !ir.operands(op).is_empty() {
        p.text("(").typed_values(ir.operands(op)).text(")");
    }
    p.text(" ").separated(ir.regions(op), |p, &region| p.full_region(region)).attr_dict(op, &[]);
    Some(())
}

fn check_reduce(ir: &Ir, op: Op) -> Result<()> {
    parent(ir, op, &[Parallel])?;
    require!(
        ir.regions(op).len() == ir.operands(op).len(),
        ir,
        op,
        "needs a region for each operand"
    );
    for (&region, ty) in ir.regions(op).iter().zip(ir.operand_types(op)) {
        let end = check_block(ir, op, region, &[ty, ty], ReduceReturn)?;
        check_types(ir, end, ("returns", ir.operands(end)), ("reduces", &[ty]))?;
    }
    Ok(())
}
