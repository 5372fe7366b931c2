//! The op table, put together at compile time from the grammar, the effects and the families.

use spirelet_effects::{Effects, Reach, is_commutative};
use spirelet_form::{Content, Form, OpFormat};
use spirelet_grammar::{Instruction, Opcode};
use spirelet_ir::{Attr, Dialect, DialectId, Ir, Op, OpDef, OpKind, Result, Syntax, Traits};

use crate::generated::names::NAMES;
use crate::numbering::{kind_of, row};
use crate::ops::{self, FAMILIES};
use crate::{attrs, structural, types};

/// The `spirv` dialect.
pub static DIALECT: Dialect = Dialect {
    parse_type: Some(types::parse),
    print_type: Some(types::print),
    notes: Some(crate::notes::NOTES),
    parse_attr: Some(attrs::parse),
    print_attr: Some(attrs::print),
    verify_attr: Some(attrs::verify_on_op),
    verify_signature_attr: Some(attrs::verify_in_signature),
    respell_generic: Some(ops::quirks::respell_generic),
    ops_stand_alone: true,
    ..Dialect::new(DialectId::Spirv, "spirv", &OPS)
};

const OP_COUNT: usize = Instruction::COUNT + structural::OPS.len();

const FAMILY_COUNT: usize = {
    let (mut count, mut topic) = (0, 0);
    while topic < FAMILIES.len() {
        count += FAMILIES[topic].len();
        topic += 1;
    }
    count
};

/// The format of each family, and for each op the position of its own among them.
static FORMATS: ([OpFormat; FAMILY_COUNT], [Option<u8>; OP_COUNT]) = {
    let (mut formats, mut positions) =
        ([OpFormat::new(Form::EMPTY); FAMILY_COUNT], [None; OP_COUNT]);
    let (mut topics, mut next) = (FAMILIES, 0u8);
    while let [mut families, ref later @ ..] = *topics {
        while let [family, later @ ..] = families {
            let mut kinds = family.ops;
            while let [kind, others @ ..] = kinds {
                assert!(positions[kind.index as usize].is_none(), "an op is in two families");
                positions[kind.index as usize] = Some(next);
                kinds = others;
            }
            formats[next as usize] = OpFormat::new(family.form);
            (families, next) = (later, next + 1);
        }
        topics = later;
    }
    (formats, positions)
};

/// Each instruction at its own index, then the structural ops.
static OPS: [OpDef; OP_COUNT] = {
    let (mut ops, mut index) = ([OpDef::new(""); OP_COUNT], 0);
    while index < OP_COUNT {
        ops[index] = match Instruction::from_index(index) {
            Some(it) => OpDef { traits: traits(it), ..OpDef::new(NAMES[index]) },
            None => structural::OPS[index - Instruction::COUNT],
        };
        if let Some(format) = format_of(row(index)) {
            ops[index] =
                format.define(OpDef { syntax: Some(&SYNTAX), verify: Some(verify), ..ops[index] });
        }
        index += 1;
    }
    ops
};

static SYNTAX: Syntax = Syntax {
    parse: |p, state| format_of(state.kind).map_or(Ok(()), |format| format.parse(p, state)),
    print: |p, op| format_of(p.ir.kind(op))?.print(p, op),
};

fn verify(ir: &Ir, op: Op) -> Result<()> {
    format_of(ir.kind(op)).map_or(Ok(()), |format| ops::verify(ir, op, format))
}

#[inline]
pub(crate) const fn format_of(kind: OpKind) -> Option<&'static OpFormat> {
    match FORMATS.1[kind.index as usize] {
        Some(position) => Some(&FORMATS.0[position as usize]),
        None => None,
    }
}

/// What passes on regions may assume about an instruction.
const fn traits(instruction: Instruction) -> Traits {
    let effects = Effects::of(instruction);
    match instruction.opcode() {
        Opcode::BranchConditional => Traits::TERMINATOR.and(Traits::TWO_WAY_BRANCH),
        Opcode::Switch => Traits::TERMINATOR.and(Traits::SWITCH),
        Opcode::GraphARM => Traits::ISOLATED,
        Opcode::Constant => Traits::PURE.and(Traits::CONSTANT),
        // It must stay in the block that uses it.
        Opcode::SampledImage => Traits::READS,
        _ if effects.is_terminator() => Traits::TERMINATOR,
        _ if is_commutative(instruction) => Traits::PURE.and(Traits::COMMUTATIVE),
        _ if effects.is_pure() => Traits::PURE,
        // Traits cannot see operands, and those can make an access to memory volatile.
        _ if matches!(effects.reads, Reach::Operand(_) | Reach::Images) => Traits::NONE,
        _ if effects.is_removable() => Traits::READS,
        _ => Traits::NONE,
    }
}

/// The property that spells an operand of a TOSA instruction, given the value of its constant.
pub fn constant_property(
    ir: &mut Ir,
    instruction: Instruction,
    name: &str,
    value: Attr,
) -> Option<Attr> {
    let properties = format_of(kind_of(instruction))?.form.properties;
    let content = properties.iter().find(|it| it.name == name)?.content;
    let attr = match content {
        Content::Keyword(keywords) => keywords.attr(ir, attrs::as_u32(ir, value)?),
        _ => value,
    };
    content.holds(ir, attr).then_some(attr)
}
