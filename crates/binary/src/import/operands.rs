//! Turns the operands of any instruction into those of its op, as its signature says.

use spirelet_dialect::attrs::u32_array;
use spirelet_dialect::signature::{Appearance, OperandSpec, SIGNED_CONSTANTS};
use spirelet_dialect::{constant_property, types};
use spirelet_grammar::{Category, Class, ExtSet, Instruction, Opcode, OperandKind, Quantifier};
use spirelet_ir::{Attr, AttrData, OpState, Result, Type};
use spirelet_words::{DecodedOperand, Id, Inst};

use super::Importer;
use crate::classes::{all_slots, is_constant, is_non_semantic};
use crate::names::{FORWARD_REFS, IMPORT_NAME};

/// The enums of operands that MLIR has attributes for. It refuses a file with any other, so the
/// rest are written as strings.
const MLIR_ENUMS: [OperandKind; 15] = [
    OperandKind::CooperativeMatrixOperands,
    OperandKind::ExecutionMode,
    OperandKind::ExecutionModel,
    OperandKind::FPFastMathMode,
    OperandKind::FPRoundingMode,
    OperandKind::FunctionControl,
    OperandKind::GroupOperation,
    OperandKind::ImageOperands,
    OperandKind::LinkageType,
    OperandKind::LoopControl,
    OperandKind::MemoryAccess,
    OperandKind::MemoryModel,
    OperandKind::PackedVectorFormat,
    OperandKind::SelectionControl,
    OperandKind::StorageClass,
];

/// Which ids become SSA operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SsaOperands {
    /// None, as at module level.
    None,
    /// Those defined in the function. Debug info is mostly constants, which read best in place.
    Local,
    /// Every value.
    All,
}

/// The instruction being converted.
struct Reading<'s, 'a> {
    inst: Inst<'a>,
    instruction: Instruction,
    state: &'s mut OpState,
    values: SsaOperands,
    result_type: Type,
    /// Whether the operands make up a constant of the result type.
    are_constituents: bool,
    signed: Vec<Attr>,
    /// How many of the next operands are in `state` already.
    taken: usize,
}

impl<'a> Importer<'a> {
    /// The instruction that gives `inst` its op and signature.
    #[inline]
    pub(super) fn instruction_of(&self, inst: Inst<'a>) -> Option<Instruction> {
        match inst.opcode() {
            Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR => {
                self.module.extended(inst).or(Instruction::core(Opcode::ExtInst))
            }
            Opcode::SpecConstantOp => Instruction::core(Opcode(inst.word(3) as u16)),
            _ => inst.grammar(),
        }
    }

    /// Which of an instruction's ids are SSA operands when it stands in a function.
    pub(super) fn values_in_function(
        &self,
        inst: Inst<'a>,
        instruction: Instruction,
    ) -> SsaOperands {
        match instruction.set() {
            _ if is_constant(instruction) => SsaOperands::None,
            // MLIR takes no other initializer than its own ops, so a decorated one goes by symbol.
            None if inst.opcode() == Opcode::Variable
                && self.is_decorated_constant(inst.word(4)) =>
            {
                SsaOperands::None
            }
            Some(ExtSet::DebugPrintf) => SsaOperands::All,
            _ if is_non_semantic(instruction) => SsaOperands::Local,
            _ => SsaOperands::All,
        }
    }

    fn is_decorated_constant(&self, id: Id) -> bool {
        self.notes(id).is_decorated()
            && self.module.opcode_of(id).name().is_some_and(|it| it.starts_with("OpConstant"))
    }

