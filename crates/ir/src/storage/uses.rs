//! Def-use: which ops take a value.
//!
//! The uses of a value form a doubly linked list through a table that runs parallel to the operand
//! pool, so adding or removing one takes constant time. Reading and writing a module never asks for
//! uses, so the table is built by the first question and only kept up from then on.
//!
//! Once built, it lists exactly the operands of the ops that are in a block. Every method that
//! changes an operand, or puts an op into a block or takes it out, tells it so.

use std::iter::successors;

use hashbrown::HashSet;

use crate::{Builder, Ir, Op, OpState, Value};

/// The end of a list.
const NO_USE: u32 = u32::MAX;

/// What is known about one position in the operand pool.
#[derive(Clone, Copy)]
struct OperandLink {
    user: Op,
    older: u32,
    newer: u32,
}

/// The uses of one value.
#[derive(Clone, Copy)]
struct UseList {
    newest: u32,
    count: u32,
}

impl UseList {
    const EMPTY: Self = Self { newest: NO_USE, count: 0 };
}

#[derive(Clone, Default)]
pub(super) struct UseIndex {
    /// By position in the operand pool.
    links: Vec<OperandLink>,
    /// By value, and only as long as the last value that was ever used.
    lists: Vec<UseList>,
}

impl UseIndex {
    fn compute(ir: &Ir) -> Self {
        let mut index = Self::default();
        for user in ir.placed_ops() {
            for position in ir.operand_positions(user) {
                index.add(ir.operands[position], position, user);
            }
        }
        index
    }

    fn list(&self, value: Value) -> UseList {
        self.lists.get(value.index()).copied().unwrap_or(UseList::EMPTY)
    }

    pub fn add(&mut self, value: Value, position: usize, user: Op) {
        if self.lists.len() <= value.index() {
            self.lists.resize(value.index() + 1, UseList::EMPTY);
        }
        let list = &mut self.lists[value.index()];
        let link = OperandLink { user, older: list.newest, newer: NO_USE };
        *list = UseList { newest: position as u32, count: list.count + 1 };
        if self.links.len() <= position {
            self.links.resize(position + 1, link);
        }
        self.links[position] = link;
        if link.older != NO_USE {
            self.links[link.older as usize].newer = position as u32;
        }
    }

    pub fn remove(&mut self, value: Value, position: usize) {
        let (list, link) = (&mut self.lists[value.index()], self.links[position]);
        list.count -= 1;
        match link.newer {
            NO_USE => list.newest = link.older,
            newer => self.links[newer as usize].older = link.older,
        }
        if link.older != NO_USE {
            self.links[link.older as usize].newer = link.newer;
        }
    }
}

/// Uses. An op that is in no block uses nothing.
impl Ir {
    fn use_index(&self) -> &UseIndex {
        self.use_index.get_or_init(|| UseIndex::compute(self))
    }

    /// Each use of `value`, newest first: the op, and the number of its operand.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = (Op, usize)> + '_ {
        let index = self.use_index();
        let listed = |position: u32| (position != NO_USE).then_some(position as usize);
        let older = move |&position: &usize| listed(index.links[position].older);
        successors(listed(index.list(value).newest), older).map(move |position| {
            let user = index.links[position].user;
            (user, position - self.operand_positions(user).start)
        })
    }

    /// Each op that uses `value`, once, oldest first.
    pub fn users(&self, value: Value) -> Vec<Op> {
        let mut seen = HashSet::new();
        let users = self.uses(value).map(|(user, _)| user).filter(|&user| seen.insert(user));
        let mut users = Vec::from_iter(users);
        users.reverse();
        users
    }

    /// How many operands are `value`.
    pub fn use_count(&self, value: Value) -> usize {
        self.use_index().list(value).count as usize
    }

    /// Whether nothing uses `value`.
    pub fn is_unused(&self, value: Value) -> bool {
        self.use_count(value) == 0
    }

    /// Whether exactly one operand is `value`.
    pub fn has_one_use(&self, value: Value) -> bool {
        self.use_count(value) == 1
    }

    /// Whether nothing uses any result of `op`.
    pub fn results_are_unused(&self, op: Op) -> bool {
        self.results(op).all(|result| self.is_unused(result))
    }

    /// Makes every use of `old` a use of `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        while old != new
            && let Some((user, number)) = { self.uses(old).next() }
        {
            self.set_operand(user, number, new);
        }
    }

    /// Erases `op`, and lets `values` stand for its results.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        for (old, &new) in self.results(op).zip(values) {
            self.replace_uses(old, new);
        }
        self.erase(op);
    }

    /// Replaces `op` with a new op, which gets its origin, its result types and their names.
    pub fn replace_with(&mut self, op: Op, state: OpState) -> Op {
        let state = state.results(self.result_types(op));
        let new = Builder::before(self, op).add(state);
        for (old, new) in self.results(op).zip(self.results(new)) {
            self.set_value_name(new, self.value_name(old));
            self.replace_uses(old, new);
        }
        self.erase(op);
        new
    }

    /// Lists the operands of an op that has just entered a block, or got other operands there.
    pub(super) fn list_operands(&mut self, op: Op) {
        let positions = self.operand_positions(op);
        if let Some(index) = self.use_index.get_mut() {
            positions.for_each(|position| index.add(self.operands[position], position, op));
        }
    }

    /// Undoes [`list_operands`](Self::list_operands).
    pub(super) fn unlist_operands(&mut self, op: Op) {
        let positions = self.operand_positions(op);
        if let Some(index) = self.use_index.get_mut() {
            positions.for_each(|position| index.remove(self.operands[position], position));
        }
    }
}
