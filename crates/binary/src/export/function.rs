//! Encodes functions, with their regions flattened into blocks.
//!
//! The first block of a region goes on in the block that holds the region's op, and the ops after
//! it go on in the region's merge block. So a region adds no block that a binary would not have.

use smallvec::smallvec;
use spirelet_dialect::op;
use spirelet_grammar::limits::REGION_DEPTH;
use spirelet_grammar::{Opcode, OperandKind};
use spirelet_ir::{AttrData, Block, Dict, Location, Op, Result, Type, Value, ValueDef, deeper};
use spirelet_words::Id;

use super::blocks::{ENTRY, Target};
use super::sections::Part;
use super::{Exporter, Words};
use crate::names::{BEFORE_PARAMETER, BEFORE_VARIABLE, PARAMETER_NAME};

/// The construct that a block's branch opens.
#[derive(Clone, Copy)]
struct Header {
    /// The region's op, or the marker that stands for the merge instruction.
    op: Op,
    merge: Target,
    /// For a loop.
    continued: Option<Target>,
}

impl<'a> Exporter<'a> {
    pub(super) fn function(&mut self, id: Id) -> Result<()> {
        let (ir, op) = (self.ir, self.op);
        let ty = self.type_attribute("function_type")?;
        let (inputs, results) =
            ir.as_function_type(ty).ok_or_else(|| self.error("needs a function type"))?;
        let control =
            self.enumerant(OperandKind::FunctionControl, self.required("function_control")?)?;
        let result = self.type_id(results.first().copied().unwrap_or(Type::NONE))?;
        let words = [result, id, control, self.type_id(ty)?];
        let blocks = ir.regions(op).first().map_or(&[][..], |&region| ir.blocks(region));
        let part = if blocks.is_empty() { Part::Declarations } else { Part::Definitions };
        let line = self.line()?;
        if let Some(line) = line {
            self.emit(part, Opcode::Line, &line)?;
        }
        self.emit(part, Opcode::Function, &words)?;
        self.decorate(id, ir.attrs(op), None, &["function_type", "function_control"])?;
        let written = self.function_parameters(part, inputs, blocks.first().copied())?;
        if line.is_some() {
            self.emit(part, Opcode::NoLine, &[])?;
        }
        if let [entry, rest @ ..] = blocks {
            self.start_body();
            self.block(*entry, written, None)?;
            for &block in rest {
                self.start_block(block);
                self.block(block, 0, None)?;
            }
            self.op = op;
            self.write_body()?;
        }
        self.emit(part, Opcode::FunctionEnd, &[])
    }

    /// Writes the parameters, and returns how many ops of `entry` were debug info among them.
    fn function_parameters(
        &mut self,
        part: Part,
        types: &[Type],
        entry: Option<Block>,
    ) -> Result<usize> {
        let (ir, function) = (self.ir, self.op);
        let values = entry.map(|entry| ir.arguments(entry));
        if values.is_some_and(|values| !ir.types_of(values).eq(types.iter().copied())) {
            return Err(self.error("has arguments that differ from those of its type"));
        }
        let attrs = ir.attr(self.op, "arg_attrs").map(|it| self.items(it)).transpose()?;
        let (mut ops, mut written) = (entry.into_iter().flat_map(|it| ir.ops(it)).peekable(), 0);
        for (index, &ty) in types.iter().enumerate() {
            let comes_first = |&op: &Op| {
                ir.attr(op, BEFORE_PARAMETER).and_then(|it| ir.as_int(it)) == Some(index as i64)
            };
            while let Some(op) = ops.next_if(comes_first) {
                self.op = op;
                self.instruction_op(op)?;
                written += 1;
            }
            self.op = function;
            let value = values.map(|values| values[index]);
            let id = match value {
                Some(value) => self.value_id(value)?,
                None => self.out.fresh_id(),
            };
            let words = [self.type_id(ty)?, id];
            self.emit(part, Opcode::FunctionParameter, &words)?;
            let attrs = attrs.and_then(|all| ir.as_dict(*all.get(index)?)).unwrap_or(Dict::EMPTY);
            self.decorate(id, attrs, None, &[])?;
            match value {
                Some(value) => self.name_value(id, value)?,
                None => self.name(
                    id,
                    ir.lookup(attrs, PARAMETER_NAME).map(|it| self.text(it)).transpose()?,
                )?,
            }
        }
        Ok(written)
    }

