//! What an op needs: for its instruction, its enumerants and its types.

use spirelet_grammar::{
    Capability, Class, ExtSet, Instruction, MemorySemantics, Opcode, OperandKind, Version,
};
use spirelet_ir::{Attr, AttrData, Ir, Op, Type};
use spirelet_needs::types::{self, AnyOf};

use super::types::{of_type, scalar};
use super::{Requirement, Requirements};
use crate::{instruction_of, op};

/// All that `op` needs for its instruction, its enum attributes and its types.
pub fn of_op(ir: &Ir, op: Op) -> Requirements {
    let mut found = of_instruction(ir, op);
    types_of(ir, op).for_each(|ty| found.extend(of_type(ir, ty, None)));
    found
}

/// The types of an op's operands and results, and the type that it declares.
pub fn types_of(ir: &Ir, op: Op) -> impl Iterator<Item = Type> + '_ {
    let declared = ir.entries(ir.attrs(op)).iter().filter_map(|&(_, attr)| ir.as_type(attr));
    let default = ir.attr(op, "default_value").and_then(|value| ir.attr_type(value));
    ir.operand_types(op).chain(ir.result_types(op)).chain(declared).chain(default)
}

/// What `op` needs apart from its types and decorations.
pub fn of_instruction(ir: &Ir, op: Op) -> Requirements {
    let mut found = Requirements::default();
    if let Some(instruction) = instruction_of(ir.kind(op)) {
        let exact = for_operands(ir, op, instruction);
        // Where the grammar lists one capability for each type, the operands decide.
        let is_vague = |requirement: &Requirement| matches!((requirement, exact), (Requirement::Capability(any), Some([one])) if any.contains(one));
        found.extend(
            Requirements::of_instruction(instruction).into_iter().filter(|it| !is_vague(it)),
        );
        found.extend(exact.map(Requirement::Capability));
        if instruction.set() == Some(ExtSet::OpenCl) {
            found.push(Requirement::Capability(&[Capability::Kernel]));
        }
    }
    if ir.kind(op) == op::Select && selects_composites(ir, op) {
        found.push(Requirement::version(Version::V1_4));
    }
    for &(_, attr) in ir.entries(ir.attrs(op)) {
        found.extend(of_enum(ir, attr));
    }
    found
}

fn of_enum(ir: &Ir, attr: Attr) -> Requirements {
    match *ir.attr_data(attr) {
        // GLSL compilers set this bit in every barrier, with or without atomic counters.
        AttrData::SpirvEnum { kind: kind @ OperandKind::MemorySemantics, value } => {
            let counters = MemorySemantics::AtomicCounterMemory.0;
            Requirements::of_enumerant(kind, value & !counters)
        }
        AttrData::SpirvEnum { kind, value } => Requirements::of_enumerant(kind, value),
        _ => Requirements::default(),
    }
}

fn selects_composites(ir: &Ir, op: Op) -> bool {
    let is_composite = |ty| ir.bit_width(ty).is_none() && ir.as_pointer_type(ty).is_none();
    ir.operand_types(op).next() == Some(Type::I1) && ir.result_type(op).is_some_and(is_composite)
}

/// The capability that an instruction needs because of its operands' types.
fn for_operands(ir: &Ir, op: Op, instruction: Instruction) -> Option<AnyOf> {
    let first = ir.operand_types(op).next()?;
    match instruction.opcode() {
        opcode if instruction.class() == Class::Atomic => {
            scalar(ir, ir.as_pointer_type(first)?.0)?.for_atomic(opcode)
        }
        Opcode::SDot
        | Opcode::UDot
        | Opcode::SUDot
        | Opcode::SDotAccSat
        | Opcode::UDotAccSat
        | Opcode::SUDotAccSat => Some(types::for_integer_dot(
            ir.as_vector_type(first).and_then(|(count, ty)| Some((count, scalar(ir, ty)?))),
        )),
        _ => None,
    }
}
