//! The groups of instructions and types that import and export both treat apart.

use spirelet_dialect::signature::{self, Form, Slot};
use spirelet_grammar::{Class, ExtSet, FPEncoding, Instruction, Opcode, OperandKind, Quantifier};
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

/// Whether an instruction declares a value that is the same everywhere in its module.
#[inline]
pub fn is_constant(instruction: Instruction) -> bool {
    instruction.class() == Class::ConstantCreation && instruction.has_result()
        || matches!(
            instruction.opcode(),
            Opcode::Undef
                | Opcode::ConstantPipeStorage
                | Opcode::ConstantFunctionPointerINTEL
                | Opcode::GraphConstantARM
        )
}

/// Whether a set's instructions describe the source program to a debugger.
pub fn is_debug_info(set: ExtSet) -> bool {
    use ExtSet::{DebugInfo, OpenClDebugInfo, ShaderDebugInfo, ShaderDebugInfo100};
    matches!(set, DebugInfo | OpenClDebugInfo | ShaderDebugInfo100 | ShaderDebugInfo)
}

/// Whether an instruction has no effect on what its module computes. The only sets that the
/// grammar may lack are of this kind.
pub fn is_non_semantic(instruction: Instruction) -> bool {
    instruction.opcode() == Opcode::ExtInst
        && instruction.set().is_none_or(|set| set.is_non_semantic() || is_debug_info(set))
}

/// Whether `count` plain ids, and nothing else, are a whole list of operands.
#[inline]
pub const fn takes_just(instruction: Instruction, count: usize) -> bool {
    let (operands, mut ids) = (instruction.operands(), 0);
    while ids < operands.len() && matches!(operands[ids].kind, OperandKind::IdRef) {
        ids += 1;
    }
    let is_variadic = ids > 0 && matches!(operands[ids - 1].quantifier, Quantifier::Variadic);
    (count <= ids || is_variadic)
        && (count >= operands.len() || !matches!(operands[count].quantifier, Quantifier::One))
}

/// The most operands that [`is_ordinary`] allows.
pub const MOST_ORDINARY_OPERANDS: usize = u8::BITS as usize - 1;

/// Whether an instruction with `count` operands is an op in the middle of a block that has just
/// those, as values, and any result with a type. Most code is made of these.
#[inline(always)]
pub fn is_ordinary(instruction: Instruction, count: usize) -> bool {
    /// For each instruction, a bit for each count.
    static COUNTS: [u8; Instruction::COUNT] = {
        let (mut counts, mut index) = ([0; Instruction::COUNT], 0);
        while let Some(instruction) = Instruction::from_index(index) {
            let mut count = 0;
            while count <= MOST_ORDINARY_OPERANDS && computes(instruction) {
                counts[index] |= (takes_just(instruction, count) as u8) << count;
                count += 1;
            }
            index += 1;
        }
        counts
    };
    count <= MOST_ORDINARY_OPERANDS && COUNTS[instruction.index()] >> count & 1 != 0
}

const fn computes(instruction: Instruction) -> bool {
    use Class::{Arithmetic, Bit, Composite, Conversion, Derivative, Image, RelationalAndLogical};
    use Opcode as Op;
    match (instruction.set(), instruction.class(), instruction.opcode()) {
        (Some(set), ..) => matches!(set, ExtSet::Glsl | ExtSet::OpenCl),
        (_, Arithmetic | Bit | Composite | Conversion | Derivative | Image, _)
        | (_, RelationalAndLogical, _)
        | (_, _, Op::Load | Op::Store | Op::AccessChain | Op::InBoundsAccessChain)
        | (_, _, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) => {
            instruction.has_result() == instruction.has_result_type()
        }
        _ => false,
    }
}

/// What a later revision of a non-semantic set has added to an instruction.
pub const MORE_OPERANDS: Slot = Slot {
    name: "more_operands",
    kind: OperandKind::IdRef,
    quantifier: Quantifier::Variadic,
    form: Form::Value,
};

/// The slots of an instruction's signature, then [`MORE_OPERANDS`] if it may have any.
#[inline]
pub fn all_slots(instruction: Instruction) -> impl Iterator<Item = Slot> {
    let may_grow = instruction.set().is_some() && is_non_semantic(instruction);
    signature::slots(instruction).chain(may_grow.then_some(MORE_OPERANDS))
}
