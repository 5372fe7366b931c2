//! Putting a copy of a function's body in the place of a call.
//!
//! The body is cloned, its variables move to the caller's first block, and its returns are
//! rewritten by the method that `callee` chose. A call stays in place meanwhile, with the returned
//! values as its operands. `finish` then replaces all calls and orders the new blocks at once,
//! which keeps many calls in one function linear.

use hashbrown::HashMap;
use spirelet_dialect::{instruction_of, op, states};
use spirelet_grammar::ExtSet;
use spirelet_ir::{
    Block, Builder, Cursor, DialectId, Ir, Op, OpKind, OpState, Region, Type, Value, ValueMap,
};

use super::callee::{Splicing, is_return};
use crate::flatten_around;

/// Inlines calls into one function. Taking them last to first keeps the split-off halves short.
pub(super) struct Splicer<'a> {
    ir: &'a mut Ir,
    caller: Op,
    calls: Vec<Op>,
    /// For each split block, the runs of blocks that are to follow it, last first.
    followers: HashMap<Block, Vec<Vec<Block>>>,
}

impl<'a> Splicer<'a> {
    pub fn new(ir: &'a mut Ir, caller: Op) -> Self {
        Self { ir, caller, calls: Vec::new(), followers: HashMap::new() }
    }

    pub fn splice(&mut self, call: Op, body: Region, method: Splicing) -> Option<()> {
        let first = self.ir.op_count();
        let copy = self.ir.clone_region(body, &mut ValueMap::default());
        let ops = (first..self.ir.op_count()).map(Op::from_index);
        let returns = Vec::from_iter(ops.clone().filter(|&op| is_return(self.ir, op)));
        self.drop_debug_info(ops.clone());
        for op in ops.rev() {
            if matches!(self.ir.kind(op), op::Variable | op::UntypedVariableKHR) {
                self.hoist_variable(op);
            }
        }
        let (entry, arguments) = (self.ir.entry_block(copy)?, self.ir.operands(call).to_vec());
        let results = match method {
            Splicing::Straight => {
                self.ir.inline_block(entry, Cursor::Before(call), &arguments);
                self.take_returned(*returns.first()?)
            }
            Splicing::Split => self.split(call, copy, &returns)?,
            Splicing::Group | Splicing::OneTripLoop => self.wrap(call, copy, &returns, method)?,
        };
        // The call holds its results until `finish`.
        self.ir.set_own_operands(call, &results);
        self.calls.push(call);
        Some(())
    }

    /// Erases the calls, and puts the blocks of split ones in their places.
    pub fn finish(mut self) {
        // First to last, each use moves once, even along a chain of calls that pass a value on.
        while let Some(call) = self.calls.pop() {
            let results = self.ir.operands(call).to_vec();
            self.ir.replace_op(call, &results);
        }
        for op in self.ir.collect_ops(self.caller) {
            if self.ir.kind(op) == op::LoopMerge {
                self.separate_continue_target(op);
            }
        }
        let ir = self.ir;
        let regions = self.followers.keys().filter_map(|&block| ir.block_region(block));
        for region in std::collections::BTreeSet::from_iter(regions) {
            for block in ir.take_blocks(region) {
                let runs = self.followers.remove(&block).unwrap_or_default();
                for block in std::iter::once(block).chain(runs.into_iter().rev().flatten()) {
                    ir.append_block(region, block);
                }
            }
        }
    }

    /// A loop's header can be its own continue target only while it is the loop's one block. If a
    /// construct has come into it, its branch moves to a new block, which becomes the continue target.
    fn separate_continue_target(&mut self, marker: Op) -> Option<()> {
        let ir = &mut *self.ir;
        let (header, merge_token) = (ir.parent_block(marker)?, ir.result(marker)?);
        let branch = ir.last_op(header).filter(|&it| ir.successors(it).any(|to| to == header))?;
        ir.ops(header).find(|&it| matches!(ir.kind(it), op::mlir::Selection | op::mlir::Loop))?;
        let mut state = OpState::new(op::LoopMerge).results([Type::NONE; 2]);
        state.add_entries(ir.entries(ir.attrs(marker)));
        let new_marker = Builder::before(ir, marker).add(state);
        let tokens = Vec::from_iter(ir.results(new_marker));
        ir.replace_uses(merge_token, tokens[0]);
        ir.erase(marker);
        let latch = ir.new_block();
        ir.append(latch, &OpState::new(op::mlir::Label).operands([tokens[1]]));
        ir.insert(branch, Cursor::End(latch));
        self.branch(header, latch);
        self.followers.entry(header).or_default().push(vec![latch]);
        Some(())
    }

