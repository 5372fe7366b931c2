//! Lowers `gpu.module` and `gpu.func`, and keeps what the host's launches refer to.

use spirelet_dialect::attrs::{
    self, ENTRY_POINT_ABI, INTERFACE_VAR_ABI, InterfaceVarAbi, TARGET_ENV,
};
use spirelet_dialect::states;
use spirelet_grammar::{AddressingModel, Capability, MemoryModel, StorageClass};
use spirelet_ir::{Attr, AttrData, Builder, Cursor, Dict, Ir, Op, OpState, Type, ValueMap};
use spirelet_sources::{func, gpu};

use crate::conversion::{Lowered, Lowering, none};
use crate::memref::Client;

const KERNEL: &str = "gpu.kernel";

/// A copy of a `gpu.module` to convert, since launches still name the original. For OpenCL, or if it
/// `nests`, it goes inside the original, which is where MLIR's serializer for `gpu` targets looks for it.
pub(crate) fn copy_for_conversion(ir: &mut Ir, module: Op, nests: bool) -> (Op, Client) {
    let copy = ir.clone_op(module, &mut ValueMap::default());
    ir.insert(copy, Cursor::Before(module));
    let targets = ir.attr(module, "targets").and_then(|targets| ir.as_array(targets));
    let is_spirv = |&&target: &&Attr| attrs::TargetEnv::from_attr(ir, target).is_some();
    if let Some(&target) = targets.unwrap_or_default().iter().find(is_spirv) {
        ir.set_attr(copy, TARGET_ENV, target);
    }
    let client = Client::stated(ir, copy).unwrap_or(Client::Vulkan);
    if let Some(body) = ir.body(module).filter(|_| nests || client == Client::OpenCl) {
        ir.insert(copy, Cursor::Start(body));
    }
    (copy, client)
}

/// Replaces each `gpu.func` in a module with an empty `func.func` that launches can name.
pub(crate) fn stub_kernels(ir: &mut Ir, module: Op) {
    let ops = ir.body_ops(module);
    for kernel in ops.filter(|&op| ir.kind(op) == gpu::Func).collect::<Vec<_>>() {
        let (inputs, []) = func::signature(ir, kernel) else { continue };
        let (inputs, region) = (inputs.to_vec(), ir.new_region());
        let body = ir.add_block(region, &inputs);
        let stub = OpState::new(func::Func)
            .attr("sym_name", ir.attr(kernel, "sym_name"))
            .attr("function_type", ir.attr(kernel, "function_type"))
            .attr(KERNEL, Attr::UNIT)
            .region(region);
        let mut builder = Builder::before(ir, kernel);
        builder.add(stub);
        builder.cursor = Cursor::End(body);
        builder.add(OpState::new(func::Return));
        ir.erase(kernel);
    }
}

pub(super) fn module(cx: &mut Lowering) -> Lowered {
    let (addressing, memory) = models(cx)?;
    let name = cx.ir.symbol_name(cx.op).ok_or("it has no name")?;
    let name = [b"__spv__", cx.ir.bytes(name)].concat();
    let body = cx.ir.new_region();
    for region in cx.ir.regions(cx.op).to_vec() {
        cx.move_blocks(region, body, None);
    }
    let state = states::module(cx.ir, addressing, memory)
        .attr("sym_name", cx.ir.string_attr(name))
        .attr(TARGET_ENV, cx.ir.attr(cx.op, TARGET_ENV))
        .region(body);
    cx.add(state);
    none()
}

fn models(cx: &Lowering) -> Lowered<(AddressingModel, MemoryModel)> {
    if cx.has(Capability::Kernel) {
        let is_wide = cx.index_type() == Type::I64;
        let model = if is_wide { AddressingModel::Physical64 } else { AddressingModel::Physical32 };
        Ok((model, MemoryModel::OpenCL))
    } else if cx.has(Capability::PhysicalStorageBufferAddresses) {
        Ok((AddressingModel::PhysicalStorageBuffer64, MemoryModel::GLSL450))
    } else if cx.has(Capability::Shader) {
        Ok((AddressingModel::Logical, MemoryModel::GLSL450))
    } else {
        Err("its target has neither the Shader nor the Kernel capability".into())
    }
}

pub(super) fn function(cx: &mut Lowering) -> Lowered {
    let inputs = func::signature(cx.ir, cx.op).0.to_vec();
    if cx.ir.body(cx.op).is_some_and(|body| cx.ir.arguments(body).len() > inputs.len()) {
        return Err("only `compile` lowers `workgroup` and `private` attributions".into());
    }
    let function = crate::func::function(cx)?;
    if gpu::is_kernel(cx.ir, cx.op) {
        cx.attr(ENTRY_POINT_ABI)?;
        cx.ir.set_attr(function, KERNEL, None);
        let bindings = bind_arguments(cx, &inputs)?;
        cx.ir.set_attr(function, "arg_attrs", bindings);
    }
    none()
}

/// The attributes of a kernel's arguments. A shader that binds none gets them in order, in set 0.
fn bind_arguments(cx: &mut Lowering, inputs: &[Type]) -> Lowered<Option<Attr>> {
    let given = cx.ir.attr(cx.op, "arg_attrs");
    let list = given.and_then(|list| cx.ir.as_array(list)).unwrap_or_default();
    let dict = |position| cx.ir.as_dict(*list.get(position)?);
    let dicts: Vec<Dict> = (0..inputs.len()).map(|at| dict(at).unwrap_or(Dict::EMPTY)).collect();
    let is_bound = |&dict: &Dict| cx.ir.lookup(dict, INTERFACE_VAR_ABI).is_some();
    let unbound = dicts.iter().position(|dict| !is_bound(dict));
    match unbound.filter(|_| !cx.has(Capability::Kernel)) {
        None => return Ok(given),
        Some(at) if dicts.iter().any(is_bound) => {
            return Err(
                format!("argument {at} has no `{INTERFACE_VAR_ABI}`, though others do").into()
            );
        }
        Some(_) => {}
    }
    let bind = |(binding, (&ty, dict)): (u32, (&Type, Dict))| {
        let storage_class = cx.ir.bit_width(ty).map(|_| StorageClass::StorageBuffer);
        let abi = InterfaceVarAbi { set: 0, binding, storage_class }.to_attr(cx.ir);
        let dict = cx.ir.dict_with(dict, INTERFACE_VAR_ABI, Some(abi));
        cx.ir.intern_attr(AttrData::Dict(dict))
    };
    let bound: Vec<Attr> = (0..).zip(inputs.iter().zip(dicts)).map(bind).collect();
    Ok(Some(cx.ir.array_attr(bound)))
}
