//! Where MLIR's idea of an op differs from SPIR-V's.
//!
//! MLIR is looser about signedness, and text that it takes must open here. It is also stricter in
//! places. Outside a `spirv.module` there is no binary to speak of, so its rules hold there. Inside
//! one, SPIR-V decides, and so passes take every module that export takes.

use spirelet_form::Form;
use spirelet_grammar::{Category, Class, Opcode, OperandKind, Quantifier, StorageClass};
use spirelet_ir::{Attr, Ir, Op, OpKind, OpState, Result, SpirvType, Type};

use super::CheckedOp;
use super::classes::has_usual_length;
use crate::types::{component, storage_class};
use crate::{instruction_of, op, signature};

/// Whether MLIR refuses a signed integer where the op needs an unsigned one.
pub(super) fn minds_signedness(kind: OpKind) -> bool {
    let is_reduction = matches!(kind, op::GroupNonUniformUMin | op::GroupNonUniformUMax);
    let is_exchange = instruction_of(kind).is_some_and(|it| it.class() == Class::NonUniform);
    is_exchange && !is_reduction && kind != op::GroupNonUniformBroadcast
        || matches!(kind, op::ConvertPtrToU | op::GroupNonUniformRotateKHR)
}

/// The op whose type rule MLIR applies to `kind`, if it applies any. It lets a cross product have
/// any length, and a format be behind any pointer.
pub(super) fn checked_like(kind: OpKind) -> Option<OpKind> {
    match kind {
        op::gl::Cross => Some(op::gl::FMax),
        op::cl::printf => None,
        _ => Some(kind),
    }
}

/// Renames what has taken MLIR's name since MLIR got the op.
pub(crate) fn respell_generic(ir: &mut Ir, state: &mut OpState) {
    if state.kind == op::MemoryNamedBarrier
        && let Some(semantics) = state.get_attr(ir, "semantics")
    {
        state.remove_attr(ir, "semantics");
        state.set_attr("memory_semantics", semantics);
    }
}

fn is_in_module(ir: &Ir, op: Op) -> bool {
    ir.enclosing(op, op::mlir::Module).is_some()
}

/// Checks what only MLIR asks of an op whose types SPIR-V allows.
pub(super) fn check_stricter_types(it: CheckedOp<'_>) -> Result<()> {
    stricter_types(it).or_else(|error| if is_in_module(it.ir, it.op) { Ok(()) } else { Err(error) })
}

fn stricter_types(it: CheckedOp<'_>) -> Result<()> {
    let (ir, kind) = (it.ir, it.ir.kind(it.op));
    let takes_any_float = instruction_of(kind).is_some_and(|it| it.class() == Class::Conversion)
        || matches!(kind, op::Dot | op::Select);
    for ty in ir.operand_types(it.op).chain(ir.result_types(it.op)) {
        it.needs(has_usual_length(ir, ty), "vectors of 2, 3, 4, 8 or 16 components", ty)?;
        let scalar = ir.element_type(ty);
        let is_ieee = matches!(scalar, Type::F16 | Type::F32 | Type::F64);
        let holds = is_ieee || takes_any_float || ir.as_float_type(scalar).is_none();
        it.needs(holds, "floats of the types `f16`, `f32` or `f64`", ty)?;
    }
    match kind {
        op::Bitcast => {
            let (from, to) = (it.ty(0), it.result());
            it.needs(from != to, "a result of another type than its operand", to)?;
            match (storage_class(ir, from), storage_class(ir, to)) {
                (Some(class), None) | (None, Some(class)) => {
                    let has_bits = class == StorageClass::PhysicalStorageBuffer;
                    it.needs(has_bits, "two pointers, or a physical one", to)
                }
                _ => Ok(()),
            }
        }
        op::gl::FrexpStruct => {
            let exponent = ir.struct_body(it.result()).and_then(|body| body.members.last());
            let exponent = exponent.map_or(Type::I32, |member| member.ty);
            it.needs(
                ir.bit_width(component(ir, exponent)) == Some(32),
                "32-bit exponents",
                exponent,
            )
        }
        _ => Ok(()),
    }
}

/// Whether the op has a form of its instruction that MLIR lacks, and so its family does too.
#[cold]
pub(super) fn is_beyond_mlir(it: CheckedOp<'_>, form: &Form) -> bool {
    let CheckedOp { ir, op } = it;
    let Some(instruction) = instruction_of(ir.kind(op)) else { return false };
    let (count, fixed) =
        (ir.own_operands(op).len(), form.operands.iter().filter(|it| it.is_single()).count());
    let mut slots = signature::slots(instruction);
    let required = slots
        .clone()
        .filter(|it| it.form == signature::Appearance::Value && it.quantifier == Quantifier::One);
    let omits_optional = (required.count()..fixed).contains(&count) && count > 0;
    let moves_operand = slots.any(|slot| {
        let is_property = form.properties.iter().any(|property| property.name == slot.name);
        match ir.attr(op, slot.name) {
            Some(_) if slot.is_id() => !is_property,
            Some(attr) => count > fixed && selects_ids(ir, attr, slot),
            None => slot.is_id() && is_property && count > fixed,
        }
    });
    let mut types = ir.operand_types(op).chain(ir.result_types(op));
    omits_optional
        || moves_operand
        || ir.attr(op, "result_type").is_some()
        || types.any(|ty| stands_in(ir, ty) || !has_usual_length(ir, ty) && is_in_module(ir, op))
}

/// Whether a mask has a bit that brings an id with it.
fn selects_ids(ir: &Ir, attr: Attr, slot: signature::OperandSpec) -> bool {
    let bits = ir.as_spirv_enum(attr, slot.kind).into_iter().flat_map(|it| slot.kind.selected(it));
    slot.kind == OperandKind::MemoryAccess
        && bits.flat_map(|bit| bit.parameters).any(|it| it.kind.category() == Category::Id)
}

/// Whether `ty` is one that MLIR lacks, and that instructions take in place of one that it has.
fn stands_in(ir: &Ir, ty: Type) -> bool {
    match ir.as_spirv_type(ty) {
        Some(SpirvType::UntypedPointer { .. }) => true,
        Some(&SpirvType::Other { opcode, .. }) => {
            (Opcode::TypeVoid..=Opcode::TypeImage).contains(&opcode)
                || matches!(
                    opcode,
                    Opcode::TypeSampledImage
                        | Opcode::TypeVectorIdEXT
                        | Opcode::TypeCooperativeMatrixNV
                )
        }
        Some(_) => false,
        None => ir.as_vector_type(ty).is_some_and(|it| storage_class(ir, it.1).is_some()),
    }
}
