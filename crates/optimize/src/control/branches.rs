//! Folds a branch whose way is known, and drops the merge instruction of one that only leaves.

use spirelet_flat::{Arg, Body, Globals, Label, Local};
use spirelet_grammar::Opcode as Op;

use super::blocks::{ending, jump_target, naming_merge};
use crate::facts::Facts;

/// Where a conditional branch or a switch goes, if `condition` is a constant.
pub(crate) fn target_for(
    body: &Body,
    globals: &Globals,
    branch: Local,
    condition: Arg,
) -> Option<Label> {
    let bits = globals.bits(condition)?;
    match body.opcode(branch) {
        Op::BranchConditional => body.arg(branch, 2 - bits as usize).label(),
        Op::Switch => {
            // The literal of a narrow signed case is sign-extended.
            let mask = u64::MAX >> (64 - globals.width(body.type_of(globals, condition))?);
            let value = |case: &[Arg]| {
                case.iter().rev().skip(1).fold(0, |high, it| high << 32 | u64::from(it.literal()))
            };
            let mut cases = body.args(branch)[2..].split_inclusive(|arg| arg.label().is_some());
            let case = cases.find(|case| value(case) & mask == bits);
            case.map_or(Some(&body.arg(branch, 1)), <[Arg]>::last)?.label()
        }
        _ => None,
    }
}

/// Whether a branch to `target`, from the spine of a construct that merges at `merge`, is a break or
/// a continue of a construct around it.
fn leaves_for(body: &Body, target: Label, merge: Label) -> bool {
    target != merge && naming_merge(body, target).is_some()
}

pub(super) fn fold(body: &mut Body, facts: &Facts<'_>, block: Label) -> Option<()> {
    let branch = body.last(block)?;
    matches!(body.opcode(branch), Op::BranchConditional | Op::Switch).then_some(())?;
    let first = body.successors(block).next()?;
    let only = body.successors(block).all(|target| target == first).then_some(first);
    let Some(target) =
        only.or_else(|| target_for(body, facts.globals, branch, body.arg(branch, 0)))
    else {
        return drop_merge_of_exit(body, block);
    };
    let dropped = Vec::from_iter(body.successors(block).filter(|&it| it != target));
    // A loop must keep its back edge until it is dissolved.
    if dropped
        .iter()
        .any(|&it| body.continue_target(it).is_some() && body.merge_block(it) == Some(target))
    {
        return None;
    }
    let selection =
        body.merge_instruction(block).filter(|&it| body.opcode(it) == Op::SelectionMerge);
    let merge = body.merge_block(block).unwrap_or(target);
    let stays_switch = facts.is_structured && body.opcode(branch) == Op::Switch && target != merge;
    if stays_switch {
        // Breaks may still need the switch. A case that is fallen into becomes a plain block.
        let is_plain = |case| {
            let mut sources = body.predecessors(case).filter(|&source| source != block);
            sources
                .next()
                .is_none_or(|it| jump_target(body, it).is_some() && sources.next().is_none())
        };
        let can_fold = dropped.iter().all(|&case| case == merge || is_plain(case));
        (can_fold && body.args(branch).len() > 2).then_some(())?;
    }
    dropped.into_iter().for_each(|it| body.remove_incoming(block, it));
    if stays_switch {
        body.set_args(branch, &[body.arg(branch, 0), target.into()]);
        return Some(());
    }
    body.rewrite(branch, Op::Branch, &[target.into()]);
    match first_way_out(body, target, merge).filter(|_| facts.is_structured) {
        Some(way_out) => selection.into_iter().for_each(|it| body.move_before(it, way_out)),
        None => selection.into_iter().for_each(|it| body.erase(it)),
    }
    Some(())
}

/// The first conditional branch to `merge`, along the spine of one arm of a selection. It relied on
/// the selection's merge instruction, and must take that over when the selection goes.
fn first_way_out(body: &Body, mut block: Label, merge: Label) -> Option<Local> {
    if leaves_for(body, block, merge) {
        return None;
    }
    // An unstructured function can go round in a circle here.
    for _ in 0..body.label_count() {
        if block == merge {
            break;
        }
        block = match (body.merge_block(block), ending(body, block, Op::BranchConditional)) {
            (Some(nested_merge), _) => nested_merge,
            (None, Some(branch)) if body.successors(block).any(|it| it == merge) => {
                return Some(branch);
            }
            (None, _) => body.successors(block).find(|&it| !leaves_for(body, it, merge))?,
        };
    }
    None
}

/// A selection needs no merge instruction if one arm is a break or a continue, and the other has
/// one way to the merge block: no invocations have to meet again there.
fn drop_merge_of_exit(body: &mut Body, header: Label) -> Option<()> {
    ending(body, header, Op::BranchConditional)?;
    let selection =
        body.merge_instruction(header).filter(|&it| body.opcode(it) == Op::SelectionMerge)?;
    let merge = body.merge_block(header)?;
    let can_drop = has_one_plain_way_in(body, header, merge)
        && body.successors(header).any(|target| leaves_for(body, target, merge));
    can_drop.then(|| body.erase(selection))
}

/// Whether at most one edge leads to the merge block of `header`, and needs no merge instruction.
pub(super) fn has_one_plain_way_in(body: &Body, header: Label, merge: Label) -> bool {
    let mut sources = body.predecessors(merge);
    sources.next().is_none_or(|source| {
        (source == header || jump_target(body, source).is_some()) && sources.next().is_none()
    })
}
