//! Removing the branches, conditionals and loops whose course is known.

use hashbrown::HashMap;
use spirelet_ir::{Attr, Block, Cursor, Ir, Op, OpState, Region, Value};
use spirelet_passes::lanes::splat;
use spirelet_passes::{Pattern, Rewriter};

use super::Table;
use crate::{cf, func, gpu, scf};

pub(super) const PATTERNS: Table<Pattern> = rows! {
    cf::Assert => |rewriter, op| {
        (rewriter.constant_of(rewriter.operands(op)[0])? == Attr::TRUE).then(|| rewriter.erase(op))
    },
    cf::CondBr => |rewriter, op| take_edge(rewriter, op, chosen_by_condition(rewriter, op)?),
    cf::Switch => |rewriter, op| {
        let (cases, flag) = (cf::case_values(rewriter, op), splat(rewriter, rewriter.operands(op)[0]));
        let flag = if cases.is_empty() { 0 } else { flag?.u() };
        take_edge(rewriter, op, chosen_case(&cases, flag))
    },
    scf::If => |rewriter, op| take_region(rewriter, op, chosen_by_condition(rewriter, op)?),
    scf::IndexSwitch => |rewriter, op| {
        let selector = rewriter.constant_int(rewriter.operands(op)[0])?;
        take_region(rewriter, op, chosen_case(scf::case_values(rewriter, op), selector))
    },
    scf::ExecuteRegion => |rewriter, op| {
        if rewriter.attr(op, "no_inline").is_some() { None } else { take_region(rewriter, op, 0) }
    },
    scf::For => unroll_short_loop,
    func::Func | gpu::Func | scf::ExecuteRegion => join_blocks,
};

fn chosen_by_condition(ir: &Ir, op: Op) -> Option<usize> {
    Some(usize::from(ir.constant_int(ir.operands(op)[0])? == 0))
}

/// The number of the edge or region that a switch takes: 0 for the default.
fn chosen_case<T: PartialEq>(cases: &[T], selector: T) -> usize {
    cases.iter().position(|case| *case == selector).map_or(0, |at| at + 1)
}

fn take_edge(rewriter: &mut Rewriter<'_>, op: Op, number: usize) -> Option<()> {
    let edge = rewriter.edges(op).nth(number)?;
    rewriter.replace_with(op, OpState::new(cf::Br).edge(edge.target, edge.arguments));
    Some(())
}

/// A block that only one `cf.br` leads to continues the block of that branch.
fn join_blocks(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let region = rewriter.regions(op)[0];
    let blocks = rewriter.blocks(region).to_vec();
    let mut entries: HashMap<Block, usize> = HashMap::new();
    for end in blocks.iter().filter_map(|&block| rewriter.terminator(block)) {
        rewriter.successors(end).for_each(|target| *entries.entry(target).or_default() += 1);
    }
    for &block in &blocks {
        while let Some(branch) =
            rewriter.terminator(block).filter(|&it| rewriter.kind(it) == cf::Br)
            && let Some(next) = rewriter.successor(branch, 0)
            && next != block
            && entries[&next] == 1
        {
            let arguments = rewriter.operands(branch).to_vec();
            rewriter.inline_block(next, Cursor::Before(branch), &arguments);
            rewriter.erase(branch);
        }
    }
    let kept: Vec<Block> =
        blocks.iter().copied().filter(|&it| rewriter.first_op(it).is_some()).collect();
    rewriter.ir.take_blocks(region);
    rewriter.ir.insert_blocks(region, 0, &kept);
    (kept.len() < blocks.len()).then_some(())
}

fn take_region(rewriter: &mut Rewriter<'_>, op: Op, number: usize) -> Option<()> {
    run_once(rewriter, op, rewriter.regions(op)[number], &[])
}

/// Replaces `op` with the ops of a region of at most one block, and what they yield.
fn run_once(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    region: Region,
    arguments: &[Value],
) -> Option<()> {
    let mut results = Vec::new();
    match *rewriter.blocks(region) {
        [] => {}
        [block] => {
            let end = rewriter.terminator(block).filter(|&end| rewriter.kind(end) == scf::Yield)?;
            rewriter.inline_block(block, Cursor::Before(op), arguments);
            results.extend(rewriter.operands(end));
            rewriter.erase(end);
        }
        _ => return None,
    }
    rewriter.replace(op, &results);
    Some(())
}

/// A loop that runs no time gives its initial values, and one that runs once is its body.
fn unroll_short_loop(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (&[lower, upper, step], initial) = rewriter.operands(op).split_first_chunk()?;
    let (initial, is_unsigned) = (initial.to_vec(), rewriter.attr(op, "unsignedCmp").is_some());
    let number = |value| {
        splat(rewriter, value)
            .map(|it| if is_unsigned { i128::from(it.u()) } else { it.s().into() })
    };
    let distance = if lower == upper { 0 } else { number(upper)? - number(lower)? };
    if distance <= 0 {
        rewriter.replace(op, &initial);
        return Some(());
    }
    number(step).filter(|&step| step >= distance)?;
    run_once(rewriter, op, rewriter.regions(op)[0], &[&[lower], &*initial].concat())
}
