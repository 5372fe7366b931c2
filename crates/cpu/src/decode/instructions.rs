//! The choice among all instructions, and those that need no file of their own.

use smallvec::smallvec;
use spirelet_dispatch::Result;
use spirelet_grammar::{Class, ExtSet, Instruction, Opcode, glsl};
use spirelet_words::{Id, Inst, Type};

use super::emit::{scalars, word_count};
use super::{Decoded, Decoder};
use crate::routine::{Register, Registers, Work};

impl<'a> Decoder<'a> {
    /// Decodes any instruction but a phi, a merge or a terminator.
    pub(super) fn instruction(&mut self, inst: Inst<'a>) -> Result<()> {
        self.offset = inst.offset();
        let instruction = self.module.instruction(inst).ok_or_else(|| self.malformed())?;
        let value = match inst.opcode() {
            Opcode::Variable => Decoded::Pointer(self.variable(inst)?),
            Opcode::AccessChain
            | Opcode::InBoundsAccessChain
            | Opcode::PtrAccessChain
            | Opcode::InBoundsPtrAccessChain => Decoded::Pointer(self.access_chain(inst)?.into()),
            Opcode::CopyObject | Opcode::CopyLogical | Opcode::ExpectKHR => {
                self.value(inst.word(3))?
            }
            _ => {
                let words = self.result_words(inst, instruction)?;
                self.spend(words.len())?;
                Decoded::Words(words[..].into())
            }
        };
        self.values.extend(inst.result().map(|id| (id, value)));
        Ok(())
    }

    fn result_words(&mut self, inst: Inst<'a>, instruction: Instruction) -> Result<Registers> {
        let ty = inst.word(1);
        match inst.opcode() {
            Opcode::Nop | Opcode::AssumeTrueKHR => Ok(Registers::new()),
            Opcode::ConstantTrue | Opcode::SpecConstantTrue => Ok(smallvec![self.constant(1)]),
            // An optimizer leaves this where a variable was read before it was written.
            Opcode::Undef if self.routine.is_checked => {
                let unknown = self.step(Work::Undefined, Registers::new(), 1)[0];
                Ok(smallvec![unknown; self.size(ty)?])
            }
            Opcode::ConstantFalse
            | Opcode::SpecConstantFalse
            | Opcode::ConstantNull
            | Opcode::Undef => Ok(smallvec![Register::ZERO; self.size(ty)?]),
            Opcode::Constant | Opcode::SpecConstant => {
                let lane = self.lane_type(ty)?;
                let bits = (u64::from(inst.word(3)) | u64::from(inst.word(4)) << 32) & lane.mask();
                Ok(self.wide_constant(bits)[..word_count(lane)].into())
            }
            Opcode::SpecConstantOp => {
                let inner = Instruction::core(Opcode(inst.word(3) as u16));
                self.computed(inst, inner.ok_or_else(|| self.malformed())?, inst.words_from(4))
            }
            Opcode::ReadClockKHR => Ok(self.step(Work::Clock, Registers::new(), 2)),
            Opcode::FunctionCall => self.call(inst),
            Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR => self.extended(inst, instruction),
            Opcode::ControlBarrier | Opcode::MemoryBarrier => self.barrier(inst),
            Opcode::CooperativeMatrixLoadKHR
            | Opcode::CooperativeMatrixStoreKHR
            | Opcode::CooperativeMatrixMulAddKHR
            | Opcode::CooperativeMatrixLengthKHR => self.matrix_instruction(inst),
            Opcode::ImageTexelPointer => self.image_instruction(inst),
            _ => match instruction.class() {
                Class::Memory => self.memory_instruction(inst),
                Class::Atomic => self.atomic(inst),
                Class::Image => self.image_instruction(inst),
                Class::NonUniform | Class::Group => self.subgroup_instruction(inst),
                _ => self.computed(inst, instruction, inst.words_from(3)),
            },
        }
    }

    fn extended(&mut self, inst: Inst<'a>, instruction: Instruction) -> Result<Registers> {
        let operands = inst.words_from(5);
        match (instruction.set(), instruction.number()) {
            (Some(ExtSet::DebugPrintf), _) => self.print(operands),
            (Some(ExtSet::Glsl), glsl::Modf | glsl::Frexp) => {
                let pointer = self.pointer(inst.word(6))?;
                let mut words = self.formula(
                    inst,
                    instruction,
                    &operands[..1],
                    &[inst.word(1), pointer.pointee],
                )?;
                let size = self.size(inst.word(1))?;
                self.store(&pointer, &words[size..])?;
                words.truncate(size);
                Ok(words)
            }
            _ if self.module.import(inst.word(3)).is_some_and(|set| set.is_non_semantic()) => {
                Ok(Registers::new())
            }
            (Some(ExtSet::Glsl | ExtSet::OpenCl | ExtSet::AmdTrinaryMinMax), _) => {
                self.computed(inst, instruction, operands)
            }
            // The older sets of debug information give nothing, and change nothing.
            _ if self.module.ty(inst.word(1)) == Type::Void => Ok(Registers::new()),
            _ => Err(self.refusal(instruction)),
        }
    }

    fn print(&mut self, operands: &[Id]) -> Result<Registers> {
        let (&format, values) = operands.split_first().ok_or_else(|| self.malformed())?;
        let format = self.definition(format)?.string(2).to_string_lossy();
        let (mut types, mut inputs) = (Vec::new(), Registers::new());
        for &value in values {
            let ty = self.numeric_type(self.module.type_of(value))?;
            types.extend(std::iter::repeat_n(ty.lane, ty.count()));
            inputs.extend(scalars(&self.words(value)?, ty.lane).flatten());
        }
        Ok(self.step(Work::Print((format, types).into()), inputs, 0))
    }
}
