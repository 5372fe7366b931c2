//! `gpu.launch`, which holds the code of its kernel.

use spirelet_form::{Content, Form, Habitat, Notation, Property, SEGMENT_SIZES, set_segments};
use spirelet_ir::{
    Ir, NamedArgument, Op, OpState, Parser, Printer, Result, Syntax, Type, Uses, Value,
};

use super::functions::{
    COORDINATES, WORKGROUP_COUNT, check_buffers, parse_buffers, print_buffers, split_attributions,
};
use super::host::{DEPENDENCIES, WAIT};
use super::launch::{COOPERATIVE, LAUNCH_FUNC, check_plain, parse_options, parse_waits};
use super::{Launch, Terminator};
use crate::operands;
use crate::regions::{check_types, parse_carried, print_carried};

/// The properties that name the module and the function that outlining makes.
const NAMES: [&str; 2] = ["module", "function"];

pub(super) const LAUNCH: Form = Form {
    // Those of `gpu.launch_func`, but for its arguments and its stream.
    operands: LAUNCH_FUNC.operands.split_at(11).0,
    properties: &[
        Property::optional(NAMES[0], Content::Symbol),
        Property::optional(NAMES[1], Content::Symbol),
        COOPERATIVE,
    ],
    regions: (1, 1),
    text: Notation::Custom(&Syntax { parse, print }),
    rule: Some(check),
    ..WAIT
};

pub(super) const TERMINATOR: Form =
    Form { traits: Form::YIELD.traits, home: Habitat::Parent(&[Launch]), ..Form::EMPTY };

/// The size of the grid and then of a block, along each axis, for either kind of launch.
pub fn launch_sizes(ir: &Ir, op: Op) -> &[Value] {
    let first = operands(ir, op, DEPENDENCIES.name).len();
    &ir.operands(op)[first..first + 6]
}

/// Reads `blocks(%x, %y, %z) in (%a = %i, %b = %j, %c = %k) threads(…) in (…) { … }`.
fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let waits = parse_waits(p, state)?;
    let (mut ids, mut sizes) = (Uses::new(), Vec::new());
    for keyword in ["blocks", "threads"] {
        p.expect_keyword(keyword)?;
        ids.extend(p.between("(", ")", Parser::operands_exactly::<3>)?);
        p.expect_keyword("in")?;
        sizes.extend(parse_carried(p)?);
        if sizes.len() != ids.len() {
            return Err(p.error(format!("`{keyword}` needs three sizes")));
        }
    }
    let given = Uses::from_iter(sizes.iter().map(|size| size.1));
    state.operands.extend(p.resolve_all(&given, Type::INDEX)?);
    let memory = parse_options(p, state)?;
    set_segments(p.ir, state, &[waits, 1, 1, 1, 1, 1, 1, 0, 0, 0, memory]);
    for name in NAMES {
        state.set_attr(
            name,
            p.eat_keyword(name).then(|| p.between("(", ")", Parser::symbol)).transpose()?,
        );
    }
    let names = ids.into_iter().chain(sizes.iter().map(|size| size.0));
    let mut arguments: Vec<_> = names.map(|name| NamedArgument::new(name, Type::INDEX)).collect();
    arguments.extend(parse_buffers(p, state)?);
    state.regions.push(p.region(&arguments)?);
    p.attr_dict(state)
}

fn print(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, arguments) = (p.ir, p.ir.arguments(p.ir.body(op)?));
    p.text(if ir.result(op).is_some() { " async" } else { "" });
    if let waits @ [_, ..] = operands(ir, op, DEPENDENCIES.name) {
        p.text(" [").values(waits).text("]");
    }
    for (keyword, first) in [(" blocks(", 0), (" threads(", 3)] {
        p.text(keyword).values(&arguments[first..first + 3]).text(") in ");
        print_carried(p, &arguments[first + 6..first + 9], &launch_sizes(ir, op)[first..]);
    }
    for &bytes in operands(ir, op, "dynamicSharedMemorySize") {
        p.text(" dynamic_shared_memory_size ").value(bytes);
    }
    for name in NAMES {
        if let Some(symbol) = ir.attr(op, name) {
            p.text(" ").text(name).text("(").attr(symbol).text(")");
        }
    }
    print_buffers(p, op);
    p.text(" ").region(ir.regions(op)[0]);
    p.attr_dict(op, &[NAMES[0], NAMES[1], SEGMENT_SIZES, WORKGROUP_COUNT]);
    Some(())
}

fn check(ir: &Ir, op: Op) -> Result<()> {
    check_plain(ir, op)?;
    let Some((body, buffers)) = ir.body(op).zip(split_attributions(ir, op)) else {
        return Err(ir.error(op, "needs a body that takes its ids, its sizes and its attributions"));
    };
    let indices = [Type::INDEX; COORDINATES];
    check_types(ir, op, ("has the sizes", launch_sizes(ir, op)), ("takes", &indices[..6]))?;
    check_types(
        ir,
        op,
        ("has a body that takes", &ir.arguments(body)[..COORDINATES]),
        ("passes it", &indices),
    )?;
    let ends = ir.blocks(ir.regions(op)[0]).iter().filter_map(|&block| ir.terminator(block));
    for end in ends.filter(|&end| ir.successor(end, 0).is_none()) {
        require!(ir.kind(end) == Terminator, ir, end, "cannot end a `gpu.launch`");
    }
    check_buffers(ir, op, buffers)
}
