//! The custom forms of the `affine` ops.

use spirelet_form::{SEGMENT_SIZES, set_segments};
use spirelet_ir::{
    AffineExpr, AffineMap, Attr, AttrData, Error, NamedArgument, Op, OpKind, OpState, Parser,
    Printer, Result, Syntax, Type,
};

use super::{
    Applied, Prefetch, Store, VectorLoad, VectorStore, Yield, applied, condition, loop_bounds,
    moved_type,
};
use crate::memref::{parse_hints, print_hints};
use crate::operands;
use crate::regions::{
    bind_carried, parse_body, parse_branches, parse_iter_args, print_body, print_branches,
    print_iter_args, print_results,
};

pub(super) const APPLY: Syntax = Syntax { parse: parse_apply, print: print_apply };
pub(super) const ACCESS: Syntax = Syntax { parse: parse_access, print: print_access };
pub(super) const IF: Syntax = Syntax { parse: parse_if, print: print_if };
pub(super) const FOR: Syntax = Syntax { parse: parse_for, print: print_for };

/// The accesses whose text ends with the type that they move.
const VECTOR_ACCESSES: [OpKind; 2] = [VectorLoad, VectorStore];

/// Reads `#map(%i, %j)[%n]`, adds the values to the op's operands, and returns the map.
fn parse_applied(p: &mut Parser<'_>, state: &mut OpState) -> Result<Attr> {
    let (place, attr) = (p.place(), p.attr()?);
    let mut inputs = p.between("(", ")", Parser::operands)?;
    let dims = inputs.len();
    if p.at("[") {
        inputs.extend(p.between("[", "]", Parser::operands)?);
    }
    let map = match p.ir.attr_data(attr) {
        AttrData::AffineMap(map) => map,
        AttrData::AffineSet(set) => &set.constraints,
        _ => return Err(Error::new("expected an affine map or set").at(place)),
    };
    if (map.dims as usize, map.symbols as usize) != (dims, inputs.len() - dims) {
        let (dims, symbols) = (map.dims, map.symbols);
        let message = format!("this map takes {dims} values in `( )` and {symbols} in `[ ]`");
        return Err(Error::new(message).at(place));
    }
    state.operands.extend(p.resolve_all(&inputs, Type::INDEX)?);
    Ok(attr)
}

fn print_applied(p: &mut Printer<'_>, attr: Attr, applied: Applied<'_>) {
    let (dims, symbols) = applied.inputs.split_at(applied.map.dims as usize);
    p.attr(attr).text("(").values(dims).text(")");
    if !symbols.is_empty() {
        p.text("[").values(symbols).text("]");
    }
}

fn parse_apply(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let map = parse_applied(p, state)?;
    state.set_attr("map", map);
    state.results.push(Type::INDEX);
    p.attr_dict(state)
}

fn print_apply(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    print_applied(p.text(" "), ir.attr(op, "map")?, applied(ir, op)?);
    p.attr_dict(op, &["map"]);
    Some(())
}

fn parse_if(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let set = parse_applied(p, state)?;
    state.set_attr("condition", set);
    parse_branches(p, state, Yield)
}

fn print_if(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    print_applied(p.text(" "), ir.attr(op, "condition")?, condition(ir, op)?.0);
    print_results(p, op);
    print_branches(p, op, &["condition"])
}

fn parse_access(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let mut stored = None;
    if [Store, VectorStore].contains(&state.kind) {
        stored = Some(p.operand()?);
        p.expect(",")?;
    }
    let (memref, (map, inputs)) = (p.operand()?, p.affine_subscripts()?);
    state.set_attr("map", p.ir.intern_attr(AttrData::AffineMap(map)));
    if state.kind == Prefetch {
        parse_hints(p, state)?;
    }
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    let moved = match VECTOR_ACCESSES.contains(&state.kind) {
        true => p.expect(",").and_then(|()| p.ty())?,
        false => p.ir.element_type(ty),
    };
    match stored {
        Some(value) => state.operands.push(p.resolve(value, moved)?),
        None if state.kind == Prefetch => {}
        None => state.results.push(moved),
    }
    state.operands.push(p.resolve(memref, ty)?);
    state.operands.extend(p.resolve_all(&inputs, Type::INDEX)?);
    Ok(())
}

