//! Lowers the `memref` dialect: allocations and casts here, and accesses in the modules below.

mod access;
mod address;
mod atomic;
mod packed;
mod storage_classes;

pub(crate) use atomic::{atomic_instruction, atomic_state};
use spirelet_dialect::op;
use spirelet_grammar::{Capability, StorageClass};
use spirelet_ir::Type;
use spirelet_sources::memref::{self, strides_and_offset};

pub(crate) use self::storage_classes::{Client, map_storage_classes};
use crate::conversion::{Lowered, Lowering, LoweringPattern, none, one};
use crate::types::storage_class;

pub(crate) static PATTERNS: &[LoweringPattern] = &[
    (memref::Alloc, alloc),
    (memref::Alloca, alloca),
    (memref::Dealloc, dealloc),
    (memref::Load, access::load),
    (memref::Store, access::store),
    (memref::AtomicRMW, atomic::read_modify_write),
    (memref::Cast, cast),
    (memref::MemorySpaceCast, memory_space_cast),
    (memref::ReinterpretCast, reinterpret_cast),
    (memref::ExtractAlignedPointerAsIndex, |cx| cx.elementwise(op::ConvertPtrToU)),
];

/// SPIR-V has no heap: an allocation is a variable, of one storage class and a fixed size.
fn require_variable(cx: &Lowering, ty: Type, class: StorageClass) -> Lowered<()> {
    if storage_class(cx.ir, ty)? != class {
        return Err(cx.refuse(ty, &format!("is not in the {class} storage class")));
    }
    cx.ir.static_shape(ty).map(drop).ok_or_else(|| cx.refuse(ty, "has no fixed size"))
}

fn alloc(cx: &mut Lowering) -> Lowered {
    require_variable(cx, cx.source_result_type(), StorageClass::Workgroup)?;
    let ty = cx.result_type()?;
    let is_global = |op| cx.ir.kind(op) == op::mlir::GlobalVariable;
    let name = cx.numbered_name("__workgroup_mem__", is_global)?;
    let global = cx.global(&name, ty);
    cx.declare(|cx| cx.add(global))?;
    one(cx.address_of(&name, ty))
}

fn alloca(cx: &mut Lowering) -> Lowered {
    require_variable(cx, cx.source_result_type(), StorageClass::Function)?;
    let ty = cx.result_type()?;
    let (memory, _) = cx.ir.as_pointer_type(ty).ok_or("its result is not a memref")?;
    one(cx.variable(memory))
}

fn dealloc(cx: &mut Lowering) -> Lowered {
    require_variable(cx, cx.source_type(0), StorageClass::Workgroup)?;
    none()
}

fn cast(cx: &mut Lowering) -> Lowered {
    let ([source], ty) = (cx.operands()?, cx.result_type()?);
    if cx.ir.type_of(source) != ty {
        return Err("its two memrefs become pointers of different types".into());
    }
    one(source)
}

/// Goes through the `Generic` class, the only one that OpenCL casts to and from.
fn memory_space_cast(cx: &mut Lowering) -> Lowered {
    if !cx.has(Capability::Kernel) {
        return Err("only a target with the Kernel capability casts between storage classes".into());
    }
    let ([mut pointer], ty) = (cx.operands()?, cx.result_type()?);
    let (memory, class) = cx.pointee(pointer)?;
    let generic = cx.ir.pointer_type(memory, StorageClass::Generic);
    if class != StorageClass::Generic {
        pointer = cx.build(op::PtrCastToGeneric, &[pointer], generic);
    }
    one(if ty == generic { pointer } else { cx.build(op::GenericCastToPtr, &[pointer], ty) })
}

/// An offset that is part of a memref's type is added at each access. Any other moves the pointer.
fn reinterpret_cast(cx: &mut Lowering) -> Lowered {
    let has_offset_in_type = |ty| matches!(strides_and_offset(cx.ir, ty), Some((_, Some(_))));
    if !has_offset_in_type(cx.source_type(0)) {
        return Err("its source is already at an unknown offset from the start".into());
    }
    let stays = has_offset_in_type(cx.source_result_type());
    let pointer = cast(cx)?[0];
    let offset = match cx.ir.as_dense_array(cx.attr("static_offsets")?) {
        Some(&[offset]) if offset != i64::MIN => Some(offset),
        _ => None,
    };
    let offset = match offset {
        _ if stays => return one(pointer),
        Some(0) => return one(pointer),
        Some(offset) => cx.int(cx.index_type(), offset),
        None => cx.operands::<2>()?[1],
    };
    let memory = cx.memory(cx.source_type(0), pointer)?;
    if memory.is_packed() || cx.pointee(pointer)?.0 != memory.stored {
        return Err("only a pointer to unpacked elements can move by an offset".into());
    }
    one(cx.binary(op::InBoundsPtrAccessChain, pointer, offset))
}
