//! Lowers ids and sizes to loads of built-in variables.

use spirelet_dialect::attrs::{ENTRY_POINT_ABI, EntryPointAbi};
use spirelet_dialect::op;
use spirelet_grammar::{BuiltIn, Capability, StorageClass};
use spirelet_ir::{Type, Value};
use spirelet_sources::gpu::Dimension;

use crate::conversion::{Lowered, Lowering, one};

/// One dimension of a built-in. Its lanes have 32 bits in a shader, and are `size_t` in OpenCL.
pub(super) fn component(cx: &mut Lowering, builtin: BuiltIn) -> Lowered {
    let lane = if cx.has(Capability::Shader) { Type::I32 } else { cx.index_type() };
    let ty = cx.ir.vector_type(3, lane);
    let (vector, dimension) = (load(cx, builtin, ty)?, cx.keyword(Dimension::of)?);
    let value = cx.extract(vector, dimension as u32);
    one(to_index(cx, value))
}

pub(super) fn scalar(cx: &mut Lowering, builtin: BuiltIn) -> Lowered {
    let value = load(cx, builtin, Type::I32)?;
    one(to_index(cx, value))
}

/// A constant, where the kernel states its size.
pub(super) fn workgroup_size(cx: &mut Lowering) -> Lowered {
    let abi = cx.ir.ancestors(cx.op).find_map(|outer| cx.ir.attr(outer, ENTRY_POINT_ABI));
    let size = abi.and_then(|abi| EntryPointAbi::from_attr(cx.ir, abi)?.workgroup_size);
    match size.unwrap_or_default().get(cx.keyword(Dimension::of)? as usize) {
        Some(&extent) => one(cx.int(cx.index_type(), extent.into())),
        None => component(cx, BuiltIn::WorkgroupSize),
    }
}

/// Loads a built-in. Its variable is declared on first use.
pub(super) fn load(cx: &mut Lowering, builtin: BuiltIn, ty: Type) -> Lowered<Value> {
    let pointer = cx.ir.pointer_type(ty, StorageClass::Input);
    let name = format!("__builtin__{builtin}__");
    if !cx.is_defined(&name)? {
        let decoration = cx.ir.string_attr(builtin.to_string());
        let global = cx.global(&name, pointer).attr("built_in", decoration);
        cx.declare(|cx| cx.add(global))?;
    }
    let address = cx.address_of(&name, pointer);
    cx.load(address)
}

fn to_index(cx: &mut Lowering, value: Value) -> Value {
    let index = cx.index_type();
    if cx.ir.type_of(value) == index { value } else { cx.build(op::UConvert, &[value], index) }
}
