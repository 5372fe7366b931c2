//! Lowers atomic updates.

use spirelet_dialect::op;
use spirelet_grammar::{MemorySemantics, Scope, StorageClass};
use spirelet_ir::{Ir, OpKind, OpState, Value};
use spirelet_sources::memref::AtomicKind;

use crate::conversion::{Lowered, Lowering, ValueList, one};

/// The one instruction that does a kind of update, if SPIR-V has it.
pub(crate) fn atomic_instruction(kind: AtomicKind) -> Option<OpKind> {
    Some(match kind {
        AtomicKind::AddF => op::AtomicFAddEXT,
        AtomicKind::AddI => op::AtomicIAdd,
        AtomicKind::AndI => op::AtomicAnd,
        AtomicKind::Assign => op::AtomicExchange,
        AtomicKind::MaxS => op::AtomicSMax,
        AtomicKind::MaxU => op::AtomicUMax,
        AtomicKind::MinS => op::AtomicSMin,
        AtomicKind::MinU => op::AtomicUMin,
        AtomicKind::OrI => op::AtomicOr,
        AtomicKind::XOrI => op::AtomicXor,
        _ => return None,
    })
}

pub(super) fn read_modify_write(cx: &mut Lowering) -> Lowered {
    let kind = atomic_instruction(cx.keyword(AtomicKind::of)?)
        .ok_or("it needs a compare-and-swap loop, which only `compile` writes")?;
    let [value, base] = cx.operands()?;
    let indices = ValueList::from_slice(&cx.inputs[2..]);
    let pointer = cx.element_pointer(cx.source_type(1), base, &indices)?;
    if cx.pointee(pointer)?.0 != cx.ir.type_of(value) {
        return Err(cx.refuse(cx.source_type(0), "has one type in memory and another as a value"));
    }
    one(atomic(cx, kind, pointer, value)?)
}

/// An atomic op among all the invocations that can see the memory.
pub(super) fn atomic(
    cx: &mut Lowering,
    kind: OpKind,
    pointer: Value,
    value: Value,
) -> Lowered<Value> {
    use StorageClass as S;
    let (ty, class) = cx.pointee(pointer)?;
    if !matches!(
        class,
        S::StorageBuffer | S::PhysicalStorageBuffer | S::CrossWorkgroup | S::Workgroup
    ) {
        return Err(format!("the {class} storage class has no atomics").into());
    }
    let state = atomic_state(cx.ir, kind, class, cx.atomics);
    Ok(cx.value(state.operands([pointer, value]), ty))
}

/// An atomic op on memory of `class`, but for its operands.
pub(crate) fn atomic_state(
    ir: &mut Ir,
    kind: OpKind,
    class: StorageClass,
    semantics: MemorySemantics,
) -> OpState {
    let scope = if class == StorageClass::Workgroup { Scope::Workgroup } else { Scope::Device };
    let state = OpState::new(kind).attr("memory_scope", ir.spirv_enum_attr(Scope::KIND, scope.0));
    let semantics = ir.spirv_enum_attr(MemorySemantics::KIND, semantics.0);
    match kind {
        op::AtomicCompareExchange => {
            state.attr("equal_semantics", semantics).attr("unequal_semantics", semantics)
        }
        _ => state.attr("semantics", semantics),
    }
}
