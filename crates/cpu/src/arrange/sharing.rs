//! Lets registers that live within one block share rows, which keeps the rows in use in the cache.

use hashbrown::HashSet;

use crate::routine::{Home, Register, RegisterRole, Routine, Work};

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

pub(super) fn share_rows(routine: &mut Routine) {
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
                    if matches!(step.work, Work::Keep) {
                        step.work = Work::Move;
                    }
                }
                *input = row_of(*input, None);
                released.extend(ends.then_some(*input));
            }
            free.append(&mut released);
        }
        for jump in &mut block.jumps {
            let mut later = HashSet::new();
            for it in jump.moves.iter_mut().rev() {
                it.ends_source =
                    matches!(last[it.from.index()], LastRead::At(_)) && later.insert(it.from);
            }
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
