//! The groups of instructions and types that import and export both treat apart.

use spirelet_dialect::signature::{self, Appearance, OperandSpec};
use spirelet_grammar::{Class, FPEncoding, Instruction, Opcode, Operand, OperandKind, Quantifier};
use spirelet_ir::FloatKind;

/// Each float format that SPIR-V has, with the encoding that its `OpTypeFloat` names.
pub const FLOATS: [(FloatKind, Option<FPEncoding>); 6] = [
    (FloatKind::F16, None),
    (FloatKind::F32, None),
    (FloatKind::F64, None),
    (FloatKind::BF16, Some(FPEncoding::BFloat16KHR)),
    (FloatKind::F8E4M3FN, Some(FPEncoding::Float8E4M3EXT)),
    (FloatKind::F8E5M2, Some(FPEncoding::Float8E5M2EXT)),
];

/// Why an instruction has no op where it stands.
#[derive(Clone, Copy, PartialEq)]
enum Declares {
    Nothing,
    Constant,
    /// A type, a name, a decoration, a string or the rest of a long declaration.
    Detail,
}

static DECLARES: [Declares; Instruction::COUNT] = {
    let (mut table, mut index) = ([Declares::Nothing; Instruction::COUNT], 0);
    while let Some(it) = Instruction::from_index(index) {
        table[index] = match (it.class(), it.opcode()) {
            _ if it.declares_type() => Declares::Detail,
            (Class::ConstantCreation, _) if it.has_result() => Declares::Constant,
            (
                _,
                Opcode::Undef
                | Opcode::ConstantPipeStorage
                | Opcode::ConstantFunctionPointerINTEL
                | Opcode::GraphConstantARM,
            ) => Declares::Constant,
            (Class::Annotation | Class::TypeDeclaration, _)
            | (
                _,
                Opcode::Name
                | Opcode::MemberName
                | Opcode::String
                | Opcode::ConstantCompositeContinuedINTEL
                | Opcode::SpecConstantCompositeContinuedINTEL,
            ) => Declares::Detail,
            _ => Declares::Nothing,
        };
        index += 1;
    }
    table
};

/// Whether an instruction declares a value that is the same everywhere in its module.
#[inline]
pub fn is_constant(instruction: Instruction) -> bool {
    DECLARES[instruction.index()] == Declares::Constant
}

/// Whether import reads an instruction where it is used, and gives it no op of its own.
#[inline]
pub fn is_read_on_demand(instruction: Instruction) -> bool {
    DECLARES[instruction.index()] == Declares::Detail
}

/// Whether an instruction has no effect on what its module computes. The only sets that the
/// grammar may lack are of this kind.
pub fn is_non_semantic(instruction: Instruction) -> bool {
    instruction.opcode() == Opcode::ExtInst
        && instruction.set().is_none_or(|set| set.is_non_semantic() || set.is_debug_info())
}

/// How many of an instruction's first operands are plain ids, which are SSA operands in a function.
#[inline]
pub fn leading_ids(instruction: Instruction) -> usize {
    static COUNTS: [u16; Instruction::COUNT] = {
        let (mut counts, mut index) = ([0u16; Instruction::COUNT], 0);
        while let Some(instruction) = Instruction::from_index(index) {
            let mut rest = instruction.operands();
            while let [Operand { kind: OperandKind::IdRef, quantifier, .. }, later @ ..] = rest {
                let is_variadic = matches!(quantifier, Quantifier::Variadic);
                (counts[index], rest) =
                    (counts[index].saturating_add(if is_variadic { u16::MAX } else { 1 }), later);
            }
            // Their layout is an id too, but shows as an enumerant.
            if let Opcode::CooperativeMatrixLoadKHR | Opcode::CooperativeMatrixStoreKHR =
                instruction.opcode()
            {
                counts[index] = 1;
            }
            index += 1;
        }
        counts
    };
    COUNTS[instruction.index()].into()
}

/// What a later revision of a non-semantic set has added to an instruction.
pub const MORE_OPERANDS: OperandSpec = OperandSpec {
    name: "more_operands",
    kind: OperandKind::IdRef,
    quantifier: Quantifier::Variadic,
    form: Appearance::Value,
};

/// The slots of an instruction's signature, then [`MORE_OPERANDS`] if it may have any.
#[inline]
pub fn all_slots(instruction: Instruction) -> impl Iterator<Item = OperandSpec> {
    let may_grow = instruction.set().is_some() && is_non_semantic(instruction);
    signature::slots(instruction).chain(may_grow.then_some(MORE_OPERANDS))
}
