//! Dissolves the constructs that are only there to be broken out of.
//!
//! Inlining and unrolling wrap code in loops that never repeat. Such a loop becomes a switch with one
//! case. That switch goes once it has no break, and it becomes an if once it has only one.
//!
//! Inner constructs go first. What is known of the nesting then goes stale, but only so that a
//! block seems to be nested more deeply than it is, which leaves a rule for the next sweep.

use smallvec::SmallVec;
use spirelet_flat::{Arg, Body, Label, Tags};
use spirelet_grammar::Opcode as Op;
use spirelet_graph::{Construct, Constructs};

use super::blocks::{ending, jump_target, only_predecessor};
use super::branches::{has_one_plain_way_in, target_for};
use crate::facts::Facts;

pub(super) fn dissolve_all(body: &mut Body, facts: &Facts<'_>, constructs: &Constructs) -> bool {
    let mut has_changed = false;
    for header in constructs.dominators().reverse_postorder().rev().map(Label) {
        let outcome = match body.continue_target(header) {
            Some(target) => dissolve_loop(body, facts, constructs, header, target),
            None => dissolve_switch(body, constructs, header),
        };
        has_changed |= outcome.is_some();
    }
    has_changed
}

/// Turns a loop that never takes its back edge into a switch with one case.
fn dissolve_loop(
    body: &mut Body,
    facts: &Facts<'_>,
    constructs: &Constructs,
    header: Label,
    target: Label,
) -> Option<()> {
    let (globals, merge) = (facts.globals, body.merge_block(header)?);
    let is_latch = |block: &Label| constructs.dominators().dominates(target.0, block.0);
    let is_known = |block: &Label| block.index() < constructs.dominators().node_count();
    let latch = body.predecessors(header).filter(is_known).find(is_latch)?;
    let back_edge = body.last(latch)?;
    let is_continued = body.predecessors(target).next().is_some();
    if is_continued {
        (target_for(body, globals, back_edge, body.arg(back_edge, 0))? == merge).then_some(())?;
        // The continue construct becomes plain code, which must have one plain way in.
        let is_plain = |source: Label| {
            is_known(&source)
                && constructs.at_end(source.0).innermost == Construct::Loop(header.0)
                && body.successors(source).all(|it| it == target || it == merge)
        };
        (target == header || only_predecessor(body, target).is_some_and(is_plain)).then_some(())?;
    }
    // A break from inside a switch can leave a loop, but not another switch.
    let is_in_switch =
        |block: Label| !is_known(&block) || constructs.at_end(block.0).in_switch.is_some();
    (!body.predecessors(merge).any(is_in_switch)).then_some(())?;

    body.remove_incoming(latch, header);
    if is_continued {
        body.rewrite(back_edge, Op::Branch, &[merge.into()]);
    } else {
        body.remove_incoming(latch, merge);
        body.rewrite(back_edge, Op::Unreachable, &[]);
    }
    let (merge_instruction, branch) = (body.merge_instruction(header)?, body.last(header)?);
    let case = body.add_label(Tags::default());
    body.move_tail(branch, case);
    body.rewrite(merge_instruction, Op::SelectionMerge, &[merge.into(), Arg::Literal(0)]);
    let selector = globals.zero(globals.u32_type());
    body.end_with(header, Op::Switch, &[selector.into(), case.into()], body.tags(branch));
    Some(())
}

/// Removes a switch with one case, and hands its merge block to the one branch that needs it.
fn dissolve_switch(body: &mut Body, constructs: &Constructs, header: Label) -> Option<()> {
    let switch = ending(body, header, Op::Switch).filter(|&it| body.args(it).len() == 2)?;
    let (case, merge) = (body.arg(switch, 1).label()?, body.merge_block(header)?);
    let dominators = constructs.dominators();
    let sources = SmallVec::<[Label; 3]>::from_iter(body.predecessors(merge).take(3));
    sources.iter().all(|it| it.index() < dominators.node_count()).then_some(())?;
    let spine = Construct::Case(header.0, case.0);
    let level = |block: Label| constructs.at_end(block.0).innermost;
    let fork = match sources[..] {
        [] => None,
        [source] if level(source) == spine && jump_target(body, source).is_some() => None,
        [source] if level(source) == spine => Some(source),
        [one, other] => {
            let above = std::iter::successors(Some(one.0), |&it| dominators.parent(it));
            let fork = above.map(Label).find(|it| dominators.dominates(it.0, other.0))?;
            let falls_out = |source: &Label| {
                *source == fork
                    || (jump_target(body, *source).is_some()
                        && [spine, Construct::Selection(fork.0)].contains(&level(*source)))
            };
            let is_if = constructs.at_start(fork.0).innermost == spine
                && body.continue_target(fork).is_none()
                && body.merge_block(fork).is_none_or(|own| has_one_plain_way_in(body, fork, own));
            Some((is_if && sources.iter().all(falls_out)).then_some(fork)?)
        }
        _ => return None,
    };
    let selection = body.merge_instruction(header)?;
    match fork {
        None => body.erase(selection),
        Some(fork) => {
            let branch = ending(body, fork, Op::BranchConditional)?;
            match body.merge_instruction(fork) {
                Some(own) => {
                    body.set_arg(own, 0, merge);
                    body.erase(selection);
                }
                None => body.move_before(selection, branch),
            }
        }
    }
    body.rewrite(switch, Op::Branch, &[case.into()]);
    Some(())
}