fn print_access(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let Applied { map, inputs } = applied(ir, op)?;
    let leading = &ir.operands(op)[..ir.operands(op).len() - inputs.len()];
    p.text(" ").values(leading).affine_subscripts(map, inputs);
    if ir.kind(op) == Prefetch {
        print_hints(p, op)?;
    }
    p.attr_dict(op, ir.def(op).properties).text(" : ").ty(ir.type_of(*leading.last()?));
    if VECTOR_ACCESSES.contains(&ir.kind(op)) {
        p.text(", ").ty(moved_type(ir, op));
    }
    Some(())
}

/// Reads a number, a value, or a map whose results are combined by the keyword `extreme`.
fn parse_bound(p: &mut Parser<'_>, state: &mut OpState, extreme: &str) -> Result<Attr> {
    let (has_keyword, place) = (p.eat_keyword(extreme), p.place());
    let (symbols, result) = if p.at("%") {
        let value = p.operand()?;
        state.operands.push(p.resolve(value, Type::INDEX)?);
        (1, AffineExpr::Symbol(0))
    } else if p.at_number() {
        (0, AffineExpr::Constant(p.integer()?))
    } else {
        let attr = parse_applied(p, state)?;
        return match p.ir.attr_data(attr) {
            AttrData::AffineMap(map) if map.results.len() > 1 && !has_keyword => {
                Err(Error::new(format!("a bound with several results needs `{extreme}`")).at(place))
            }
            _ => Ok(attr),
        };
    };
    let map = AffineMap { dims: 0, symbols, results: [result].into() };
    Ok(p.ir.intern_attr(AttrData::AffineMap(map)))
}

fn print_bound(p: &mut Printer<'_>, attr: Attr, bound: Applied<'_>, extreme: &str) {
    match (&*bound.map.results, bound.inputs) {
        (&[AffineExpr::Constant(number)], []) => _ = p.int(number),
        ([AffineExpr::Symbol(0)], &[value]) => _ = p.value(value),
        ([_], _) => print_applied(p, attr, bound),
        _ => print_applied(p.text(extreme).text(" "), attr, bound),
    }
}

fn parse_for(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let counter = p.operand()?;
    p.expect("=")?;
    let lower = parse_bound(p, state, "max")?;
    let lower_inputs = state.operands.len();
    p.expect_keyword("to")?;
    let upper = parse_bound(p, state, "min")?;
    let step: i64 = if p.eat_keyword("step") { p.integer()? } else { 1 };
    state.set_attr("lowerBoundMap", lower);
    state.set_attr("upperBoundMap", upper);
    state.set_attr("step", p.ir.int_attr(Type::INDEX, step));
    let carried = parse_iter_args(p, state)?;
    set_segments(p.ir, state, &[lower_inputs, state.operands.len() - lower_inputs, carried.len()]);
    let mut arguments = bind_carried(p, state, &carried, &state.results.clone())?;
    arguments.insert(0, NamedArgument::new(counter, Type::INDEX));
    parse_body(p, state, &arguments, Yield)?;
    p.attr_dict(state)
}

fn print_for(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, bounds) = (p.ir, loop_bounds(p.ir, op)?);
    let (&counter, carried) = ir.arguments(ir.body(op)?).split_first()?;
    p.text(" ").value(counter);
    print_bound(p.text(" = "), ir.attr(op, "lowerBoundMap")?, bounds.lower, "max");
    print_bound(p.text(" to "), ir.attr(op, "upperBoundMap")?, bounds.upper, "min");
    if bounds.step != 1 {
        p.text(" step ").int(bounds.step);
    }
    print_iter_args(p, carried, operands(ir, op, "inits"));
    print_body(p, ir.regions(op)[0]);
    p.attr_dict(op, &["lowerBoundMap", "upperBoundMap", "step", SEGMENT_SIZES]);
    Some(())
}
