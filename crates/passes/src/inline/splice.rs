//! Putting a copy of a function's body in the place of a call.

use hashbrown::HashMap;
use spirelet_dialect::{instruction_of, op};
use spirelet_grammar::{ExtSet, OperandKind};
use spirelet_ir::{
    Block, Builder, Cursor, DialectId, Ir, Op, OpKind, OpState, Region, Type, Value, ValueMap,
};

use super::callee::{Method, is_return};
use super::flatten::flatten_around;
use crate::Rewriter;

/// Inlines calls into one function. Taking them last to first keeps the split-off halves short.
pub(super) struct Splicer<'a> {
    rewriter: Rewriter<'a>,
    caller: Op,
    calls: Vec<Op>,
    /// For each split block, the runs of blocks that are to follow it, last first.
    followers: HashMap<Block, Vec<Vec<Block>>>,
}

impl<'a> Splicer<'a> {
    pub fn new(ir: &'a mut Ir, caller: Op) -> Self {
        Self { rewriter: Rewriter::new(ir), caller, calls: Vec::new(), followers: HashMap::new() }
    }

    pub fn splice(&mut self, call: Op, body: Region, method: Method) -> Option<()> {
        let first = self.rewriter.op_count();
        let copy = self.rewriter.ir.clone_region(body, &mut ValueMap::default());
        let ops = (first..self.rewriter.op_count()).map(Op::from_index);
        let returns = Vec::from_iter(ops.clone().filter(|&op| is_return(&self.rewriter, op)));
        self.drop_debug_info(ops.clone());
        for op in ops.rev() {
            if matches!(self.rewriter.kind(op), op::Variable | op::UntypedVariableKHR) {
                self.hoist_variable(op);
            }
        }
        let (entry, arguments) =
            (self.rewriter.entry_block(copy)?, self.rewriter.operands(call).to_vec());
        let results = match method {
            Method::Straight => {
                self.rewriter.inline_block(entry, Cursor::Before(call), &arguments);
                self.take_returned(*returns.first()?)
            }
            Method::Split => self.split(call, copy, &returns)?,
            Method::Group | Method::OneTripLoop => self.wrap(call, copy, &returns, method)?,
        };
        // The call holds its results until `finish`.
        self.rewriter.modify(call, |ir| ir.set_own_operands(call, &results));
        self.calls.push(call);
        Some(())
    }

    /// Erases the calls, and puts the blocks of split ones in their places.
    pub fn finish(mut self) {
        // First to last, each use moves once, even along a chain of calls that pass a value on.
        while let Some(call) = self.calls.pop() {
            let results = self.rewriter.operands(call).to_vec();
            self.rewriter.replace(call, &results);
        }
        let ir = self.rewriter.ir;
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

    /// The callee's scopes and variables would be false claims about the caller.
    fn drop_debug_info(&mut self, ops: impl DoubleEndedIterator<Item = Op>) {
        use ExtSet::{DebugInfo, OpenClDebugInfo, ShaderDebugInfo, ShaderDebugInfo100};
        for op in ops.rev() {
            let set = instruction_of(self.rewriter.kind(op)).and_then(|it| it.set());
            if matches!(
                set,
                Some(DebugInfo | OpenClDebugInfo | ShaderDebugInfo | ShaderDebugInfo100)
            ) && self.rewriter.results(op).all(|result| self.rewriter.is_unused(result))
            {
                self.rewriter.erase(op);
            }
        }
    }

    /// Variables come first in a function. An initializer becomes a store, made on every call.
    fn hoist_variable(&mut self, variable: Op) -> Option<()> {
        let (pointer, entry) = (self.rewriter.result(variable)?, self.rewriter.body(self.caller)?);
        if let Some([initial]) = self.rewriter.operands_exactly(variable) {
            self.rewriter
                .before(variable)
                .add(OpState::new(op::Store).operands([pointer, initial]));
            self.rewriter.modify(variable, |ir| ir.set_own_operands(variable, &[]));
        }
        self.rewriter.ir.insert(variable, Cursor::Start(entry));
        Some(())
    }

    fn take_returned(&mut self, exit: Op) -> Vec<Value> {
        let values = self.rewriter.operands(exit).to_vec();
        self.rewriter.erase(exit);
        values
    }

    fn split(&mut self, call: Op, copy: Region, returns: &[Op]) -> Option<Vec<Value>> {
        let (head, tail) = (self.rewriter.parent_block(call)?, self.rewriter.ir.new_block());
        let branch = match self.rewriter.kind(call).dialect {
            DialectId::Spirv => op::Branch,
            _ => self.rewriter.find_kind("cf.br")?,
        };
        let mut blocks = self.rewriter.ir.take_blocks(copy);
        let arguments = self.rewriter.operands(call).to_vec();
        self.rewriter.ir.move_tail(call, tail);
        self.rewriter.inline_block(blocks.remove(0), Cursor::End(head), &arguments);
        blocks.push(tail);
        self.followers.entry(head).or_default().push(blocks);
        Some(self.redirect(returns, branch, tail, returns.len() > 1))
    }

    fn wrap(
        &mut self,
        call: Op,
        copy: Region,
        returns: &[Op],
        method: Method,
    ) -> Option<Vec<Value>> {
        let (entry, arguments) =
            (self.rewriter.entry_block(copy)?, self.rewriter.operands(call).to_vec());
        for (parameter, argument) in
            self.rewriter.arguments(entry).to_vec().into_iter().zip(arguments)
        {
            self.rewriter.replace_value(parameter, argument);
        }
        self.rewriter.ir.retain_arguments(entry, |_| false);
        let is_loop = method == Method::OneTripLoop;
        let (kind, name, control) = if is_loop {
            flatten_around(&mut self.rewriter, copy, returns);
            let header = self.prepend_branch(copy, entry);
            self.prepend_branch(copy, header);
            let never_reached = self.rewriter.ir.add_block(copy, &[]);
            self.branch(never_reached, header);
            (op::mlir::Loop, "loop_control", OperandKind::LoopControl)
        } else {
            self.prepend_branch(copy, entry);
            (op::mlir::Selection, "selection_control", OperandKind::SelectionControl)
        };
        let merge = self.rewriter.ir.add_block(copy, &[]);
        let values = self.redirect(returns, op::Branch, merge, is_loop || returns.len() > 1);
        let ir = &mut *self.rewriter.ir;
        Builder::new(ir, Cursor::End(merge)).add(OpState::new(op::mlir::Merge).operands(values));
        let state = OpState::new(kind).results(ir.result_types(call)).region(copy);
        let state = state.attr(name, ir.spirv_enum_attr(control, 0));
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
            values = self.rewriter.operands(exit).to_vec();
            let passed = if as_arguments { &values[..] } else { &[] };
            self.rewriter.replace_with(exit, OpState::new(branch).edge(target, passed));
        }
        if as_arguments {
            let types: Vec<Type> = self.rewriter.types_of(&values).collect();
            values =
                types.into_iter().map(|ty| self.rewriter.ir.add_argument(target, ty)).collect();
        }
        values
    }

    /// Starts `region` with a new block that branches to `target`.
    fn prepend_branch(&mut self, region: Region, target: Block) -> Block {
        let block = self.rewriter.ir.new_block();
        self.rewriter.ir.insert_blocks(region, 0, &[block]);
        self.branch(block, target);
        block
    }

    fn branch(&mut self, from: Block, to: Block) {
        Builder::new(self.rewriter.ir, Cursor::End(from))
            .add(OpState::new(op::Branch).edge(to, &[]));
    }
}
