//! What an op needs: for its instruction, its enumerants, its decorations and its types.

use spirelet_grammar::{
    AddressingModel, BuiltIn, Capability, Class, Decoration, ExtSet, ImageFormat, Instruction,
    MemoryModel, MemorySemantics, Opcode, OperandKind, Scope, Version,
};
use spirelet_ir::{Attr, AttrData, Ir, Op, OpKind, SpirvType, Type};
use spirelet_needs::types::{self, AnyOf};

use super::types::{image, of_type, scalar};
use super::{Requirement, Requirements};
use crate::attrs::Linkage;
use crate::signature::{decoration_of, has_attribute};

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

/// What the decorations on `op` need, with the built-in that one may name.
pub fn of_decorations(ir: &Ir, op: Op) -> Requirements {
    let mut found = Requirements::default();
    for &(name, value) in ir.entries(ir.attrs(op)) {
        let Some(decoration) = decoration_named(ir.kind(op), ir.bytes(name)) else { continue };
        found.extend(Requirements::of_enumerant(Decoration::KIND, decoration.0));
        if let Some(linkage) = Linkage::from_attr(ir, value) {
            found.extend(Requirements::of_enumerant(OperandKind::LinkageType, linkage.kind.0));
        }
        let built_in = ir.as_string(value).and_then(|name| BuiltIn::from_name(&ir.text(name)));
        if let Some(built_in) = built_in.filter(|_| decoration == Decoration::BuiltIn) {
            found.extend(Requirements::of_enumerant(BuiltIn::KIND, built_in.0));
        }
    }
    found
}

fn decoration_named(kind: OpKind, name: &[u8]) -> Option<Decoration> {
    if instruction_of(kind).is_some_and(|instruction| has_attribute(instruction, name)) {
        return None;
    }
    decoration_of(str::from_utf8(name).ok()?)
}

/// What `op` needs because of the addressing and memory models of `module`, which holds it.
pub fn in_module(ir: &Ir, op: Op, module: Op) -> Option<Requirement> {
    in_context(ir, op, module).map(Requirement::Capability)
}

/// `VariablePointersStorageBuffer` only lets a pointer vary within one buffer.
fn selects_between_variables(ir: &Ir, op: Op) -> bool {
    let source =
        |&op: &Op| ir.defining_op(*ir.operands(op).get(usize::from(ir.kind(op) == op::Select))?);
    let variable = |pointer| {
        let mut steps =
            std::iter::successors(ir.defining_op(pointer), source).take(types::POINTER_STEPS);
        steps.find_map(|op| ir.attr(op, "variable"))
    };
    let choices = ir.operands_exactly(op).filter(|_| ir.kind(op) == op::Select);
    choices.and_then(|[_, a, b]| variable(a).zip(variable(b))).is_some_and(|(a, b)| a != b)
}

fn in_context(ir: &Ir, op: Op, module: Op) -> Option<AnyOf> {
    let model = |name, kind| ir.as_spirv_enum(ir.attr(module, name)?, kind);
    match ir.kind(op) {
        op::mlir::GlobalVariable => {
            let (pointee, class) = ir.as_pointer_type(ir.as_type(ir.attr(op, "type")?)?)?;
            let is_unbounded = matches!(ir.as_spirv_type(pointee)?, SpirvType::RuntimeArray { .. });
            (is_unbounded && types::holds_descriptors(class))
                .then_some(&[Capability::RuntimeDescriptorArray])
        }
        op::Select | op::FunctionCall | op::Load | op::PtrAccessChain => {
            let (_, class) = ir.as_pointer_type(ir.result_type(op)?)?;
            let addressing = AddressingModel(model("addressing_model", AddressingModel::KIND)?);
            let any =
                types::for_variable_pointer(class).filter(|_| types::is_logical(addressing))?;
            Some(if selects_between_variables(ir, op) {
                &[Capability::VariablePointers]
            } else {
                any
            })
        }
        op::ImageRead | op::ImageSparseRead | op::ImageWrite => {
            let SpirvType::Image(ty) = ir.as_spirv_type(ir.operand_types(op).next()?)? else {
                return None;
            };
            let is_shader = model("memory_model", MemoryModel::KIND)? != MemoryModel::OpenCL.0;
            let any = image(ty).for_unknown_format(instruction_of(ir.kind(op))?.opcode());
            any.filter(|_| is_shader && ty.format == ImageFormat::Unknown.0)
        }
        _ => {
            let scope = ir.as_spirv_enum(ir.attr(op, "memory_scope")?, Scope::KIND)?;
            let is_vulkan = model("memory_model", MemoryModel::KIND)? == MemoryModel::Vulkan.0;
            (is_vulkan && scope == Scope::Device.0)
                .then_some(&[Capability::VulkanMemoryModelDeviceScope])
        }
    }
}
