//! An index from values to their uses, which the IR itself does not keep.
//!
//! Entries are only ever added. One that no longer holds, because its op is gone or has another
//! operand now, is dropped when it is next looked at.

use hashbrown::HashMap;
use smallvec::SmallVec;
use spirelet_ir::{Ir, Op, Value};

/// One operand of one op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Use {
    pub user: Op,
    pub index: u32,
}

impl Use {
    fn holds(self, ir: &Ir, value: Value) -> bool {
        ir.parent_block(self.user).is_some()
            && ir.operands(self.user).get(self.index as usize) == Some(&value)
    }
}

/// A map, so that indexing one small function of a large module is cheap.
#[derive(Default)]
pub(super) struct UseIndex(HashMap<Value, SmallVec<[Use; 2]>>);

impl UseIndex {
    pub fn add(&mut self, value: Value, entry: Use) {
        self.0.entry(value).or_default().push(entry);
    }

    pub fn add_operands(&mut self, ir: &Ir, user: Op) {
        for (index, &operand) in (0..).zip(ir.operands(user)) {
            self.add(operand, Use { user, index });
        }
    }

    /// Every use, oldest first. A use may be listed twice.
    pub fn all(&mut self, ir: &Ir, value: Value) -> &[Use] {
        let Some(uses) = self.0.get_mut(&value) else { return &[] };
        uses.retain(|entry| entry.holds(ir, value));
        uses
    }

    /// At least the number of uses.
    pub fn listed(&self, value: Value) -> usize {
        self.0.get(&value).map_or(0, SmallVec::len)
    }

    /// The number of uses, counted no further than two, in constant amortized time.
    pub fn count_to_two(&mut self, ir: &Ir, value: Value) -> usize {
        let Some(uses) = self.0.get_mut(&value) else { return 0 };
        let mut found = SmallVec::<[Use; 2]>::new();
        while found.len() < 2
            && let Some(entry) = uses.pop()
        {
            if entry.holds(ir, value) && !found.contains(&entry) {
                found.push(entry);
            }
        }
        uses.extend(found.iter().rev().copied());
        found.len()
    }
}
