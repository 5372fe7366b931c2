//! Flattens the regions of a function into blocks.
//!
//! The first block of a region goes on in the block that holds the region's op, and the ops after
//! it go on in the region's merge block. So a region adds no block that a binary would not have.

use smallvec::smallvec;
use spirelet_dialect::{op, states};
use spirelet_grammar::Opcode;
use spirelet_grammar::limits::REGION_DEPTH;
use spirelet_ir::{Block, Op, Result, Value, ValueDef, deeper};
use spirelet_words::Id;

use super::blocks::{ENTRY, NamedBlock};
use super::{Exporter, Words};

/// The construct that a block's branch opens.
#[derive(Clone, Copy)]
struct OpenedConstruct {
    /// The region's op, or the marker that stands for the merge instruction.
    op: Op,
    merge: NamedBlock,
    /// For a loop.
    continued: Option<NamedBlock>,
}

impl Exporter<'_> {
    /// Writes the blocks of the current function, but for the first `skipped` ops of its `entry`.
    pub(super) fn flatten(&mut self, entry: Block, rest: &[Block], skipped: usize) -> Result<()> {
        let function = self.op;
        self.start_body();
        self.block(entry, skipped, None)?;
        for &block in rest {
            self.start_block(block);
            self.block(block, 0, None)?;
        }
        self.op = function;
        self.write_body()
    }

    /// Adds the ops of `block` to the open binary block, but for the first `skipped`. `header` is
    /// the construct that it opens.
    fn block(
        &mut self,
        block: Block,
        skipped: usize,
        mut header: Option<OpenedConstruct>,
    ) -> Result<()> {
        let (ir, first) = (self.ir, self.body.open);
        for op in ir.ops(block).skip(skipped) {
            self.op = op;
            if self.body.open.is_none() {
                return Err(self.error("follows the op that ends its block"));
            }
            match ir.kind(op) {
                op::mlir::Selection | op::mlir::Loop => deeper(|| self.construct(op))?,
                op::Branch | op::BranchConditional | op::Switch => self.branch(header, first)?,
                op::SelectionMerge | op::LoopMerge => header = Some(self.flat_header()?),
                op::mlir::Label | op::mlir::ContinueTarget => self.label()?,
                op::mlir::Decorate => self.decorate_local()?,
                op::mlir::Merge if self.body.merge_ops.last() == Some(&op) => return Ok(()),
                op::mlir::Merge => {
                    return Err(self.error("must end the last block of a selection or a loop"));
                }
                _ => self.instruction_op(op)?,
            }
        }
        if self.body.open.is_some() {
            self.op = ir.last_op(block).or(ir.block_op(block)).unwrap_or(self.op);
            let error = self.error("leaves a block without a terminator");
            return Err(error.with_help("end the block with a branch or a return"));
        }
        Ok(())
    }

    fn construct(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        let blocks = ir.regions(op).first().map_or(&[][..], |&region| ir.blocks(region));
        let Some((&last, rest)) = blocks.split_last() else { return Ok(()) };
        let merge_op = ir.last_op(last).filter(|&it| ir.kind(it) == op::mlir::Merge);
        let merge_op = merge_op.ok_or_else(|| self.error("must end with a `spirv.mlir.merge`"))?;
        if !ir.operand_types(merge_op).eq(ir.result_types(op)) {
            return Err(self.error("has results that differ from the values that it yields"));
        }
        if self.body.merge_ops.len() >= REGION_DEPTH {
            return Err(self.error(format!("is nested over the limit of {REGION_DEPTH} deep")));
        }
        let is_loop = ir.kind(op) == op::mlir::Loop;
        let continued = rest.last().filter(|_| is_loop).map(|&block| NamedBlock::Block(block));
        let header = OpenedConstruct { op, merge: NamedBlock::Block(last), continued };
        if self.quirks.splits_blocks && !is_loop {
            self.split_block()?;
        }
        self.body.merge_ops.push(merge_op);
        for (index, &block) in blocks.iter().enumerate() {
            if index > 0 {
                self.start_block(block);
            }
            self.block(
                block,
                0,
                Some(header).filter(|_| index == usize::from(is_loop) && block != last),
            )?;
        }
        self.body.merge_ops.pop();
        for (result, &yielded) in ir.results(op).zip(ir.operands(merge_op)) {
            let id = self.value_id(result)?;
            // A phi of the merge block shows its name where it is used, on the result.
            if ir.value_def(yielded) == ValueDef::Argument(last) && ir.value_name(yielded).is_none()
            {
                self.name_value(id, result)?;
            }
        }
        Ok(())
    }

    fn flat_header(&self) -> Result<OpenedConstruct> {
        let mut tokens = self.ir.results(self.op).map(NamedBlock::Token);
        let merge =
            tokens.next().ok_or_else(|| self.error("needs a result for its merge block"))?;
        let is_loop = self.ir.kind(self.op) == op::LoopMerge;
        let continued = is_loop.then(|| tokens.next().unwrap_or(NamedBlock::Header));
        Ok(OpenedConstruct { op: self.op, merge, continued })
    }

    fn label(&mut self) -> Result<()> {
        let (ir, op) = (self.ir, self.op);
        let target = match (ir.kind(op), ir.operands(op)) {
            (op::mlir::Label, &[token]) => Some(NamedBlock::Token(token)),
            (op::mlir::ContinueTarget, []) => {
                let region = ir.enclosing(op, op::mlir::Loop).map(|it| ir.regions(it)[0]);
                region
                    .and_then(|it| ir.blocks(it).iter().nth_back(1))
                    .map(|&it| NamedBlock::Block(it))
            }
            _ => None,
        };
        self.mark(target.ok_or_else(|| self.error("belongs to no construct"))?)
    }

    /// Ends the open block with a branch. `first` is the binary block that its IR block began in.
    fn branch(&mut self, header: Option<OpenedConstruct>, first: Option<usize>) -> Result<()> {
        let (ir, op) = (self.ir, self.op);
        self.body.end_prologue();
        self.follow_line()?;
        match header {
            Some(OpenedConstruct { continued: None, .. }) if ir.kind(op) == op::Branch => {}
            Some(header) => self.merge_instruction(header, first.unwrap_or(ENTRY))?,
            None => {}
        }
        self.op = op;
        let labels = self.add_edges()?;
        let (opcode, words): (_, Words) = match (ir.kind(op), ir.own_operands(op), &labels[..]) {
            (op::Branch, [], [_]) => (Opcode::Branch, labels),
            (op::BranchConditional, &[condition], &[yes, no]) => {
                let mut words: Words = smallvec![self.value_id(condition)?, yes, no];
                let weights = ir.attr(op, "branch_weights").map(|it| self.items(it)).transpose()?;
                for &weight in weights.unwrap_or_default() {
                    words.push(self.word(weight)?);
                }
                (Opcode::BranchConditional, words)
            }
            (op::Switch, &[selector], [default, cases @ ..]) => {
                (Opcode::Switch, self.switch(selector, *default, cases)?)
            }
            _ => return Err(self.error("has the wrong number of operands or targets")),
        };
        self.push_code(opcode, &words)?;
        self.body.end_block();
        Ok(())
    }

    fn switch(&mut self, selector: Value, default: Id, cases: &[Id]) -> Result<Words> {
        let literals = self.ir.attr(self.op, "literals").and_then(|it| self.ir.dense_bits(it));
        if literals.as_ref().map_or(0, ExactSizeIterator::len) != cases.len() {
            return Err(self.error("needs one literal for each case"));
        }
        let mut words: Words = smallvec![self.value_id(selector)?, default];
        for (literal, &label) in literals.into_iter().flatten().zip(cases) {
            self.number(self.ir.type_of(selector), literal.into(), &mut words)?;
            words.push(label);
        }
        Ok(words)
    }

    fn merge_instruction(&mut self, header: OpenedConstruct, first: usize) -> Result<()> {
        let OpenedConstruct { op, merge, continued } = header;
        let opcode = if continued.is_some() { Opcode::LoopMerge } else { Opcode::SelectionMerge };
        let (name, kind) = states::control(self.ir.kind(op));
        self.op = op;
        // The labels are filled in once every block is known.
        let mut words: Words = smallvec![0; 1 + usize::from(continued.is_some())];
        words.push(self.ir.attr(op, name).map_or(Ok(0), |it| self.enumerant(kind, it))?);
        let parameters = self.ir.attr(op, "parameters").map(|it| self.items(it)).transpose()?;
        for &parameter in parameters.unwrap_or_default() {
            words.push(self.word(parameter)?);
        }
        let holder = if continued.is_some() { Some(first) } else { self.body.open };
        self.declare_construct(holder.unwrap_or(first), [Some(merge), continued], opcode, &words)
    }
}
