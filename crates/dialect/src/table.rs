//! The op table, put together at compile time from the grammar and the overlays.

use spirelet_grammar::Instruction;
use spirelet_ir::{Dialect, DialectId, OpDef, OpKind};

use crate::family::{Family, check, form};
use crate::generated::names::NAMES;
use crate::{attrs, effects, ops, structural, types};

/// The `spirv` dialect.
pub static DIALECT: Dialect = Dialect {
    parse_type: Some(types::parse),
    print_type: Some(types::print),
    parse_attr: Some(attrs::parse),
    print_attr: Some(attrs::print),
    verify_attr: Some(attrs::verify_on_op),
    verify_signature_attr: Some(attrs::verify_in_signature),
    ops_stand_alone: true,
    ..Dialect::new(DialectId::Spirv, "spirv", &OPS)
};

const OP_COUNT: usize = Instruction::COUNT + structural::OPS.len();

static FAMILIES: [Option<&Family>; OP_COUNT] = {
    let (mut table, mut topic) = ([None; OP_COUNT], 0);
    while topic < ops::FAMILIES.len() {
        let mut families = ops::FAMILIES[topic];
        while let [family, later @ ..] = families {
            let mut kinds = family.ops;
            while let [kind, others @ ..] = kinds {
                assert!(table[kind.index as usize].is_none(), "an op is in two families");
                table[kind.index as usize] = Some(family);
                kinds = others;
            }
            families = later;
        }
        topic += 1;
    }
    table
};

/// Each instruction at its own index, then the structural ops.
static OPS: [OpDef; OP_COUNT] = {
    let (mut ops, mut index) = ([OpDef::new(""); OP_COUNT], 0);
    while index < OP_COUNT {
        ops[index] = match Instruction::from_index(index) {
            Some(it) => OpDef { traits: effects::traits(it), ..OpDef::new(NAMES[index]) },
            None => structural::OPS[index - Instruction::COUNT],
        };
        if let Some(family) = FAMILIES[index] {
            ops[index] = OpDef {
                properties: family.property_names.split_at(family.properties.len()).0,
                syntax: Some(&form::SYNTAX),
                verify: Some(check::verify),
                verify_regions: family.region_rule,
                verify_symbols: family.symbol_rule,
                name_result: family.namer,
                ..ops[index]
            };
        }
        index += 1;
    }
    ops
};

#[inline]
pub(crate) fn family_of(kind: OpKind) -> Option<&'static Family> {
    FAMILIES[usize::from(kind.index)]
}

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
