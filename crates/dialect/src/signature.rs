//! How the operands of an instruction appear in its op.
//!
//! One rule covers every instruction. A literal is the attribute named after it. An id is the op's
//! next SSA operand, unless the op has an attribute named after it, which then says what the id
//! stands for: a symbol, a type, a string or a constant. A repeated operand is an array, where
//! `unit` stands for the next SSA operand. The tables here give MLIR's names where it has its own.

use spirelet_grammar::{
    Category, Decoration, Instruction, Opcode, Operand, OperandKind, Quantifier,
};

use crate::snake_case::has_letters;

/// One operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandSpec {
    /// The name of the attribute that holds it, when one does.
    pub name: &'static str,
    /// How it is encoded.
    pub kind: OperandKind,
    /// How often it occurs.
    pub quantifier: Quantifier,
    /// How it usually appears.
    pub form: Appearance,
}

/// How an operand usually appears in its op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Appearance {
    /// As an SSA operand.
    Value,
    /// As a number, string or enum attribute. Numbers have type `i32`.
    Literal,
    /// As an enum attribute of this kind, which stands for the id of a 32-bit constant.
    Enumerant(OperandKind),
    /// As a type attribute.
    Type,
    /// As a symbol attribute.
    Symbol,
    /// Not at all: it is the storage class of the result type.
    ResultStorageClass,
}

/// Lists the [`Appearance::Enumerant`] attributes whose constants have a signed type.
pub const SIGNED_CONSTANTS: &str = "signed_constants";

/// The operands that follow the result id, or an extended instruction's set and number.
#[inline]
pub fn slots(instruction: Instruction) -> impl Iterator<Item = OperandSpec> + Clone {
    let opcode = instruction.opcode();
    let names_a_set = instruction.set().is_none()
        && matches!(opcode, Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR);
    let operands = instruction.operands().iter().enumerate().skip(names_a_set.into());
    operands.map(move |(index, operand)| OperandSpec {
        name: name(instruction, index, operand),
        kind: operand.kind,
        quantifier: operand.quantifier,
        form: form(opcode, operand),
    })
}

/// Whether an attribute of this name stands for one of the instruction's operands.
pub fn has_attribute(instruction: Instruction, name: &[u8]) -> bool {
    slots(instruction).any(|slot| {
        let names = [Some(slot.name), slot.alignment_name(), slot.parameters_name()];
        names.iter().flatten().any(|it| it.as_bytes() == name)
    })
}

/// The decoration that an attribute such as `fp_fast_math_mode` names, by any of its names.
pub fn decoration_of(attribute: &str) -> Option<Decoration> {
    let kind = OperandKind::Decoration;
    let names = kind.enumerants().iter().map(|it| (it.name, it.value));
    let mut names = names.chain(kind.aliases().iter().copied());
    names.find(|(name, _)| has_letters(name, attribute)).map(|(_, it)| Decoration(it))
}

impl OperandSpec {
    /// Whether it is encoded as ids.
    #[inline]
    pub fn is_id(&self) -> bool {
        matches!(self.kind.category(), Category::Id | Category::Composite)
    }

    /// For a memory access mask, the attribute that holds the parameter of `Aligned`.
    pub fn alignment_name(&self) -> Option<&'static str> {
        let name = if self.is_second_mask() { "source_alignment" } else { "alignment" };
        (self.kind == OperandKind::MemoryAccess).then_some(name)
    }

    /// For an enum, the array that holds all other parameters of its enumerants. Without the
    /// array they are SSA operands.
    pub fn parameters_name(&self) -> Option<&'static str> {
        match (self.kind, self.kind.category()) {
            (OperandKind::ExecutionMode, _) => Some("values"),
            (_, Category::BitEnum) if self.is_second_mask() => Some("source_parameters"),
            (OperandKind::TensorAddressingOperands, _) => Some("addressing_parameters"),
            (_, Category::BitEnum | Category::ValueEnum) => Some("parameters"),
            _ => None,
        }
    }

    fn is_second_mask(&self) -> bool {
        self.name.starts_with("source_")
    }
}

