//! The instructions that are functions of their operands: composites, and what the evaluator knows.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};
use spirelet_dispatch::Result;
use spirelet_eval::{Formula, LaneOrigin, Modifiers, NumericType, Rounding};
use spirelet_grammar::{Decoration, ExecutionMode, FPRoundingMode, Instruction, Opcode};
use spirelet_words::{Id, Inst, Type};

use super::emit::{Halves, scalars, word_count};
use super::{Decoded, Decoder};
use crate::routine::{Register, Registers};

impl<'a> Decoder<'a> {
    pub(super) fn concatenated(&mut self, ids: &[Id]) -> Result<Registers> {
        let mut all = Registers::new();
        for &id in ids {
            all.extend_from_slice(&self.words(id)?);
        }
        Ok(all)
    }

    /// The result of an instruction that is a function of its operands.
    pub(super) fn computed(
        &mut self,
        inst: Inst<'a>,
        instruction: Instruction,
        operands: &[u32],
    ) -> Result<Registers> {
        use Opcode as Op;
        let ty = inst.word(1);
        match (instruction.opcode(), operands) {
            (Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite, _)
            | (Op::CompositeConstructReplicateEXT | Op::ConstantCompositeReplicateEXT, _)
            | (Op::SpecConstantCompositeReplicateEXT, _) => {
                // A replicated composite, like a cooperative matrix, is made from just one part.
                let (size, parts) = (self.size(ty)?, self.concatenated(operands)?);
                Ok(parts.iter().copied().cycle().take(size).collect())
            }
            (Op::CompositeExtract, &[composite, ref path @ ..]) => {
                let (start, _) = self.part(self.module.type_of(composite), path)?;
                let (size, words) = (self.size(ty)?, self.value_words(composite)?);
                // Only an index into a cooperative matrix can be too large.
                Ok(words
                    .get(start..start + size)
                    .map_or(smallvec![Register::ZERO; size], Into::into))
            }
            (Op::CompositeInsert, &[object, composite, ref path @ ..]) => {
                let (start, _) = self.part(ty, path)?;
                let (object, mut words) = (self.words(object)?, self.concatenated(&[composite])?);
                words.iter_mut().skip(start).zip(&*object).for_each(|(old, &new)| *old = new);
                Ok(words)
            }
            (Op::VectorShuffle, &[first, second, ref chosen @ ..]) => {
                let size = word_count(self.numeric_type(ty)?.lane);
                let both = self.concatenated(&[first, second])?;
                let component = |&at: &u32| {
                    both.chunks(size).nth(at as usize).unwrap_or(&[Register::ZERO; 2][..size])
                };
                Ok(chosen.iter().flat_map(component).copied().collect())
            }
            (Op::Select, &[condition, yes, no]) => {
                let (conditions, yes, no) =
                    (self.words(condition)?, self.words(yes)?, self.words(no)?);
                let size = (yes.len() / conditions.len().max(1)).max(1);
                let choices = yes.chunks(size).zip(no.chunks(size)).zip(&*conditions);
                let words = choices
                    .flat_map(|((yes, no), it)| yes.iter().zip(no).map(move |pair| (it, pair)));
                Ok(words.map(|(&condition, (&yes, &no))| self.select(condition, yes, no)).collect())
            }
            (Op::ConvertPtrToU | Op::ConvertUToPtr, _) => self.as_if(inst, Op::UConvert, operands),
            _ if spirelet_eval::is_supported(instruction) => {
                // The operand that says how integers are packed has only one possible value.
                let count = match inst.opcode() {
                    Op::SDot | Op::UDot | Op::SUDot => 2,
                    Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => 3,
                    _ => operands.len(),
                };
                let results = match self.module.ty(ty) {
                    Type::Struct { members } => members,
                    _ => &[ty],
                };
                self.formula(inst, instruction, &operands[..count], results)
            }
            _ => Err(self.refusal(instruction)),
        }
    }

    /// As `words`, for a use that reads few of them.
    fn value_words(&mut self, id: Id) -> Result<Rc<[Register]>> {
        match self.value(id)? {
            Decoded::Words(words) => Ok(words),
            Decoded::Pointer(_) => Err(self.malformed()),
        }
    }

    /// The result that `inst` would have with another opcode.
    pub(super) fn as_if(
        &mut self,
        inst: Inst<'a>,
        opcode: Opcode,
        operands: &[Id],
    ) -> Result<Registers> {
        let instruction = Instruction::core(opcode).ok_or_else(|| self.malformed())?;
        self.formula(inst, instruction, operands, &[inst.word(1)])
    }

    pub(super) fn formula(
        &mut self,
        inst: Inst<'a>,
        instruction: Instruction,
        operands: &[Id],
        results: &[Id],
    ) -> Result<Registers> {
        let (mut types, mut lanes) =
            (SmallVec::<[NumericType; 4]>::new(), SmallVec::<[Halves; 8]>::new());
        for &operand in operands {
            let ty = self.numeric_type(self.module.type_of(operand))?;
            types.push(ty);
            lanes.extend(scalars(&self.words(operand)?, ty.lane));
        }
        let results: SmallVec<[NumericType; 2]> =
            results.iter().map(|&ty| self.numeric_type(ty)).collect::<Result<_>>()?;
        let formula =
            Formula::new(instruction, &types, &results, self.modifiers(inst, &types, &results))
                .filter(|_| lanes.len() == types.iter().map(|it| it.count()).sum())
                .ok_or_else(|| self.refusal(format!("{instruction} on these types")))?;
        let mut values = SmallVec::<[Halves; 8]>::new();
        let read = |decoder: &mut Self, values: &[Halves], term| match term {
            LaneOrigin::Input(at) => lanes[at as usize],
            LaneOrigin::Step(at) => values[at as usize],
            LaneOrigin::Constant(bits) => decoder.wide_constant(bits),
        };
        for (operation, terms) in formula.steps {
            let operands = terms.map(|term| read(self, &values, term));
            values.push(self.operate(operation, operands));
        }
        let sizes =
            results.iter().flat_map(|ty| std::iter::repeat_n(word_count(ty.lane), ty.count()));
        let words = |(term, size)| read(self, &values, term).into_iter().take(size);
        Ok(formula.results.into_iter().zip(sizes).flat_map(words).collect())
    }

    fn modifiers(
        &self,
        inst: Inst<'a>,
        inputs: &[NumericType],
        results: &[NumericType],
    ) -> Modifiers {
        let decoration = |it| self.module.decoration(inst.word(2), it);
        let applies = |mode, types: &[NumericType]| {
            let mut formats = types.iter().filter_map(|ty| ty.lane.format());
            formats.any(|format| self.modes.contains(&(mode, format.width())))
        };
        let stated = decoration(Decoration::FPRoundingMode).map(FPRoundingMode);
        let by_mode =
            applies(ExecutionMode::RoundingModeRTZ, results).then_some(FPRoundingMode::RTZ);
        let all_flush = |types: &[NumericType]| {
            let mut floats = types.iter().filter(|ty| ty.lane.format().is_some());
            floats.all(|&ty| applies(ExecutionMode::DenormFlushToZero, &[ty]))
        };
        let has_floats = inputs.iter().any(|ty| ty.lane.format().is_some());
        Modifiers {
            rounding: stated.or(by_mode).map_or(Rounding::Unstated, Rounding::of),
            saturate: decoration(Decoration::SaturatedToLargestFloat8NormalConversionEXT).is_some(),
            flush_subnormals: has_floats && all_flush(inputs) && all_flush(results),
        }
    }
}
