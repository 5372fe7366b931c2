//! Changing the IR while keeping track of uses, and of the ops that deserve another look.

use std::ops::Deref;

use hashbrown::HashSet;
use spirelet_ir::{Block, Builder, Cursor, Ir, Op, OpState, Value};

use super::uses::UseIndex;

/// Replaces and erases ops inside one root op. It derefs to the [`Ir`].
///
/// Ops may be made, moved and erased through [`ir`](Self::ir) as well: new ones are noticed by
/// their handles. Only giving an existing op new operands must go through [`modify`](Self::modify).
pub struct Rewriter<'a> {
    /// The IR being rewritten.
    pub ir: &'a mut Ir,
    root: Op,
    /// Built by the first query.
    uses: Option<UseIndex>,
    /// The ops from this handle on have not been noticed yet.
    first_new: usize,
    pub(super) worklist: Worklist,
}

impl<'a> Rewriter<'a> {
    /// A rewriter for the ops inside `root`.
    pub fn new(ir: &'a mut Ir, root: Op) -> Self {
        Self { first_new: ir.op_count(), ir, root, uses: None, worklist: Worklist::default() }
    }

    /// A rewriter that builds its index now, so that blocks may leave `root` for a while.
    pub(crate) fn indexed(ir: &'a mut Ir, root: Op) -> Self {
        let mut rewriter = Self::new(ir, root);
        rewriter.index();
        rewriter
    }

    /// A builder for ops just before `op`, with its origin.
    pub fn before(&mut self, op: Op) -> Builder<'_> {
        Builder::before(self.ir, op)
    }

    /// Each op that uses `value`, once.
    pub fn users(&mut self, value: Value) -> Vec<Op> {
        let (ir, uses) = self.index();
        let mut seen = HashSet::new();
        uses.all(ir, value).iter().map(|entry| entry.user).filter(|&op| seen.insert(op)).collect()
    }

    /// Whether nothing uses `value`.
    pub fn is_unused(&mut self, value: Value) -> bool {
        self.count_uses(value) == 0
    }

    /// Whether exactly one operand is `value`.
    pub fn has_one_use(&mut self, value: Value) -> bool {
        self.count_uses(value) == 1
    }

    /// Makes every use of `old` a use of `new`.
    pub fn replace_value(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        let (ir, uses) = self.index();
        let moved = uses.all(ir, old).to_vec();
        for &entry in moved.iter().rev() {
            ir.operands_mut(entry.user)[entry.index as usize] = new;
            uses.add(new, entry);
        }
        for entry in moved.iter().rev() {
            self.worklist.push(entry.user);
        }
    }

    /// Erases `op`, and lets `values` stand for its results.
    pub fn replace(&mut self, op: Op, values: &[Value]) {
        for (old, &new) in self.ir.results(op).zip(values) {
            self.replace_value(old, new);
        }
        self.erase(op);
    }

    /// Replaces `op` with a new op, which gets its result types and their names.
    pub fn replace_with(&mut self, op: Op, state: OpState) -> Op {
        let state = state.results(self.ir.result_types(op));
        let new = self.before(op).add(state);
        for (old, new) in self.ir.results(op).zip(self.ir.results(new)) {
            self.ir.set_value_name(new, self.ir.value_name(old));
            self.replace_value(old, new);
        }
        self.erase(op);
        new
    }

    /// Erases an op and all inside it. Its results must have no use that stays.
    pub fn erase(&mut self, op: Op) {
        let operands: Vec<Value> = match self.ir.regions(op) {
            [] => self.ir.operands(op).to_vec(),
            _ => self.ir.walk(op).flat_map(|inner| self.ir.operands(inner)).copied().collect(),
        };
        self.ir.erase(op);
        self.release(&operands);
    }

    /// Runs `change`, which may give `op` other operands, edges and attributes.
    pub fn modify<T>(&mut self, op: Op, change: impl FnOnce(&mut Ir) -> T) -> T {
        let operands = self.ir.operands(op).to_vec();
        let outcome = change(self.ir);
        self.note_change(op, &operands);
        outcome
    }

    /// Moves the ops of `block` to `cursor`, and lets `arguments` stand for the block's own.
    pub fn inline_block(&mut self, block: Block, mut cursor: Cursor, arguments: &[Value]) {
        for (old, &new) in self.ir.arguments(block).to_vec().into_iter().zip(arguments) {
            self.replace_value(old, new);
        }
        while let Some(op) = self.ir.first_op(block) {
            self.ir.insert(op, cursor);
            self.worklist.push(op);
            cursor = Cursor::After(op);
        }
    }

    /// Records that `op` has changed, and had these operands before.
    pub(super) fn note_change(&mut self, op: Op, old_operands: &[Value]) {
        let (ir, uses) = self.index();
        uses.add_operands(ir, op);
        self.release(old_operands);
        self.worklist.push(op);
    }

    /// If `op` has many uses and the definition of its replacement is still queued, queues `op` right
    /// after that definition. Otherwise a chain of folds would hand all its uses on at every link.
    pub(super) fn postpone(&mut self, op: Op, replacement: Value) -> bool {
        const MANY: usize = 16;
        let listed = self.uses.as_ref().zip(self.ir.result(op)).map(|(uses, it)| uses.listed(it));
        let first =
            self.ir.defining_op(replacement).filter(|it| self.worklist.members.contains(it));
        let Some(first) = first.filter(|_| listed > Some(MANY)) else { return false };
        self.worklist.raise(op);
        self.worklist.raise(first);
        true
    }

    /// Indexes and queues the ops made since the last call.
    pub(super) fn notice_new_ops(&mut self) {
        for op in (self.first_new..self.ir.op_count()).map(Op::from_index) {
            if let Some(uses) = &mut self.uses {
                uses.add_operands(self.ir, op);
            }
            self.worklist.push(op);
        }
        self.first_new = self.ir.op_count();
    }

    /// Queues the definitions that may be dead, or down to one use, now that `values` lost one.
    fn release(&mut self, values: &[Value]) {
        for &value in values {
            if let Some(definition) = self.ir.defining_op(value)
                && self.count_uses(value) < 2
            {
                self.worklist.push(definition);
            }
        }
    }

    fn count_uses(&mut self, value: Value) -> usize {
        let (ir, uses) = self.index();
        uses.count_to_two(ir, value)
    }

    fn index(&mut self) -> (&mut Ir, &mut UseIndex) {
        self.notice_new_ops();
        let uses = self.uses.get_or_insert_with(|| {
            let mut uses = UseIndex::default();
            self.ir.walk(self.root).for_each(|op| uses.add_operands(self.ir, op));
            uses
        });
        (self.ir, uses)
    }
}

impl Deref for Rewriter<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

/// A stack of ops, in which each stands at most once.
#[derive(Default)]
pub(super) struct Worklist {
    stack: Vec<Op>,
    members: HashSet<Op>,
}

impl Worklist {
    pub fn push(&mut self, op: Op) {
        if self.members.insert(op) {
            self.stack.push(op);
        }
    }

    pub fn pop(&mut self) -> Option<Op> {
        std::iter::from_fn(|| self.stack.pop()).find(|op| self.members.remove(op))
    }

    /// Moves `op` to the top. Its old entry stays behind, and is skipped.
    fn raise(&mut self, op: Op) {
        self.members.insert(op);
        self.stack.push(op);
    }

    pub fn reverse(&mut self) {
        self.stack.reverse();
    }

    pub fn clear(&mut self) {
        self.stack.clear();
        self.members.clear();
    }
}
