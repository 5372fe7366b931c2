//! Removes most of the copying to and from variables, of which unoptimized shaders are full.
//!
//! A store to a fixed place in private memory is a `Keep` to its row, and a load is a `Copy` from
//! it. These passes leave many such steps with no reader, so that they are then dropped.

use crate::routine::{Home, Register, RegisterRole, Routine, Space, Work};

impl Routine {
    /// The rows of the private variables that a step reads, or else writes, at a computed place.
    pub(super) fn indexed_rows(&self, written: bool) -> Vec<Register> {
        let mut is_indexed = vec![false; self.variables.len()];
        for step in self.steps() {
            if let (Work::Load(it), false) | (Work::Store(it), true) = (&step.work, written)
                && it.space == Space::Private
            {
                match self.roles[step.inputs[0].index()] {
                    RegisterRole::Constant(variable) if (variable as usize) < is_indexed.len() => {
                        is_indexed[variable as usize] = true
                    }
                    _ => is_indexed.fill(true),
                }
            }
        }
        let rows = self.variables.iter().zip(is_indexed).flat_map(|it| match (it.0.home, it.1) {
            (Home::Rows { first, words }, true) => first.0..first.0 + words as u32,
            _ => 0..0,
        });
        rows.map(Register).collect()
    }

    /// For each register, whether it is among the [`Self::indexed_rows`] of any of these kinds.
    fn indexed(&self, kinds: &[bool]) -> Vec<bool> {
        let mut is_indexed = vec![false; self.roles.len()];
        let rows = kinds.iter().flat_map(|&written| self.indexed_rows(written));
        rows.for_each(|row| is_indexed[row.index()] = true);
        is_indexed
    }
}

/// Makes a constant of each row that is only ever given one constant. To index a table, compilers
/// copy all of it to a variable, each time.
pub(super) fn find_tables(routine: &mut Routine) {
    let mut only_value = vec![None; routine.roles.len()];
    let mut varies = routine.indexed(&[true]);
    for step in routine.steps().filter(|it| matches!(it.work, Work::Keep)) {
        let (row, value) = (step.outputs[0].index(), routine.roles[step.inputs[0].index()]);
        varies[row] |= *only_value[row].get_or_insert(value) != value;
    }
    for ((role, value), varies) in routine.roles.iter_mut().zip(only_value).zip(varies) {
        if let (Some(constant @ RegisterRole::Constant(_)), false) = (value, varies) {
            *role = constant;
        }
    }
    for block in &mut routine.blocks {
        block.steps.retain(|it| {
            !matches!(it.work, Work::Keep)
                || routine.roles[it.outputs[0].index()] == RegisterRole::Memory
        });
    }
}

/// Lets a step read the original of a copy that was made in its block, if neither has changed since.
pub(super) fn read_originals(routine: &mut Routine) {
    let (is_indexed, Routine { blocks, roles, .. }) = (routine.indexed(&[true]), routine);
    // Time counts steps. For each register: when it was last written, and what that copied.
    let mut writes: Vec<(usize, Option<Register>)> = vec![(0, None); roles.len()];
    let mut time = 0;
    for block in blocks {
        let (start, mut last_store) = (time, time);
        block.steps.retain_mut(|step| {
            time += 1;
            // Such a store may write any indexed row, even one that it has still to read.
            if matches!(&step.work, Work::Store(it) if it.space == Space::Private) {
                last_store = time;
            }
            for input in &mut step.inputs {
                if let (copied, Some(original)) = writes[input.index()]
                    && copied > start
                    && (copied > last_store
                        || !(is_indexed[input.index()] || is_indexed[original.index()]))
                    && writes[original.index()].0 < copied
                {
                    *input = original;
                }
            }
            if matches!(step.work, Work::Copy | Work::Keep) {
                if step.inputs == step.outputs {
                    return false;
                }
                writes[step.outputs[0].index()] = (time, Some(step.inputs[0]));
            }
            true
        });
    }
}

/// Drops a store that its block overwrites unread, and moves one that its block does not read to the
/// end. There it is the last reader of its value, whose row it can take.
pub(super) fn postpone_stores(routine: &mut Routine) {
    let (is_indexed, Routine { blocks, roles, .. }) = (routine.indexed(&[false, true]), routine);
    // For each register: the block of the nearest later step that uses it, and whether that reads it.
    let mut next_use = vec![(usize::MAX, false); roles.len()];
    for (at, block) in blocks.iter_mut().enumerate() {
        let (mut others, mut postponed) = (Vec::new(), Vec::new());
        for step in block.steps.drain(..).rev() {
            if matches!(step.work, Work::Keep) && !is_indexed[step.outputs[0].index()] {
                match std::mem::replace(&mut next_use[step.outputs[0].index()], (at, false)) {
                    (block, false) if block == at => continue,
                    (block, true) if block == at => {}
                    _ if roles[step.inputs[0].index()] == RegisterRole::Temporary => {
                        postponed.push(step);
                        continue;
                    }
                    _ => {}
                }
            }
            step.inputs.iter().for_each(|input| next_use[input.index()] = (at, true));
            others.push(step);
        }
        block.steps.extend(postponed.into_iter().chain(others).rev());
    }
}
