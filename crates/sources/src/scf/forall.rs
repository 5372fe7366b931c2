//! `scf.forall` on memrefs: iterations in any order, which a `mapping` can deal out to a device.

use spirelet_form::{
    ANY, Content, Form, Notation, Property, SEGMENT_SIZES, many, parse_mixed, print_mixed,
    set_segments,
};
use spirelet_ir::{
    Dict, Ir, NamedArgument, Op, OpState, Parser, Printer, Result, Syntax, Traits, Type, Uses,
};

use super::{Forall, InParallel, STRUCTURED};
use crate::classes::INDEX;
use crate::regions::{check_block, parent, parse_body};
use crate::{Mixed, mixed, operands};

/// The properties that hold the starts, ends and steps, each after the token that introduces it.
const BOUNDS: [(&str, &str); 3] =
    [("=", "staticLowerBound"), ("to", "staticUpperBound"), ("step", "staticStep")];
const PARENTHESES: [&str; 2] = ["(", ")"];
const ON_TENSORS: &str = "run `mlir-opt --one-shot-bufferize` first";

pub(super) const FORALL: Form = Form {
    operands: &[
        many("dynamicLowerBound", INDEX),
        many("dynamicUpperBound", INDEX),
        many("dynamicStep", INDEX),
        many("outputs", ANY),
    ],
    properties: &[
        Property::required(BOUNDS[0].1, Content::Mixed("dynamicLowerBound")),
        Property::required(BOUNDS[1].1, Content::Mixed("dynamicUpperBound")),
        Property::required(BOUNDS[2].1, Content::Mixed("dynamicStep")),
        Property::optional("mapping", Content::LIST),
    ],
    text: Notation::Custom(&Syntax { parse, print }),
    rule: Some(check),
    ..STRUCTURED
};

pub(super) const IN_PARALLEL: Form = Form {
    traits: Traits::PURE.and(Traits::TERMINATOR),
    regions: (1, 1),
    text: Notation::Custom(&Syntax {
        parse: |p, state| p.module_body(state),
        print: |p, op| {
            let region = p.ir.regions(op)[0];
            p.attr_dict_after_keyword(op, &[]).text(" ").region(region);
            Some(())
        },
    }),
    rule: Some(|ir, op| {
        let is_empty = ir.body(op).is_none_or(|body| ir.first_op(body).is_none());
        require!(is_empty, ir, op, "must be empty: {ON_TENSORS}");
        parent(ir, op, &[Forall]).map(drop)
    }),
    ..Form::EMPTY
};

/// The starts, the ends and the steps of an `scf.forall`.
pub fn forall_bounds(ir: &Ir, op: Op) -> [Vec<Mixed>; 3] {
    BOUNDS.map(|(_, name)| mixed(ir, op, name))
}

/// Reads `(%i, %j) in (4, %n) { … }` or `(%i) = (1) to (%n) step (2) { … }`.
fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let counters = p.between("(", ")", Parser::operands)?;
    let (is_normalized, mut counts) = (p.eat_keyword("in"), Vec::new());
    for ((token, name), implied) in BOUNDS.into_iter().zip([Some(0), None, Some(1)]) {
        let mut uses = Uses::new();
        let list = match implied {
            _ if !is_normalized => {
                p.expect(token).and_then(|()| parse_mixed(p, PARENTHESES, &mut uses))?
            }
            Some(number) => p.ir.dense_array_attr(Type::I64, vec![number; counters.len()]),
            None => parse_mixed(p, PARENTHESES, &mut uses)?,
        };
        state.set_attr(name, list);
        state.operands.extend(p.resolve_all(&uses, Type::INDEX)?);
        counts.push(uses.len());
    }
    if p.at_keyword("shared_outs") {
        return Err(p.error("`scf.forall` is read only on memrefs").with_help(ON_TENSORS));
    }
    set_segments(p.ir, state, &[&counts[..], &[0]].concat());
    let arguments: Vec<_> =
        counters.iter().map(|&name| NamedArgument::new(name, Type::INDEX)).collect();
    parse_body(p, state, &arguments, InParallel)?;
    let end = p.ir.blocks(state.regions[0]).last().and_then(|&body| p.ir.terminator(body));
    if let Some(end) =
        end.filter(|&end| p.ir.kind(end) == InParallel && p.ir.regions(end).is_empty())
    {
        let region = p.ir.new_region();
        p.ir.add_block(region, &[]);
        p.ir.add_region(end, region);
    }
    p.attr_dict(state)
}

fn print(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, body) = (p.ir, p.ir.body(op)?);
    p.text(" (").values(ir.arguments(body)).text(")");
    let [starts, ends, steps] = forall_bounds(ir, op);
    let are_all = |list: &[Mixed], number| list.iter().all(|&it| it == Mixed::Static(number));
    if are_all(&starts, 0) && are_all(&steps, 1) {
        print_mixed(p.text(" in "), PARENTHESES, ends);
    } else {
        for ((token, _), list) in BOUNDS.into_iter().zip([starts, ends, steps]) {
            print_mixed(p.text(" ").text(token).text(" "), PARENTHESES, list);
        }
    }
    let shows_end = ir.attrs(ir.terminator(body)?) != Dict::EMPTY;
    p.text(" ").region_with(ir.regions(op)[0], false, shows_end);
    p.attr_dict(op, &[BOUNDS[0].1, BOUNDS[1].1, BOUNDS[2].1, SEGMENT_SIZES]);
    Some(())
}

fn check(ir: &Ir, op: Op) -> Result<()> {
    let is_on_memrefs = operands(ir, op, "outputs").is_empty() && ir.results(op).len() == 0;
    require!(is_on_memrefs, ir, op, "is read only on memrefs: {ON_TENSORS}");
    let [starts, ends, steps] = forall_bounds(ir, op).map(|list| list.len());
    require!([starts, ends] == [steps; 2], ir, op, "needs two bounds and a step for each counter");
    let mapping = ir.attr(op, "mapping").and_then(|it| ir.as_array(it)).unwrap_or_default();
    let fits = [0, steps].contains(&mapping.len());
    require!(fits, ir, op, "needs one entry in `mapping` for each of its {steps} counters");
    check_block(ir, op, ir.regions(op)[0], &vec![Type::INDEX; steps], InParallel).map(drop)
}
