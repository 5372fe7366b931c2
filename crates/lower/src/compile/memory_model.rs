//! Moves a module to Vulkan's memory model, which cooperative matrices need.
//!
//! In that model a barrier orders only the accesses that are marked as not private, and only if it
//! is itself marked to make them available and visible. Those marks replace `Coherent`.

use spirelet_dialect::op;
use spirelet_grammar::{
    MemoryAccess, MemoryModel, MemorySemantics, OperandKind, Scope, StorageClass,
};
use spirelet_ir::{Ir, Op};

/// Does nothing to a module without cooperative matrices.
pub(super) fn upgrade(ir: &mut Ir, module: Op) {
    if !has_matrices(ir, module) {
        return;
    }
    let ops = ir.collect_ops(module);
    let has_barrier = ops.iter().any(|&op| ir.kind(op) == op::ControlBarrier);
    change(ir, module, "memory_model", MemoryModel::KIND, |_| MemoryModel::Vulkan.0);
    for op in ops {
        let class =
            ir.operand_types(op).next().and_then(|ty| ir.as_pointer_type(ty)).map(|it| it.1);
        let is_shared = has_barrier
            && matches!(class, Some(StorageClass::StorageBuffer | StorageClass::Workgroup));
        let not_private = |flags| flags | MemoryAccess::NonPrivatePointer.0;
        match ir.kind(op) {
            op::mlir::GlobalVariable => ir.set_attr(op, "coherent", None),
            op::Load | op::Store if is_shared => {
                change(ir, op, "memory_access", MemoryAccess::KIND, not_private)
            }
            op::CooperativeMatrixLoadKHR | op::CooperativeMatrixStoreKHR if is_shared => {
                change(ir, op, "memory_operand", MemoryAccess::KIND, not_private);
            }
            op::ControlBarrier => {
                change(ir, op, "memory_semantics", MemorySemantics::KIND, |flags| {
                    let marks = MemorySemantics::MakeAvailable.0 | MemorySemantics::MakeVisible.0;
                    if flags == 0 { 0 } else { flags | marks }
                })
            }
            // The scope that was called `Device` has this name there, and needs no feature.
            _ if class == Some(StorageClass::StorageBuffer)
                && ir.attr(op, "memory_scope").is_some() =>
            {
                change(ir, op, "memory_scope", Scope::KIND, |_| Scope::QueueFamily.0);
            }
            _ => {}
        }
    }
}

pub(super) fn has_matrices(ir: &Ir, module: Op) -> bool {
    let is_matrix = |ty| spirelet_dialect::types::as_cooperative_matrix(ir, ty).is_some();
    ir.walk(module).any(|op| ir.result_types(op).any(is_matrix))
}

fn change(ir: &mut Ir, op: Op, name: &str, kind: OperandKind, new: impl FnOnce(u32) -> u32) {
    let old = ir.attr(op, name).and_then(|attr| ir.as_spirv_enum(attr, kind));
    let attr = ir.spirv_enum_attr(kind, new(old.unwrap_or(0)));
    ir.set_attr(op, name, attr);
}