    /// Adds the operands of `inst`, which has the signature of `instruction`, to `state`. Any SSA
    /// operands that are there already stand for its first ones.
    pub(super) fn add_operands(
        &mut self,
        inst: Inst<'a>,
        instruction: Instruction,
        values: SsaOperands,
        state: &mut OpState,
    ) -> Result<()> {
        let result_type = inst.result_type().map_or(Ok(Type::NONE), |ty| self.ty(ty, inst))?;
        let skipped = match inst.opcode() {
            Opcode::SpecConstantOp => 1,
            Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR => {
                self.note_set(inst, instruction, state);
                1 + usize::from(instruction.set().is_some())
            }
            _ => 0,
        };
        let are_constituents = instruction.class() == Class::ConstantCreation;
        let (signed, taken) = (Vec::new(), state.operands.len());
        let mut reading = Reading {
            inst,
            instruction,
            state,
            values,
            result_type,
            are_constituents,
            signed,
            taken,
        };
        let operands = self.module.operands(inst);
        let mut rest = &operands[skipped.min(operands.len())..];
        for (slot, index) in all_slots(instruction).zip(skipped..) {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|it| it.slot == index).count());
            self.slot(&slot, own, &mut reading)?;
        }
        if !reading.signed.is_empty() {
            reading.state.set_attr(SIGNED_CONSTANTS, self.ir.array_attr(reading.signed));
        }
        Ok(())
    }

    fn note_set(&mut self, inst: Inst<'a>, instruction: Instruction, state: &mut OpState) {
        let name = self.module.def(inst.word(3)).map(|import| import.string(2)).unwrap_or_default();
        let is_usual = |set: ExtSet| {
            self.known.revisions.get(&set).map_or(name == set.import_name(), |&it| name == it)
        };
        if !instruction.set().is_some_and(is_usual) {
            state.set_attr(IMPORT_NAME, self.ir.string_attr(name.to_vec()));
        }
        if inst.opcode() == Opcode::ExtInstWithForwardRefsKHR {
            state.set_attr(FORWARD_REFS, Attr::UNIT);
        }
    }

    fn slot(
        &mut self,
        slot: &OperandSpec,
        own: &[DecodedOperand<'a>],
        reading: &mut Reading<'_, 'a>,
    ) -> Result<()> {
        if slot.quantifier == Quantifier::Variadic {
            let is_required = matches!(slot.name, "interface" | "constituents");
            return self.list(slot.name, own, is_required, reading);
        }
        let Some((first, parameters)) = own.split_first() else { return Ok(()) };
        let result_class =
            || types::storage_class(self.ir, reading.result_type).map(|class| class.0);
        let attr = match slot.form {
            Appearance::ResultStorageClass if result_class() == Some(first.word()) => None,
            Appearance::Enumerant(kind) => match self.enumerant_constant(kind, first.word())? {
                Some((attr, is_signed)) => {
                    reading.signed.extend(is_signed.then(|| self.ir.string_attr(slot.name)));
                    Some(attr)
                }
                None => self.operand(first, 0, reading)?,
            },
            Appearance::Value if reading.instruction.set() == Some(ExtSet::Tosa) => {
                let value = self.constant(first.word())?.map(|constant| constant.attr);
                match value
                    .and_then(|it| constant_property(self.ir, reading.instruction, slot.name, it))
                {
                    None => self.operand(first, 0, reading)?,
                    property => property,
                }
            }
            _ => self.operand(first, 0, reading)?,
        };
        reading.state.set_attr(slot.name, attr);
        let parameters = match (slot.alignment_name(), parameters) {
            (Some(name), [alignment, rest @ ..]) if !alignment.is_id() => {
                reading.state.set_attr(name, self.literal(alignment));
                rest
            }
            _ => parameters,
        };
        match slot.parameters_name() {
            Some(name) => {
                self.list(name, parameters, slot.kind == OperandKind::ExecutionMode, reading)
            }
            None => Ok(()),
        }
    }

    /// Adds an array with `unit` for each SSA operand, unless it would hold nothing else.
    fn list(
        &mut self,
        name: &'static str,
        own: &[DecodedOperand<'a>],
        is_required: bool,
        reading: &mut Reading<'_, 'a>,
    ) -> Result<()> {
        let mut items = smallvec::SmallVec::<[Option<Attr>; 8]>::new();
        for (operand, index) in own.iter().zip(0..) {
            items.push(self.operand(operand, index, reading)?);
        }
        if items.iter().any(Option::is_some) || is_required && own.is_empty() {
            let items: Box<[Attr]> =
                items.into_iter().map(|item| item.unwrap_or(Attr::UNIT)).collect();
            reading.state.set_attr(name, self.ir.array_attr(items));
        }
        Ok(())
    }

    /// The attribute for one operand, or `None` once it has been added as an SSA operand.
    fn operand(
        &mut self,
        operand: &DecodedOperand<'a>,
        index: u32,
        reading: &mut Reading<'_, 'a>,
    ) -> Result<Option<Attr>> {
        if reading.taken > 0 {
            reading.taken -= 1;
            return Ok(None);
        }
        if operand.kind == OperandKind::LiteralContextDependentNumber {
            // The words of a type that is too wide for a number stand as they are.
            let number = self.number(reading.result_type, operand.words);
            return Ok(Some(number.unwrap_or_else(|| u32_array(self.ir, operand.words))));
        }
        if !operand.is_id() {
            return Ok(Some(self.literal(operand)));
        }
        let id = operand.word();
        let is_value = match reading.values {
            SsaOperands::None => false,
            SsaOperands::Local => self.is_local(id),
            SsaOperands::All => true,
        };
        if is_value && let Some(value) = self.value(id, reading.inst)? {
            reading.state.operands.push(value);
            return Ok(None);
        }
        let expected = reading
            .are_constituents
            .then(|| types::member_type(self.ir, reading.result_type, index));
        self.reference(id, expected.flatten(), reading.inst).map(Some)
    }

    /// The enumerant that the constant `id` holds, and whether the constant's type is signed.
    fn enumerant_constant(&mut self, kind: OperandKind, id: Id) -> Result<Option<(Attr, bool)>> {
        let Some(constant) = self.constant(id)? else { return Ok(None) };
        let (&AttrData::Int { value, .. }, Some(32)) =
            (self.ir.attr_data(constant.attr), self.ir.bit_width(constant.ty))
        else {
            return Ok(None);
        };
        let value = value as u32;
        let is_known = kind.selected(value).map(|it| it.value).reduce(|a, b| a | b) == Some(value);
        Ok(is_known.then(|| (self.ir.spirv_enum_attr(kind, value), constant.ty != Type::I32)))
    }

    /// A number, a string or an enum.
    pub(super) fn literal(&mut self, operand: &DecodedOperand<'a>) -> Attr {
        let (kind, word) = (operand.kind, operand.word());
        match (kind, kind.category()) {
            (OperandKind::LiteralString, _) => self.ir.string_attr(operand.string().to_bytes()),
            (OperandKind::LiteralFloat, _) => self.ir.scalar_attr(Type::F32, word.into()),
            _ if MLIR_ENUMS.contains(&kind) => self.ir.spirv_enum_attr(kind, word),
            (_, Category::ValueEnum | Category::BitEnum)
                if word != 0 || kind.by_value(0).is_some() =>
            {
                self.ir.string_attr(kind.display(word).to_string())
            }
            _ => self.ir.int_attr(Type::I32, word),
        }
    }
}
