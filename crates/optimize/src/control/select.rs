//! If-conversion: runs both arms of a short selection, and picks their values with `OpSelect`.
//!
//! Each arm must be straight code that can be speculated. Inner selections go first, so that their
//! results can be part of an outer arm. The emptied blocks are left for pruning.

use spirelet_flat::{Arg, Body, Label, Local};
use spirelet_grammar::{Opcode as Op, SelectionControl, Version};

use super::blocks::{ending, jump_target, naming_merge, only_predecessor};
use crate::facts::{Facts, Goal};
use crate::hoist::{can_speculate, cost};

/// The most that both arms may cost together, for speed and for size.
const COST_FOR_SPEED: usize = 8;
const COST_FOR_SIZE: usize = 32;

/// The most instructions in an arm, whatever they cost. A selection may ask to be flattened.
const ARM_LENGTH: usize = 128;

/// One way from a conditional branch to where the ways meet.
struct Arm {
    code: Vec<Local>,
    /// The block that has the edge to `join`.
    last: Label,
    join: Label,
}

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    let headers = body.layout().into_iter().rev();
    let has_changed = headers.filter(|&header| convert(body, facts, header).is_some()).count() > 0;
    if has_changed {
        body.prune(facts.globals);
    }
    has_changed
}

fn follow(body: &Body, facts: &Facts<'_>, header: Label, start: Label) -> Option<Arm> {
    let (mut arm, mut length) = (Arm { code: Vec::new(), last: header, join: start }, 0);
    while only_predecessor(body, arm.join).is_some() && naming_merge(body, arm.join).is_none() {
        let next = jump_target(body, arm.join)?;
        for local in body.code(arm.join) {
            length += 1;
            (length <= ARM_LENGTH).then_some(())?;
            if body.next(local).is_some() && body.operator(local).debug_role().is_none() {
                arm.code.push(can_speculate(body, facts, local).then_some(local)?);
            }
        }
        (arm.last, arm.join) = (arm.join, next);
    }
    Some(arm)
}

fn convert(body: &mut Body, facts: &Facts<'_>, header: Label) -> Option<()> {
    let globals = facts.globals;
    let branch = ending(body, header, Op::BranchConditional)?;
    let (condition, selection) = (body.arg(branch, 0), body.merge_instruction(header));
    let control = match selection {
        Some(it) if body.opcode(it) == Op::SelectionMerge => {
            SelectionControl(body.arg(it, 1).literal())
        }
        None if !facts.is_structured => SelectionControl(0),
        _ => return None,
    };
    let yes = follow(body, facts, header, body.arg(branch, 1).label()?)?;
    let no = follow(body, facts, header, body.arg(branch, 2).label()?)?;
    let join = yes.join;
    let allowed = match facts.goal {
        _ if control.contains(SelectionControl::DontFlatten) => return None,
        _ if control.contains(SelectionControl::Flatten) => usize::MAX,
        Goal::Speed => COST_FOR_SPEED,
        Goal::Size => COST_FOR_SIZE,
    };
    let code = || yes.code.iter().chain(&no.code).copied();
    let selects_composites = globals.version >= Version::new(1, 4);
    let can_select = |phi: Local| {
        facts.is_data(body.ty(phi))
            && match globals.opcode(body.ty(phi)) {
                Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector => true,
                Op::TypeMatrix => selects_composites,
                _ => false,
            }
    };
    let is_diamond = no.join == join
        && yes.last != no.last
        && body.merge_block(header).is_none_or(|merge| merge == join)
        && body.continue_target(join).is_none()
        && body.predecessors(join).nth(2).is_none();
    let pays = code().map(|local| cost(body, local)).sum::<usize>() <= allowed;
    (is_diamond && pays && body.phis(join).all(can_select)).then_some(())?;

    selection.into_iter().for_each(|selection| body.erase(selection));
    code().for_each(|local| body.move_before(local, branch));
    for phi in Vec::from_iter(body.phis(join)) {
        let [if_true, if_false] =
            [body.incoming_from(phi, yes.last)?, body.incoming_from(phi, no.last)?];
        let mut condition = condition;
        // Before SPIR-V 1.4, a vector is selected lane by lane.
        if let Some(count) = globals.part_count(body.ty(phi)).filter(|_| !selects_composites) {
            let (ty, lanes) =
                (globals.vector_type(globals.bool_type(), count), vec![condition; count as usize]);
            condition = Arg::from(body.insert(branch, Op::CompositeConstruct, ty, &lanes));
        }
        body.rewrite(phi, Op::Select, &[condition, if_true, if_false]);
        body.move_before(phi, branch);
    }
    // The arms must stop leading to the join now, or an outer selection would see three ways there.
    for last in [yes.last, no.last].into_iter().filter(|&last| last != header) {
        body.rewrite(body.last(last)?, Op::Unreachable, &[]);
    }
    body.rewrite(branch, Op::Branch, &[join.into()]);
    Some(())
}
