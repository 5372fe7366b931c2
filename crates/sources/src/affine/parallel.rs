//! `affine.parallel`: a box of iterations in any order, whose yields are reduced.

use std::ops::Range;

use spirelet_form::{Content, Form, Notation, Property};
use spirelet_ir::{
    Attr, AttrData, Error, Ir, NamedArgument, Op, OpState, Parser, Printer, Result, Syntax, Type,
    TypeData,
};

use super::{Applied, EXTREME, Yield, check_inputs};
use crate::memref::AtomicKind;
use crate::regions::{check_body, parse_body, parse_results, print_body};
use crate::scf;
use crate::shapes::{int_list, map_in};

/// The properties of the lower or the upper bounds, and the keyword that picks among several.
struct Side {
    map: &'static str,
    /// How many of the map's results belong to each axis.
    groups: &'static str,
    extreme: &'static str,
}

const LOWER: Side = Side { map: "lowerBoundsMap", groups: "lowerBoundsGroups", extreme: "max" };
const UPPER: Side = Side { map: "upperBoundsMap", groups: "upperBoundsGroups", extreme: "min" };
const STEPS: &str = "steps";
const REDUCTIONS: &str = "reductions";

const GROUPS: Content = Content::Other("a dense list of `i32`", |ir, attr| {
    ir.dense_bits(attr).is_some()
        && ir.attr_type(attr).is_some_and(|ty| ir.element_type(ty) == Type::I32)
});

pub(super) const PARALLEL: Form = Form {
    operands: EXTREME.operands,
    properties: &[
        Property::required(LOWER.map, Content::MAP),
        Property::required(LOWER.groups, GROUPS),
        Property::required(UPPER.map, Content::MAP),
        Property::required(UPPER.groups, GROUPS),
        Property::required(STEPS, Content::INT_LIST),
        Property::required(REDUCTIONS, Content::INT_LIST),
    ],
    text: Notation::Custom(&Syntax { parse, print }),
    rule: Some(check),
    ..scf::STRUCTURED
};

/// The range of one counter of an `affine.parallel`.
#[derive(Clone, Debug)]
pub struct Axis {
    /// It starts at the greatest of these results of the lower map.
    pub lower: Range<usize>,
    /// It ends before the least of these results of the upper map.
    pub upper: Range<usize>,
    /// The distance between two of its values, which is positive.
    pub step: i64,
}

