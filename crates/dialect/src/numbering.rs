//! The op of each instruction has that instruction's index. The structural ops follow them.

use spirelet_grammar::Instruction;
use spirelet_ir::{DialectId, OpKind};

pub(crate) const fn row(index: usize) -> OpKind {
    OpKind::new(DialectId::Spirv, index as u16)
}

/// The op that stands for an instruction.
#[inline]
pub const fn kind_of(instruction: Instruction) -> OpKind {
    row(instruction.index())
}

/// The instruction that an op stands for. Structural ops and other dialects' ops have none.
#[inline]
pub const fn instruction_of(kind: OpKind) -> Option<Instruction> {
    match kind.dialect {
        DialectId::Spirv => Instruction::from_index(kind.index as usize),
        _ => None,
    }
}
