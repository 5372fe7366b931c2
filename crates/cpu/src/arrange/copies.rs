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
}

/// Makes a constant of each row that is only ever given one constant. To index a table, compilers
/// copy all of it to a variable, each time.
pub(super) fn find_tables(routine: &mut Routine) {
    let mut only_value = vec![None; routine.roles.len()];
    let mut varies = vec![false; only_value.len()];
    routine.indexed_rows(true).into_iter().for_each(|row| varies[row.index()] = true);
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
pub(super) fn read_originals(Routine { blocks, roles, .. }: &mut Routine) {
    // Time counts steps. For each register: when it was last written, and what that copied.
    let mut writes: Vec<(usize, Option<Register>)> = vec![(0, None); roles.len()];
    let mut time = 0;
    for block in blocks {
        let mut known_since = time;
        block.steps.retain_mut(|step| {
            time += 1;
            // Such a store may write any row, even one that it has still to read.
            if matches!(&step.work, Work::Store(it) if it.space == Space::Private) {
                known_since = time;
            }
            for input in &mut step.inputs {
                if let (copied, Some(original)) = writes[input.index()]
                    && copied > known_since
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
