//! The three passes that make a decoded routine ready to run.
//!
//! A step may spoil its outputs in the lanes that are not active, which lets it run with no mask.
//! That harms only lanes that have left a loop and still need a value from inside it, so such values
//! are saved on the way out. Then steps that nothing needs are dropped, and registers that live
//! within one block share rows, which keeps the rows in use within the processor's cache.

use std::ops::RangeInclusive;

use hashbrown::HashMap;
use spirelet_graph::{Graph, postorder};

use crate::routine::{
    Handover, Home, Register, RegisterRole, Registers, Routine, Space, StepBlock, Work,
};

pub(crate) fn arrange(routine: &mut Routine) {
    save_what_leaves_loops(routine);
    drop_unused(routine);
    share_rows(routine);
}

impl StepBlock {
    fn for_each_read(&mut self, mut visit: impl FnMut(&mut Register)) {
        self.steps.iter_mut().flat_map(|step| &mut step.inputs).for_each(&mut visit);
        self.for_each_read_at_end(visit);
    }

    fn for_each_read_at_end(&mut self, mut visit: impl FnMut(&mut Register)) {
        for jump in &mut self.jumps {
            jump.condition.iter_mut().for_each(|(register, _)| visit(register));
            jump.moves.iter_mut().for_each(|it| visit(&mut it.from));
        }
    }
}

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

fn save_what_leaves_loops(Routine { blocks, roles, .. }: &mut Routine) {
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
                    saved.push((home..=*around.end(), Handover { to, from, keeps_others: true }));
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

fn drop_unused(routine: &mut Routine) {
    let mut needs = vec![Registers::new(); routine.roles.len()];
    let (mut roots, mut indexes_private_memory) = (Vec::new(), false);
    for block in &routine.blocks {
        for step in &block.steps {
            match step.outputs.split_first().filter(|_| step.work.is_pure()) {
                Some((&first, others)) => {
                    needs[first.index()].extend_from_slice(&step.inputs);
                    others.iter().for_each(|other| needs[other.index()].push(first));
                }
                None => roots.extend_from_slice(&step.inputs),
            }
            indexes_private_memory |=
                matches!(&step.work, Work::Load(it) if it.space == Space::Private);
        }
        for jump in &block.jumps {
            roots.extend(jump.condition.map(|(register, _)| register));
            jump.moves.iter().for_each(|it| needs[it.to.index()].push(it.from));
        }
    }
    if indexes_private_memory {
        let memory = routine.roles.iter().zip(0..).filter(|it| *it.0 == RegisterRole::Memory);
        roots.extend(memory.map(|(_, number)| Register(number)));
    }
    let graph: Graph = needs.iter().map(|needed| needed.iter().map(|it| it.0)).collect();
    let mut is_needed = vec![false; needs.len()];
    for register in postorder(&graph, roots.iter().map(|it| it.0)) {
        is_needed[register as usize] = true;
    }
    for block in &mut routine.blocks {
        block
            .steps
            .retain(|it| !it.work.is_pure() || it.outputs.iter().any(|it| is_needed[it.index()]));
        for jump in &mut block.jumps {
            jump.moves.retain(|it| is_needed[it.to.index()]);
        }
    }
}

/// Where a register is last read.
#[derive(Clone, Copy, PartialEq)]
enum LastRead {
    Never,
    /// At the step with this position in the block that defines it. The jumps follow the last step.
    At(usize),
    /// In another block, so that it needs a row of its own.
    Elsewhere,
}

fn last_reads(routine: &mut Routine) -> Vec<LastRead> {
    let mut last = vec![LastRead::Never; routine.roles.len()];
    let mut defined_in = vec![usize::MAX; last.len()];
    for (at, block) in routine.blocks.iter_mut().enumerate() {
        let mut note = |register: Register, position, defined_in: &[usize]| {
            let is_local = defined_in[register.index()] == at;
            last[register.index()] =
                if is_local { LastRead::At(position) } else { LastRead::Elsewhere };
        };
        for (position, step) in block.steps.iter().enumerate() {
            step.inputs.iter().for_each(|&input| note(input, position, &defined_in));
            let is_temporary =
                |it: &&Register| routine.roles[it.index()] == RegisterRole::Temporary;
            step.outputs.iter().filter(is_temporary).for_each(|it| defined_in[it.index()] = at);
        }
        let end = block.steps.len();
        block.for_each_read_at_end(|register| note(*register, end, &defined_in));
    }
    last
}

fn share_rows(routine: &mut Routine) {
    let mut last = last_reads(routine);
    // All but temporaries keep their order, so named registers keep their numbers and the words of
    // a variable stay together.
    let (mut roles, mut rows) = (Vec::new(), vec![None; last.len()]);
    let add = |roles: &mut Vec<RegisterRole>, role| {
        roles.push(role);
        Register(roles.len() as u32 - 1)
    };
    for (at, &role) in
        routine.roles.iter().enumerate().filter(|it| *it.1 != RegisterRole::Temporary)
    {
        (rows[at], last[at]) = (Some(add(&mut roles, role)), LastRead::Elsewhere);
    }
    for variable in &mut routine.variables {
        if let Home::Rows { first, .. } = &mut variable.home {
            *first = rows.get(first.index()).copied().flatten().unwrap_or(Register::ZERO);
        }
    }
    let mut free = Vec::new();
    let mut row_of = |register: Register, free: Option<&mut Vec<Register>>| {
        let row = &mut rows[register.index()];
        *row.get_or_insert_with(|| {
            free.and_then(Vec::pop).unwrap_or_else(|| add(&mut roles, RegisterRole::Temporary))
        })
    };
    for block in &mut routine.blocks {
        let mut released = Vec::new();
        for (position, step) in block.steps.iter_mut().enumerate() {
            for output in &mut step.outputs {
                let read = last[output.index()];
                *output = row_of(*output, (read != LastRead::Elsewhere).then_some(&mut free));
                released.extend((read == LastRead::Never).then_some(*output));
            }
            for input in &mut step.inputs {
                let ends = last[input.index()] == LastRead::At(position);
                if ends {
                    last[input.index()] = LastRead::Never;
                }
                *input = row_of(*input, None);
                released.extend(ends.then_some(*input));
            }
            free.append(&mut released);
        }
        block.for_each_read_at_end(|register| {
            let ends = matches!(last[register.index()], LastRead::At(_));
            if ends {
                last[register.index()] = LastRead::Never;
            }
            *register = row_of(*register, None);
            free.extend(ends.then_some(*register));
        });
        let moves = block.jumps.iter_mut().flat_map(|jump| &mut jump.moves);
        moves.for_each(|it| it.to = row_of(it.to, None));
    }
    routine.roles = roles;
}
