//! Saves the values that lanes need after they have left a loop.
//!
//! A step may spoil its outputs in the lanes that are not active, which lets it run with no mask.
//! That harms only lanes that wait after a loop while others run it again. So a value that is read
//! beyond its loop is copied on each way out, for the lanes that take it.

use std::ops::RangeInclusive;

use hashbrown::HashMap;

use crate::routine::{Handover, Register, RegisterRole, Routine, StepBlock};

/// For each block, the blocks of the innermost loop around it.
fn innermost_loops(blocks: &[StepBlock]) -> Vec<Option<RangeInclusive<usize>>> {
    let mut loops = vec![None; blocks.len()];
    let mut open: Vec<RangeInclusive<usize>> = Vec::new();
    for (at, block) in blocks.iter().enumerate().rev() {
        while open.pop_if(|inner| *inner.start() > at).is_some() {}
        open.extend(block.jumps.iter().filter(|it| it.target <= at).map(|it| it.target..=at));
        loops[at] = open.last().cloned();
    }
    loops
}

pub(super) fn save_what_leaves_loops(Routine { blocks, roles, .. }: &mut Routine) {
    let loops = innermost_loops(blocks);
    let mut defined_in = vec![0; roles.len()];
    for (at, block) in blocks.iter().enumerate() {
        let results = block.steps.iter().flat_map(|step| &step.outputs).map(|&it| (it, at));
        let phis =
            block.jumps.iter().flat_map(|jump| jump.moves.iter().map(|it| (it.to, jump.target)));
        for (register, block) in results.chain(phis) {
            if roles[register.index()] == RegisterRole::Temporary {
                defined_in[register.index()] = block;
            }
        }
    }
    let (mut copies, mut saved) = (HashMap::new(), Vec::new());
    for (at, block) in blocks.iter_mut().enumerate() {
        block.for_each_read(|register| {
            let (from, home) = (*register, defined_in[register.index()]);
            if let Some(around) = loops[home].as_ref().filter(|around| !around.contains(&at)) {
                *register = *copies.entry(from).or_insert_with(|| {
                    let to = Register(roles.len() as u32);
                    roles.push(RegisterRole::Temporary);
                    let handover = Handover { to, from, keeps_others: true, ends_source: false };
                    saved.push((home..=*around.end(), handover));
                    to
                });
            }
        });
    }
    for (rest_of_loop, handover) in saved {
        let last = *rest_of_loop.end();
        let jumps = blocks[rest_of_loop].iter_mut().flat_map(|block| &mut block.jumps);
        jumps.filter(|jump| jump.target > last).for_each(|jump| jump.moves.push(handover));
    }
}
