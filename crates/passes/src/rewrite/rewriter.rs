//! Changing the IR while keeping track of the ops that deserve another look.

use std::ops::Deref;

use hashbrown::HashSet;
use spirelet_ir::{Block, Builder, Cursor, Ir, Op, OpState, Value};

/// Edits the IR for a pattern, and queues the ops that each edit touches. It derefs to the [`Ir`].
///
/// New ops are noticed by their handles, so they may be made through [`ir`](Self::ir). Any other
/// edit that goes that way is sound too, but what it enables waits for the driver's next round.
pub struct Rewriter<'a> {
    /// The IR being rewritten.
    pub ir: &'a mut Ir,
    /// The ops from this handle on have not been noticed yet.
    first_new: usize,
    pub(super) worklist: Worklist,
}

impl<'a> Rewriter<'a> {
    /// A rewriter with nothing queued.
    pub fn new(ir: &'a mut Ir) -> Self {
        Self { first_new: ir.op_count(), ir, worklist: Worklist::default() }
    }

    /// A builder for ops just before `op`, with its origin.
    pub fn before(&mut self, op: Op) -> Builder<'_> {
        Builder::before(self.ir, op)
    }

    /// Makes every use of `old` a use of `new`.
    pub fn replace_value(&mut self, old: Value, new: Value) {
        self.queue_users(old);
        self.ir.replace_uses(old, new);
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
        let operands = self.operands_within(op);
        let new = self.ir.replace_with(op, state);
        self.ir.results(new).for_each(|result| self.queue_users(result));
        self.release(&operands);
        new
    }

    /// Erases an op and all inside it. Its results must have no use that stays.
    pub fn erase(&mut self, op: Op) {
        let operands = self.operands_within(op);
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
    pub fn inline_block(&mut self, block: Block, cursor: Cursor, arguments: &[Value]) {
        for argument in self.ir.arguments(block).to_vec() {
            self.queue_users(argument);
        }
        self.ir.ops(block).for_each(|op| self.worklist.push(op));
        self.ir.inline_block(block, cursor, arguments);
    }

    /// Records that `op` has changed, and had these operands before.
    pub(super) fn note_change(&mut self, op: Op, old_operands: &[Value]) {
        self.release(old_operands);
        self.worklist.push(op);
    }

    /// If `op` has many uses and the definition of its replacement is still queued, queues `op` right
    /// after that definition. Otherwise a chain of folds would hand all its uses on at every link.
    pub(super) fn postpone(&mut self, op: Op, replacement: Value) -> bool {
        const MANY: usize = 16;
        let uses = self.ir.result(op).map(|result| self.ir.use_count(result));
        let first =
            self.ir.defining_op(replacement).filter(|it| self.worklist.members.contains(it));
        let Some(first) = first.filter(|_| uses > Some(MANY)) else { return false };
        self.worklist.raise(op);
        self.worklist.raise(first);
        true
    }

    /// Queues the ops made since the last call.
    pub(super) fn notice_new_ops(&mut self) {
        for op in (self.first_new..self.ir.op_count()).map(Op::from_index) {
            self.worklist.push(op);
        }
        self.first_new = self.ir.op_count();
    }

    /// Queues the definitions that may be dead, or down to one use, now that `values` lost one.
    fn release(&mut self, values: &[Value]) {
        self.notice_new_ops();
        for &value in values {
            if let Some(definition) = self.ir.defining_op(value)
                && self.ir.use_count(value) < 2
            {
                self.worklist.push(definition);
            }
        }
    }

    /// The operands of `op` and of the ops inside it.
    fn operands_within(&self, op: Op) -> Vec<Value> {
        self.ir.walk(op).flat_map(|inner| self.ir.operands(inner)).copied().collect()
    }

    fn queue_users(&mut self, value: Value) {
        self.notice_new_ops();
        self.ir.uses(value).for_each(|(user, _)| self.worklist.push(user));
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