/// The lower and the upper map of an `affine.parallel`, and how its counters share their results.
pub fn axes(ir: &Ir, op: Op) -> Option<([Applied<'_>; 2], Vec<Axis>)> {
    let (lower, upper) = (map_in(ir, op, LOWER.map)?, map_in(ir, op, UPPER.map)?);
    let inputs = ir.operands(op).split_at_checked((lower.dims + lower.symbols) as usize)?;
    let steps = int_list(ir, op, STEPS);
    let ranges = |side: Side, total: usize| {
        let sizes =
            ir.dense_bits(ir.attr(op, side.groups)?).filter(|it| it.len() == steps.len())?;
        let mut end = 0;
        let ranges = Vec::from_iter(sizes.map(|size| {
            end += size as usize;
            end - size as usize..end
        }));
        (end == total && !ranges.iter().any(Range::is_empty)).then_some(ranges)
    };
    let (starts, ends) = (ranges(LOWER, lower.results.len())?, ranges(UPPER, upper.results.len())?);
    let axes = starts.into_iter().zip(ends).zip(steps);
    Some((
        [Applied { map: lower, inputs: inputs.0 }, Applied { map: upper, inputs: inputs.1 }],
        axes.map(|((lower, upper), step)| Axis { lower, upper, step }).collect(),
    ))
}

/// How each result of an `affine.parallel` combines what the iterations yield.
pub fn reductions(ir: &Ir, op: Op) -> Option<Vec<AtomicKind>> {
    let kind = |number: i64| AtomicKind::from_number(number.try_into().ok()?);
    int_list(ir, op, REDUCTIONS).into_iter().map(kind).collect()
}

fn check(ir: &Ir, op: Op) -> Result<()> {
    let unmatched =
        || ir.error(op, "needs a lower bound, an upper bound and a step for each counter");
    let ([_, upper], axes) = axes(ir, op).ok_or_else(unmatched)?;
    check_inputs(ir, op, Some(upper))?;
    require!(axes.iter().all(|axis| axis.step > 0), ir, op, "needs positive steps");
    let kinds = reductions(ir, op).filter(|kinds| kinds.len() == ir.results(op).len());
    let kinds = kinds.ok_or_else(|| ir.error(op, "needs one kind of reduction for each result"))?;
    for (kind, ty) in kinds.into_iter().zip(ir.result_types(op)) {
        require!(kind != AtomicKind::Assign, ir, op, "cannot reduce with `assign`");
        kind.check(ir, op, ty)?;
    }
    check_body(ir, op, ir.regions(op)[0], &vec![Type::INDEX; axes.len()], Yield)
}

/// Reads `(0, max(%i, 1))`.
fn parse_side(p: &mut Parser<'_>, state: &mut OpState, side: Side) -> Result<()> {
    let mut sizes = Vec::new();
    let (map, inputs) = p.affine_over_values(|p, expression| {
        let groups = p.list("(", ")", |p| match p.eat_keyword(side.extreme) {
            true => p.list("(", ")", &mut *expression),
            false => Ok(vec![expression(p)?]),
        })?;
        sizes.extend(groups.iter().map(|group| group.len() as u64));
        Ok(groups.concat())
    })?;
    state.operands.extend(p.resolve_all(&inputs, Type::INDEX)?);
    state.set_attr(side.map, p.ir.intern_attr(AttrData::AffineMap(map)));
    let shape = Some([Some(sizes.len() as i64)].into());
    let ty = p.ir.intern_type(TypeData::Tensor { shape, element: Type::I32, encoding: None });
    state.set_attr(side.groups, p.ir.dense_attr(ty, &sizes));
    Ok(())
}

fn parse_reduction(p: &mut Parser<'_>) -> Result<i64> {
    let (place, word) = (p.place(), p.string()?);
    let case = AtomicKind::CASES.iter().find(|case| case.0.as_bytes() == &*word);
    let unknown = || Error::new("expected a kind of reduction, such as \"addf\"").at(place);
    Ok(case.ok_or_else(unknown)?.1.into())
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let counters = p.list("(", ")", |p| Ok(NamedArgument::new(p.operand()?, Type::INDEX)))?;
    p.expect("=")?;
    parse_side(p, state, LOWER)?;
    p.expect_keyword("to")?;
    parse_side(p, state, UPPER)?;
    let (mut steps, mut kinds) = (vec![1; counters.len()], Vec::new());
    if p.eat_keyword("step") {
        steps = p.list("(", ")", Parser::integer)?;
    }
    if p.eat_keyword("reduce") {
        kinds = p.list("(", ")", parse_reduction)?;
    }
    for (name, numbers) in [(STEPS, steps), (REDUCTIONS, kinds)] {
        let items: Vec<Attr> = numbers.into_iter().map(|it| p.ir.int_attr(Type::I64, it)).collect();
        state.set_attr(name, p.ir.array_attr(items));
    }
    parse_results(p, state)?;
    parse_body(p, state, &counters, Yield)?;
    p.attr_dict(state)
}

fn print_side<'a>(
    p: &mut Printer<'_>,
    side: Side,
    bounds: Applied<'_>,
    groups: impl Iterator<Item = &'a Range<usize>>,
) {
    let texts = p.affine_over_values(bounds.map, bounds.inputs);
    p.separated(groups, |p, group| match &texts[group.clone()] {
        [only] => p.text(only),
        several => p.text(side.extreme).text("(").text(&several.join(", ")).text(")"),
    });
}

fn print(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let ir = p.ir;
    let (([lower, upper], axes), kinds) = (axes(ir, op)?, reductions(ir, op)?);
    p.text(" (").values(ir.arguments(ir.body(op)?));
    print_side(p.text(") = ("), LOWER, lower, axes.iter().map(|axis| &axis.lower));
    print_side(p.text(") to ("), UPPER, upper, axes.iter().map(|axis| &axis.upper));
    if axes.iter().any(|axis| axis.step != 1) {
        p.text(") step (").separated(&axes, |p, axis| p.int(axis.step));
    }
    if !kinds.is_empty() {
        p.text(") reduce (").separated(kinds, |p, kind| p.string(kind.word().as_bytes()));
        p.text(") -> (").types(ir.result_types(op));
    }
    print_body(p.text(")"), ir.regions(op)[0]);
    p.attr_dict(op, &[LOWER.map, LOWER.groups, UPPER.map, UPPER.groups, STEPS, REDUCTIONS]);
    Some(())
}
