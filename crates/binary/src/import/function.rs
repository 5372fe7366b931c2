//! Converts a function's head, and the instructions in its blocks.

use std::ops::Range;

use spirelet_dialect::{kind_of, op, types};
use spirelet_grammar::{Instruction, Opcode, OperandKind};
use spirelet_ir::{
    Attr, AttrData, Cursor, Dict, Op, OpState, PlainOp, Result, Traits, Type, Value,
};
use spirelet_words::{Id, Inst, Insts};

use super::flow::Flow;
use super::globals::is_read_on_demand;
use super::{Entry, Importer, error};
use crate::classes::{
    MOST_ORDINARY_OPERANDS, is_constant, is_non_semantic, is_ordinary, takes_just,
};
use crate::names::{AFTER_TERMINATOR, BEFORE_LABEL, BEFORE_PARAMETER, BEFORE_VARIABLE, SYMBOL};

impl<'a> Importer<'a> {
    pub(super) fn function(&mut self, inst: Inst<'a>, words: Range<usize>) -> Result<Op> {
        let (id, ty, region) = (inst.word(2), self.ty(inst.word(4), inst)?, self.ir.new_region());
        let mut state = self.state(op::mlir::Func, inst).region(region);
        let symbol = self.known.symbols.get(&id).copied();
        state.set_attr(SYMBOL, symbol.map(|it| self.ir.intern_attr(AttrData::String(it))));
        state.set_attr("function_type", self.ir.type_attr(ty));
        state.set_attr(
            "function_control",
            self.ir.spirv_enum_attr(OperandKind::FunctionControl, inst.word(3)),
        );
        self.decorate(&mut state, id, None)?;

        let head = self.module.insts_in(inst.end()..words.end);
        let head =
            head.take_while(|it| !matches!(it.opcode(), Opcode::Label | Opcode::FunctionEnd));
        let start = head.clone().last().unwrap_or(inst).end();
        let (parameters, strays): (Vec<_>, Vec<_>) =
            head.partition(|it| it.opcode() == Opcode::FunctionParameter);
        let flow = Flow::read(self.module, self.module.insts_in(start..words.end))?;
        let has_body = !flow.blocks.is_empty();
        let attrs = parameters.iter().map(|it| self.parameter_attrs(it.word(2), has_body));
        let attrs = attrs.collect::<Result<Vec<_>>>()?;
        if attrs.iter().any(|&it| it != Dict::EMPTY) {
            let attrs: Vec<_> =
                attrs.into_iter().map(|it| self.ir.intern_attr(AttrData::Dict(it))).collect();
            state.set_attr("arg_attrs", self.ir.array_attr(attrs));
        }
        if has_body {
            let entry = self.ir.add_block(region, &[]);
            self.scopes.enter_function(words);
            self.scopes.block = entry;
            for &parameter in &parameters {
                let ty = self.ty(parameter.word(1), parameter)?;
                let value = self.ir.add_argument(entry, ty);
                self.define(parameter.word(2), value);
            }
            self.line = None;
            for stray in strays {
                self.head_instruction(stray, &parameters)?;
            }
            self.body(&flow, region)?;
            self.leave_function(entry);
        } else if let Some(&stray) =
            strays.iter().find(|it| !matches!(it.opcode(), Opcode::Line | Opcode::NoLine))
        {
            return Err(error(stray, "expected a parameter, or the label of a first block"));
        }
        self.line = None;
        Ok(self.ir.create(&state))
    }