    /// The operands of the current op's `OpLine`, if its location names a file.
    pub(super) fn line(&mut self) -> Result<Option<[u32; 3]>> {
        let mut location = self.ir.location(self.op);
        while let Some(AttrData::Location(data)) = location.map(|it| self.ir.attr_data(it)) {
            location = match *data {
                Location::File { file, line, column, .. } => {
                    return Ok(Some([self.string_id(file)?, line, column]));
                }
                Location::Name { child, .. } => child,
                Location::CallSite { callee, .. } => Some(callee),
                Location::Fused { ref parts, .. } => parts.first().copied(),
                Location::Unknown => None,
            };
        }
        Ok(None)
    }

    /// Adds the ops of `block` to the open binary block, but for the first `skipped`. `header` is
    /// the construct that it opens.
    fn block(&mut self, block: Block, skipped: usize, mut header: Option<Header>) -> Result<()> {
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
        let continued = rest.last().filter(|_| is_loop).map(|&block| Target::Block(block));
        let header = Header { op, merge: Target::Block(last), continued };
        if self.like_mlir && !is_loop {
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

    fn flat_header(&self) -> Result<Header> {
        let mut tokens = self.ir.results(self.op).map(Target::Token);
        let merge =
            tokens.next().ok_or_else(|| self.error("needs a result for its merge block"))?;
        let is_loop = self.ir.kind(self.op) == op::LoopMerge;
        let continued = is_loop.then(|| tokens.next().unwrap_or(Target::Header));
        Ok(Header { op: self.op, merge, continued })
    }

    fn label(&mut self) -> Result<()> {
        let (ir, op) = (self.ir, self.op);
        let target = match (ir.kind(op), ir.operands(op)) {
            (op::mlir::Label, &[token]) => Some(Target::Token(token)),
            (op::mlir::ContinueTarget, []) => {
                let region = ir.enclosing(op, op::mlir::Loop).map(|it| ir.regions(it)[0]);
                region.and_then(|it| ir.blocks(it).iter().nth_back(1)).map(|&it| Target::Block(it))
            }
            _ => None,
        };
        self.mark(target.ok_or_else(|| self.error("belongs to no construct"))?)
    }

    /// Ends the open block with a branch. `first` is the binary block that its IR block began in.
    fn branch(&mut self, header: Option<Header>, first: Option<usize>) -> Result<()> {
        let (ir, op) = (self.ir, self.op);
        self.body.end_prologue();
        self.follow_line()?;
        match header {
            Some(Header { continued: None, .. }) if ir.kind(op) == op::Branch => {}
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

    fn merge_instruction(&mut self, header: Header, first: usize) -> Result<()> {
        let Header { op, merge, continued } = header;
        let (opcode, kind, name) = match continued {
            Some(_) => (Opcode::LoopMerge, OperandKind::LoopControl, "loop_control"),
            None => (Opcode::SelectionMerge, OperandKind::SelectionControl, "selection_control"),
        };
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

    /// Adds an instruction to the open block, or to the start of the function if it is a variable.
    #[inline(always)]
    pub(super) fn place_instruction(&mut self, opcode: Opcode, words: &[u32]) -> Result<()> {
        let is_variable = matches!(opcode, Opcode::Variable | Opcode::UntypedVariableKHR);
        if self.body.in_prologue() {
            if !is_variable && self.ir.attr(self.op, BEFORE_VARIABLE).is_none() {
                self.body.end_prologue();
            }
        } else if is_variable {
            return self.late_variable(opcode, words);
        }
        self.follow_line()?;
        self.push_code(opcode, words)
    }

    fn late_variable(&mut self, opcode: Opcode, words: &[u32]) -> Result<()> {
        // An initializer takes effect each time that the op is reached, as in a loop.
        let is_reached_once = self.like_mlir || self.body.open == Some(ENTRY);
        match *words {
            [ty, id, class, value] if opcode == Opcode::Variable && !is_reached_once => {
                self.hoist(opcode, &[ty, id, class])?;
                self.push_code(Opcode::Store, &[id, value])
            }
            _ => self.hoist(opcode, words),
        }
    }

    /// Writes an `OpLine` or an `OpNoLine` if the current op's line is not the one in force.
    #[inline(always)]
    fn follow_line(&mut self) -> Result<()> {
        if self.body.line.is_none() && self.ir.location(self.op).is_none() {
            return Ok(());
        }
        self.change_line()
    }

    fn change_line(&mut self) -> Result<()> {
        let line = self.line()?;
        match (std::mem::replace(&mut self.body.line, line) != line, line) {
            (false, _) => Ok(()),
            (true, Some(line)) => self.push_code(Opcode::Line, &line),
            (true, None) => self.push_code(Opcode::NoLine, &[]),
        }
    }
}