#[inline]
fn name(instruction: Instruction, index: usize, operand: &Operand) -> &'static str {
    match (operand.kind, instruction.opcode(), index) {
        (OperandKind::IdScope, ..) => match operand.name {
            "execution" => "execution_scope",
            "memory" => "memory_scope",
            other => other,
        },
        (OperandKind::IdMemorySemantics, opcode, _) => match (operand.name, opcode) {
            ("equal", _) => "equal_semantics",
            ("unequal", _) => "unequal_semantics",
            (_, Opcode::ControlBarrier | Opcode::MemoryBarrier | Opcode::MemoryNamedBarrier)
            | (_, Opcode::ControlBarrierArriveINTEL | Opcode::ControlBarrierWaitINTEL) => {
                "memory_semantics"
            }
            (other, _) => other,
        },
        (OperandKind::GroupOperation, ..) => "group_operation",
        (OperandKind::PackedVectorFormat, ..) => "format",
        (OperandKind::CooperativeMatrixOperands, ..) => "matrix_operands",
        (OperandKind::ExecutionMode, ..) => "execution_mode",
        (_, Opcode::CopyMemory, 3) | (_, Opcode::CopyMemorySized, 4) => "source_memory_access",
        (_, Opcode::CompositeExtract, 1) | (_, Opcode::CompositeInsert, 2) => "indices",
        (_, Opcode::CooperativeMatrixLoadKHR, 1) | (_, Opcode::CooperativeMatrixStoreKHR, 2) => {
            "matrix_layout"
        }
        (_, Opcode::CooperativeMatrixLengthKHR, 0) => "cooperative_matrix_type",
        (_, Opcode::SpecConstantCompositeReplicateEXT, 0) => "constituent",
        (_, Opcode::FunctionCall, 0) => "callee",
        (_, Opcode::ExecutionMode | Opcode::ExecutionModeId | Opcode::GraphEntryPointARM, 0)
        | (_, Opcode::EntryPoint, 1) => "fn",
        (_, Opcode::EntryPoint, 2) | (_, Opcode::GraphEntryPointARM, 1) => "entry_name",
        _ => operand.name,
    }
}

#[inline]
fn form(opcode: Opcode, operand: &Operand) -> Appearance {
    match operand.kind {
        OperandKind::IdRef => match (opcode, operand.name) {
            (
                Opcode::CooperativeMatrixLoadKHR | Opcode::CooperativeMatrixStoreKHR,
                "memory_layout",
            ) => Appearance::Enumerant(OperandKind::CooperativeMatrixLayout),
            (Opcode::ExtInst, _) => Appearance::Value,
            (_, "type" | "base_type" | "data_type" | "element_type" | "message_type")
            | (Opcode::UntypedArrayLengthKHR, "structure") => Appearance::Type,
            (_, "function" | "entry_point" | "interface" | "invoke" | "combine_func" | "func") => {
                Appearance::Symbol
            }
            _ => Appearance::Value,
        },
        OperandKind::IdScope => Appearance::Enumerant(OperandKind::Scope),
        OperandKind::IdMemorySemantics => Appearance::Enumerant(OperandKind::MemorySemantics),
        OperandKind::StorageClass if opcode == Opcode::GenericCastToPtrExplicit => {
            Appearance::ResultStorageClass
        }
        kind if kind.category() == Category::Composite => Appearance::Value,
        _ => Appearance::Literal,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_operands_share_an_attribute() {
        for instruction in Instruction::all() {
            let has_parameters = |slot: &OperandSpec| {
                slot.kind.enumerants().iter().any(|it| !it.parameters.is_empty())
            };
            let mut names: Vec<_> = slots(instruction)
                .flat_map(|slot| {
                    let parameters = slot.parameters_name().filter(|_| has_parameters(&slot));
                    [Some(slot.name), slot.alignment_name(), parameters]
                })
                .flatten()
                .collect();
            let count = names.len();
            names.sort_unstable();
            names.dedup();
            assert_eq!(names.len(), count, "{instruction}");
        }
    }
}
