//! Selections and loops as regions.

use spirelet_grammar::OperandKind;
use spirelet_ir::Block;

use super::vocabulary::*;
use crate::enums::{self, PrintEnum};
use crate::states::control;

#[rustfmt::skip]
pub(super) const FAMILIES: &[Family] = &[
    family(&[op::mlir::Selection], SELECTION),
    family(&[op::mlir::Loop], Form { properties: &[LOOP_CONTROL], region_rule: Some(check_loop), ..SELECTION }),
    family(&[op::mlir::Merge], Form {
        traits: Form::EMPTY.traits,
        home: Habitat::Parent(&[op::mlir::Selection, op::mlir::Loop]),
        ..Form::YIELD
    }),
];

const SELECTION_CONTROL: Property = Property::required(
    control(op::mlir::Selection).0,
    Keyword(&Angled(OperandKind::SelectionControl)),
);
const LOOP_CONTROL: Property =
    Property::required(control(op::mlir::Loop).0, Keyword(&Angled(OperandKind::LoopControl)));

const SELECTION: Form = Form {
    results: &[many("results", ANY)],
    properties: &[SELECTION_CONTROL],
    regions: (1, 1),
    home: Habitat::Function,
    text: Custom(&Syntax { parse: parse_construct, print: print_construct }),
    region_rule: Some(check_selection),
    ..Form::EMPTY
};

/// Reads `control(Unroll) -> i32, f32 { … }`.
fn parse_construct(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (name, kind) = control(state.kind);
    let mask =
        p.eat_keyword("control").then(|| p.between("(", ")", |p| enums::parse_bare(p, kind)));
    state.set_attr(name, p.ir.spirv_enum_attr(kind, mask.transpose()?.unwrap_or_default()));
    if p.eat("->") {
        state.results.extend(p.types()?);
    }
    state.regions.push(p.region(&[])?);
    Ok(())
}

fn print_construct(p: &mut Printer<'_>, op: Op) -> Option<()> {
    let (ir, (name, kind)) = (p.ir, control(p.ir.kind(op)));
    let needs_label = |entry| !ir.arguments(entry).is_empty() || ir.first_op(entry).is_none();
    has_only(ir, op, &[name]).filter(|()| !ir.body(op).is_some_and(needs_label))?;
    if let mask @ 1.. = ir.as_spirv_enum(ir.attr(op, name)?, kind)? {
        p.text(" control(").enumerant(kind, mask).text(")");
    }
    if ir.results(op).len() > 0 {
        p.text(" -> ").types(ir.result_types(op));
    }
    p.text(" ").region(ir.regions(op)[0]);
    Some(())
}

/// Checks the merge block, and returns the blocks before it. An empty region has neither.
fn check_merge(ir: &Ir, op: Op) -> Result<Option<&[Block]>> {
    let Some((&last, others)) = ir.blocks(ir.regions(op)[0]).split_last() else { return Ok(None) };
    let is_merge = |op: &Op| ir.kind(*op) == op::mlir::Merge;
    let merge = ir.ops(last).find(|&it| ir.kind(it) != op::mlir::Decorate).filter(is_merge);
    let merge = merge.ok_or_else(|| {
        ir.error(op, "needs a last block that holds a `spirv.mlir.merge` and nothing else")
    })?;
    if others.iter().filter_map(|&block| ir.last_op(block)).any(|it| is_merge(&it)) {
        return Err(ir
            .error(op, "has a `spirv.mlir.merge` before its last block")
            .with_help("branch to the last block from there"));
    }
    if !ir.operand_types(merge).eq(ir.result_types(op)) {
        let (wanted, found) =
            (ir.types_text(ir.result_types(op)), ir.types_text(ir.operand_types(merge)));
        return Err(ir.error(merge, format!("needs to yield ({wanted}), found ({found})")));
    }
    Ok(Some(others))
}

fn check_selection(ir: &Ir, op: Op) -> Result<()> {
    match check_merge(ir, op)? {
        Some([]) => Err(ir.error(op, "needs a header block before its merge block")),
        _ => Ok(()),
    }
}

fn check_loop(ir: &Ir, op: Op) -> Result<()> {
    let Some(blocks) = check_merge(ir, op)? else { return Ok(()) };
    let &[entry, header, .., latch] = blocks else {
        return Err(
            ir.error(op, "needs an entry, a header and a continue block before its merge block")
        );
    };
    let repeats = |&block: &Block| {
        ir.last_op(block).is_some_and(|end| ir.successors(end).any(|target| target == header))
    };
    let fault = if ir.first_op(entry).is_none_or(|it| ir.kind(it) != op::Branch) || !repeats(&entry)
    {
        "needs a first block that only branches to the second, its header"
    } else if !repeats(&latch) {
        "needs its last block but one, the continue block, to branch to its header"
    } else if blocks[1..blocks.len() - 1].iter().any(repeats) {
        "has a branch to its header from a block that is neither its entry nor its continue block"
    } else {
        return Ok(());
    };
    Err(ir.error(op, fault))
}
