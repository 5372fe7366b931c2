//! The op table, put together at compile time from the grammar and the overlays.

use spirelet_grammar::Instruction;
use spirelet_ir::{Dialect, DialectId, OpDef, OpKind};

use crate::generated::names::NAMES;
use crate::{attrs, effects, structural, types};

/// The `spirv` dialect.
pub static DIALECT: Dialect = Dialect {
    parse_type: Some(types::parse),
    print_type: Some(types::print),
    parse_attr: Some(attrs::parse),
    print_attr: Some(attrs::print),
    verify_attr: Some(attrs::verify_on_op),
    verify_signature_attr: Some(attrs::verify_in_signature),
    ..Dialect::new(DialectId::Spirv, "spirv", &OPS)
};

const OP_COUNT: usize = Instruction::COUNT + structural::OPS.len();

/// Each instruction at its own index, then the structural ops.
static OPS: [OpDef; OP_COUNT] = {
    let mut ops = [OpDef::new(""); OP_COUNT];
    let mut index = 0;
    while index < OP_COUNT {
        ops[index] = match Instruction::from_index(index) {
            Some(it) => OpDef { traits: effects::traits(it), ..OpDef::new(NAMES[index]) },
            None => structural::OPS[index - Instruction::COUNT],
        };
        index += 1;
    }
    ops
};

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