    /// Converts debug info that precedes the first label, and notes where it stands.
    fn head_instruction(&mut self, inst: Inst<'a>, parameters: &[Inst<'a>]) -> Result<()> {
        let next = parameters.partition_point(|it| it.offset() < inst.offset());
        if next == parameters.len() {
            self.any_instruction(inst, Some(BEFORE_LABEL))?;
        } else if let Some(op) = self.any_instruction(inst, None)? {
            let index = self.ir.int_attr(Type::I32, next as u32);
            self.ir.set_attr(op, BEFORE_PARAMETER, index);
        }
        Ok(())
    }

    /// Converts the instructions of a block, other than its phis and its control flow.
    pub(super) fn instructions(&mut self, words: Range<usize>) -> Result<()> {
        self.line = None;
        let mut insts = self.module.insts_in(words);
        let (mut terminator, variables_end) = (None, variables_end(insts.clone()));
        for inst in &mut insts {
            if inst.offset() > variables_end && self.ordinary_instruction(inst)?.is_some() {
                continue;
            }
            if matches!(inst.opcode(), Opcode::Branch | Opcode::BranchConditional | Opcode::Switch)
            {
                break;
            }
            terminator = self
                .any_instruction(
                    inst,
                    (inst.offset() < variables_end && is_extended(inst)).then_some(BEFORE_VARIABLE),
                )?
                .filter(|&op| self.ir.has_trait(op, Traits::TERMINATOR));
            if terminator.is_some() {
                break;
            }
        }
        let line = self.line;
        for inst in insts {
            self.any_instruction(inst, Some(AFTER_TERMINATOR))?;
            terminator.inspect(|&op| self.ir.insert(op, Cursor::End(self.scopes.block)));
        }
        self.line = line;
        Ok(())
    }

    /// The short way for most instructions, whose operands are all values.
    #[inline(always)]
    fn ordinary_instruction(&mut self, inst: Inst<'a>) -> Result<Option<Op>> {
        let Some((instruction, result, ids)) = self.ordinary_parts(inst) else { return Ok(None) };
        let mut operands = [Value::from_index(0); MOST_ORDINARY_OPERANDS];
        for (operand, &id) in operands.iter_mut().zip(ids) {
            let Some(value) = self.value(id, inst)? else { return Ok(None) };
            *operand = value;
        }
        let plain = PlainOp { kind: kind_of(instruction), attrs: Dict::EMPTY, result };
        let op = self.add_plain(plain, &operands[..ids.len()], inst);
        if self.line.is_some() {
            self.ir.set_location(op, self.line);
        }
        if result.is_some() {
            self.define(inst.word(2), self.ir.latest_value());
        }
        Ok(Some(op))
    }

    /// What an ordinary instruction is, the type of its result, and its operands.
    #[inline(always)]
    fn ordinary_parts(&self, inst: Inst<'a>) -> Option<(Instruction, Option<Type>, &'a [Id])> {
        let (instruction, first) = match inst.opcode() {
            Opcode::ExtInst => (self.module.extended(inst)?, 5),
            Opcode::AccessChain | Opcode::InBoundsAccessChain
                if !self.known.member_names.is_empty() =>
            {
                return None;
            }
            _ => inst.grammar().map(|it| (it, if it.has_result() { 3 } else { 1 }))?,
        };
        let ids = Some(inst.words_from(first)).filter(|ids| is_ordinary(instruction, ids.len()))?;
        match self.entry(inst.word(1)) {
            _ if first == 1 => Some((instruction, None, ids)),
            Entry::Type(ty, _) if ty != Type::NONE && !self.notes(inst.word(2)).is_decorated() => {
                Some((instruction, Some(ty), ids))
            }
            _ => None,
        }
    }

    /// The op for `inst`, if it needs one of its own. `placement` names a unit attribute for it.
    #[inline(never)]
    fn any_instruction(
        &mut self,
        inst: Inst<'a>,
        placement: Option<&'static str>,
    ) -> Result<Option<Op>> {
        match (inst.opcode(), inst.grammar(), self.instruction_of(inst)) {
            (Opcode::Line | Opcode::NoLine, ..) => self.follow_line(inst).map(|()| None),
            (Opcode::Phi | Opcode::SelectionMerge | Opcode::LoopMerge, ..) => Ok(None),
            (Opcode::Branch | Opcode::BranchConditional | Opcode::Switch, ..) => {
                Err(error(inst, "expected a label before this branch"))
            }
            (_, Some(core), Some(instruction))
                if !is_constant(core) && !is_read_on_demand(inst) =>
            {
                self.instruction(inst, [core, instruction], placement).map(Some)
            }
            _ => Ok(None),
        }
    }

    #[inline]
    fn instruction(
        &mut self,
        inst: Inst<'a>,
        [core, instruction]: [Instruction; 2],
        placement: Option<&'static str>,
    ) -> Result<Op> {
        let mut state = self.state(kind_of(instruction), inst);
        let ty = if core.has_result_type() { self.ty(inst.word(1), inst)? } else { Type::NONE };
        let first = 1 + usize::from(core.has_result_type()) + usize::from(core.has_result());
        if !self.plain_operands(inst, first, instruction, &mut state)? {
            state.operands.clear();
            self.operands(
                inst,
                instruction,
                self.values_in_function(inst, instruction),
                &mut state,
            )?;
        }
        placement.inspect(|name| state.set_attr(name, Attr::UNIT));
        if !core.has_result() {
            return Ok(self.add(&state));
        }
        let id = inst.word(first - 1);
        state.results.extend((ty != Type::NONE).then_some(ty));
        self.decorate(&mut state, id, Some(instruction))?;
        let op = self.add(&state);
        match self.ir.result(op) {
            Some(result) => self.define(id, result),
            None => self.define_void(id, op),
        }
        Ok(op)
    }

    /// The quick way, for the many instructions whose operands from word `first` on are all values.
    #[inline]
    fn plain_operands(
        &mut self,
        inst: Inst<'a>,
        first: usize,
        instruction: Instruction,
        state: &mut OpState,
    ) -> Result<bool> {
        let ids = match inst.opcode() {
            Opcode::ExtInst if !is_non_semantic(instruction) => inst.words_from(first + 2),
            Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR => return Ok(false),
            Opcode::CooperativeMatrixLoadKHR | Opcode::CooperativeMatrixStoreKHR => {
                return Ok(false);
            }
            Opcode::AccessChain | Opcode::InBoundsAccessChain
                if !self.known.member_names.is_empty() =>
            {
                return self.access_chain(inst, state);
            }
            _ => inst.words_from(first),
        };
        if !takes_just(instruction, ids.len()) {
            return Ok(false);
        }
        for &id in ids {
            let Some(value) = self.value(id, inst)? else { return Ok(false) };
            state.operands.push(value);
        }
        Ok(true)
    }

    /// The operands of an access chain, with each struct index named after its member.
    fn access_chain(&mut self, inst: Inst<'a>, state: &mut OpState) -> Result<bool> {
        let Some(base) = self.value(inst.word(3), inst)? else { return Ok(false) };
        let mut ty = self.ir.as_pointer_type(self.ir.type_of(base)).map(|(pointee, _)| pointee);
        state.operands.push(base);
        for &id in inst.words_from(4) {
            let index =
                self.constant(id)?.and_then(|it| self.ir.as_int(it.attr)).map(|it| it as u32);
            let member = ty
                .zip(index)
                .and_then(|(ty, at)| self.ir.struct_body(ty)?.members.get(at as usize));
            let value = match member.and_then(|member| member.name) {
                Some(name) => Some(self.named_index(id, name, inst)?),
                None => self.value(id, inst)?,
            };
            let Some(value) = value else { return Ok(false) };
            state.operands.push(value);
            ty = ty.and_then(|ty| types::member_type(self.ir, ty, index.unwrap_or(0)));
        }
        Ok(true)
    }
}

fn is_extended(inst: Inst<'_>) -> bool {
    matches!(inst.opcode(), Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR)
}

/// The offset of the last of the variables that open a block, with debug info among them, or 0.
fn variables_end(block: Insts<'_>) -> usize {
    let is_variable =
        |inst: &Inst<'_>| matches!(inst.opcode(), Opcode::Variable | Opcode::UntypedVariableKHR);
    let is_line = |inst: &Inst<'_>| matches!(inst.opcode(), Opcode::Line | Opcode::NoLine);
    let opening = block.take_while(|inst| is_variable(inst) || is_line(inst) || is_extended(*inst));
    opening.filter(is_variable).last().map_or(0, Inst::offset)
}
