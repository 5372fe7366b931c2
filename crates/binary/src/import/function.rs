//! Converts a function's head, and walks the instructions of each of its blocks.

use std::ops::Range;

use spirelet_dialect::op;
use spirelet_grammar::{Opcode, OperandKind};
use spirelet_ir::{AttrData, Cursor, Dict, Op, Result, Traits, Type};
use spirelet_words::{Inst, Insts};

use super::flow::FlatBlocks;
use super::{Importer, error};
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
        let mut flow = FlatBlocks::read(self.module, self.module.insts_in(start..words.end))?;
        flow.is_flat |= self.flat;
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
            self.structure(&flow, region)?;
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
            self.stray_instruction(inst, Some(BEFORE_LABEL))?;
        } else if let Some(op) = self.stray_instruction(inst, None)? {
            let index = self.ir.int_attr(Type::I32, next as u32);
            self.ir.set_attr(op, BEFORE_PARAMETER, index);
        }
        Ok(())
    }

    /// [`Self::instruction`] for the few that stand outside the code of a block.
    #[cold]
    fn stray_instruction(
        &mut self,
        inst: Inst<'a>,
        placement: Option<&'static str>,
    ) -> Result<Option<Op>> {
        self.instruction(inst, placement)
    }

    /// Converts the instructions of a block, other than its phis and its control flow.
    #[inline(never)]
    pub(super) fn instructions(&mut self, words: Range<usize>) -> Result<()> {
        self.line = None;
        let mut insts = self.module.insts_in(words);
        let (mut terminator, variables_end) = (None, variables_end(insts.clone()));
        for inst in &mut insts {
            if matches!(inst.opcode(), Opcode::Branch | Opcode::BranchConditional | Opcode::Switch)
            {
                break;
            }
            terminator = self
                .instruction(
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
            self.stray_instruction(inst, Some(AFTER_TERMINATOR))?;
            terminator.inspect(|&op| self.ir.insert(op, Cursor::End(self.scopes.block)));
        }
        self.line = line;
        Ok(())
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