    /// The callee's scopes and variables would be false claims about the caller.
    fn drop_debug_info(&mut self, ops: impl DoubleEndedIterator<Item = Op>) {
        for op in ops.rev() {
            let set = instruction_of(self.ir.kind(op)).and_then(|it| it.set());
            if set.is_some_and(ExtSet::is_debug_info) && self.ir.results_are_unused(op) {
                self.ir.erase(op);
            }
        }
    }

    /// Variables come first in a function. An initializer becomes a store, made on every call.
    fn hoist_variable(&mut self, variable: Op) -> Option<()> {
        let (pointer, entry) = (self.ir.result(variable)?, self.ir.body(self.caller)?);
        if let Some([initial]) = self.ir.operands_exactly(variable) {
            Builder::before(self.ir, variable)
                .add(OpState::new(op::Store).operands([pointer, initial]));
            self.ir.set_own_operands(variable, &[]);
        }
        self.ir.insert(variable, Cursor::Start(entry));
        Some(())
    }

    fn take_returned(&mut self, exit: Op) -> Vec<Value> {
        let values = self.ir.operands(exit).to_vec();
        self.ir.erase(exit);
        values
    }

    fn split(&mut self, call: Op, copy: Region, returns: &[Op]) -> Option<Vec<Value>> {
        let (head, tail) = (self.ir.parent_block(call)?, self.ir.new_block());
        let branch = match self.ir.kind(call).dialect {
            DialectId::Spirv => op::Branch,
            _ => self.ir.find_kind("cf.br")?,
        };
        let mut blocks = self.ir.take_blocks(copy);
        let arguments = self.ir.operands(call).to_vec();
        self.ir.move_tail(call, tail);
        self.ir.inline_block(blocks.remove(0), Cursor::End(head), &arguments);
        blocks.push(tail);
        self.followers.entry(head).or_default().push(blocks);
        Some(self.redirect(returns, branch, tail, returns.len() > 1))
    }

    fn wrap(
        &mut self,
        call: Op,
        copy: Region,
        returns: &[Op],
        method: Splicing,
    ) -> Option<Vec<Value>> {
        let (entry, arguments) = (self.ir.entry_block(copy)?, self.ir.operands(call).to_vec());
        for (parameter, argument) in self.ir.arguments(entry).to_vec().into_iter().zip(arguments) {
            self.ir.replace_uses(parameter, argument);
        }
        self.ir.retain_arguments(entry, |_| false);
        let is_loop = method == Splicing::OneTripLoop;
        let kind = if is_loop {
            flatten_around(self.ir, copy, returns);
            let header = self.prepend_branch(copy, entry);
            self.prepend_branch(copy, header);
            let never_reached = self.ir.add_block(copy, &[]);
            self.branch(never_reached, header);
            op::mlir::Loop
        } else {
            self.prepend_branch(copy, entry);
            op::mlir::Selection
        };
        let merge = self.ir.add_block(copy, &[]);
        let values = self.redirect(returns, op::Branch, merge, is_loop || returns.len() > 1);
        let ir = &mut *self.ir;
        Builder::new(ir, Cursor::End(merge)).add(OpState::new(op::mlir::Merge).operands(values));
        let state = states::construct(ir, kind).results(ir.result_types(call)).region(copy);
        let construct = Builder::before(ir, call).add(state);
        Some(ir.results(construct).collect())
    }

    /// Turns each return into a branch to `target`, and gives the returned values as seen there.
    fn redirect(
        &mut self,
        returns: &[Op],
        branch: OpKind,
        target: Block,
        as_arguments: bool,
    ) -> Vec<Value> {
        let mut values = Vec::new();
        for &exit in returns {
            values = self.ir.operands(exit).to_vec();
            let passed = if as_arguments { &values[..] } else { &[] };
            self.ir.replace_with(exit, OpState::new(branch).edge(target, passed));
        }
        if as_arguments {
            let types: Vec<Type> = self.ir.types_of(&values).collect();
            values = types.into_iter().map(|ty| self.ir.add_argument(target, ty)).collect();
        }
        values
    }

    /// Starts `region` with a new block that branches to `target`.
    fn prepend_branch(&mut self, region: Region, target: Block) -> Block {
        let block = self.ir.new_block();
        self.ir.insert_blocks(region, 0, &[block]);
        self.branch(block, target);
        block
    }

    fn branch(&mut self, from: Block, to: Block) {
        self.ir.append(from, &OpState::new(op::Branch).edge(to, &[]));
    }
}
