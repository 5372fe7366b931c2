//! `--gpu-kernel-outlining`: turns each `gpu.launch` into a kernel in a module of its own, and a
//! `gpu.launch_func`.
//!
//! The values that the body uses from around it become the kernel's arguments, in the order of their
//! first use. A kernel can name only symbols of its own module, so that gets a copy of each function
//! and global that the body needs.

use hashbrown::{HashMap, HashSet};
use spirelet_form::set_segments;
use spirelet_ir::{
    Attr, AttrData, Builder, Cursor, Ident, Ir, Op, OpState, Result, SymbolTable, Traits, Type,
    Value, ValueMap,
};
use spirelet_passes::{OptionKind, Pass, PassOption, References};
use spirelet_sources::gpu::{self, COORDINATES, Dimension, WORKGROUP_COUNT};
use spirelet_sources::{memref, operands};

pub(crate) const PASS: Pass = Pass {
    options: &[PassOption::new(
        "data-layout-str",
        OptionKind::Choice(&[""]),
        "",
        "SPIR-V has no use for one",
    )],
    ..Pass::simple("gpu-kernel-outlining", "Turn each gpu.launch into a kernel", |ir, root, _| {
        outline(ir, root)
    })
    .on("builtin.module")
};

pub(crate) const SINK: Pass = Pass::simple(
    "gpu-launch-sink-index-computations",
    "Copy constants into each gpu.launch",
    |ir, root, _| {
        sink_constants(ir, root);
        Ok(())
    },
);

fn launches(ir: &Ir, root: Op) -> Vec<Op> {
    crate::find(ir, root, |op| ir.kind(op) == gpu::Launch)
}

/// The values from around a launch that its body uses.
fn captured(ir: &Ir, launch: Op) -> Vec<Value> {
    let inside = Vec::from_iter(ir.walk(launch).filter(|&op| op != launch));
    let blocks: HashSet<_> = inside.iter().map(|&op| ir.parent_block(op)).collect();
    let (used, mut seen) = (inside.iter().flat_map(|&op| ir.operands(op)), HashSet::new());
    used.copied()
        .filter(|&it| !blocks.contains(&ir.defining_block(it)) && seen.insert(it))
        .collect()
}

/// Makes the ops in the body of a launch, but not the launch itself, use other values.
fn replace_inside(ir: &mut Ir, launch: Op, map: &ValueMap) {
    let own = ir.operands(launch).to_vec();
    ir.replace_values(launch, map);
    ir.set_own_operands(launch, &own);
}

/// Gives each launch its own copy of the constants that it uses, so that they are no arguments.
pub(crate) fn sink_constants(ir: &mut Ir, root: Op) {
    for launch in launches(ir, root) {
        let (Some(body), mut copies) = (ir.body(launch), ValueMap::default()) else { continue };
        for value in captured(ir, launch).into_iter().rev() {
            if let Some(constant) =
                ir.defining_op(value).filter(|&it| ir.has_trait(it, Traits::CONSTANT))
            {
                let copy = ir.clone_op(constant, &mut copies);
                ir.insert(copy, Cursor::Start(body));
            }
        }
        replace_inside(ir, launch, &copies);
    }
}

/// Makes each global of the host an argument of the launches that use it, so that both see one memory.
pub(crate) fn hoist_globals(ir: &mut Ir, root: Op) {
    for launch in launches(ir, root) {
        let is_shared =
            |op| ir.result_type(op).is_some_and(|ty| memref::memory_space(ir, ty).is_none());
        for global in
            crate::find(ir, launch, |op| ir.kind(op) == memref::GetGlobal && is_shared(op))
        {
            ir.insert(global, Cursor::Before(launch));
        }
    }
}

pub(crate) fn outline(ir: &mut Ir, root: Op) -> Result<()> {
    // For each table, its symbols. For each op in one, the last module that was put after it.
    let (mut tables, mut last_modules) = (HashMap::new(), HashMap::new());
    for launch in launches(ir, root) {
        let is_table = |op: Op| ir.has_trait(op, Traits::SYMBOL_TABLE);
        let host = ir.ancestors(launch).find(|&op| ir.parent_op(op).is_some_and(is_table));
        let is_nested =
            ir.ancestors(launch).skip(1).any(|op| matches!(ir.kind(op), gpu::Launch | gpu::Module));
        let Some((host, table)) =
            host.and_then(|it| Some((it, ir.parent_op(it)?))).filter(|_| !is_nested)
        else {
            return Err(ir.error(launch, "must stand in the host code of a module"));
        };
        let symbols = tables.entry(table).or_insert_with(|| SymbolTable::new(ir, table));
        let host_name = ir.symbol_name(host).map_or("main".into(), |name| ir.bytes(name).to_vec());
        let default = ir.ident([&host_name[..], b"_kernel"].concat());
        let [module_name, name] =
            ["module", "function"].map(|it| ir.as_symbol(ir.attr(launch, it)?));
        let asked =
            module_name.and_then(|name| symbols.get(name)).filter(|&it| ir.kind(it) == gpu::Module);
        let name = name.unwrap_or(default);
        let module = asked.unwrap_or_else(|| {
            let module = new_module(ir, launch, module_name.unwrap_or(name), symbols);
            ir.insert(module, Cursor::After(last_modules.insert(host, module).unwrap_or(host)));
            module
        });
        let mut inner = SymbolTable::new(ir, module);
        let (name, arguments) = (inner.fresh_name(ir, name), captured(ir, launch));
        let kernel = new_kernel(ir, launch, name, &arguments);
        let mut pending = vec![kernel];
        let mut references = References::default();
        while let Some((op, body)) = pending.pop().zip(ir.body(module)) {
            ir.insert(op, Cursor::End(body));
            for needed in references.search(ir, op) {
                if let (None, Some(original)) = (inner.get(needed), symbols.get(needed)) {
                    pending.push(ir.clone_op(original, &mut ValueMap::default()));
                    inner.insert(needed, original);
                }
            }
        }
        call(ir, launch, [module, kernel], &arguments);
        ir.set_attr(table, "gpu.container_module", Attr::UNIT);
    }
    Ok(())
}

fn new_module(ir: &mut Ir, launch: Op, wanted: Ident, symbols: &mut SymbolTable) -> Op {
    let (name, region) = (symbols.fresh_name(ir, wanted), ir.new_region());
    ir.add_block(region, &[]);
    let text = ir.intern_attr(AttrData::String(name));
    let mut state = OpState::new(gpu::Module).attr("sym_name", text).region(region);
    state.origin = ir.origin(launch);
    let module = ir.create(&state);
    symbols.insert(name, module);
    module
}

/// Moves the body of a launch into a `gpu.func`.
fn new_kernel(ir: &mut Ir, launch: Op, name: Ident, captured: &[Value]) -> Op {
    let (inputs, region) = (Vec::from_iter(ir.types_of(captured)), ir.new_region());
    let old = ir.body(launch).map(|body| ir.arguments(body).to_vec()).unwrap_or_default();
    let (coordinates, buffers) = old.split_at(COORDINATES);
    let types = Vec::from_iter(inputs.iter().copied().chain(ir.types_of(buffers)));
    let (entry, mut map) = (ir.add_block(region, &types), ValueMap::default());
    for (&old, new) in captured.iter().chain(buffers).zip(ir.arguments(entry).to_vec()) {
        map.insert(old, new);
        ir.set_value_name(new, ir.value_name(old));
    }
    let mut b = Builder { origin: ir.origin(launch), cursor: Cursor::End(entry), ir };
    let kinds = [gpu::BlockId, gpu::ThreadId, gpu::GridDim, gpu::BlockDim];
    for (&old, (kind, axis)) in coordinates
        .iter()
        .zip(kinds.into_iter().flat_map(|it| Dimension::ALL.map(|axis| (it, axis))))
    {
        map.insert(old, gpu::coordinate(&mut b, kind, axis));
    }
    replace_inside(ir, launch, &map);
    let blocks = ir.take_blocks(ir.regions(launch)[0]);
    if let Some(first) = ir.first_op(blocks[0]) {
        ir.move_tail(first, entry);
    }
    ir.insert_blocks(region, 1, &blocks[1..]);
    for end in Vec::from_iter(ir.blocks(region).iter().filter_map(|&block| ir.terminator(block))) {
        if ir.kind(end) == gpu::Terminator {
            ir.set_kind(end, gpu::Return);
        }
    }
    let ty = ir.function_type(&inputs, &[]);
    let mut state = OpState::new(gpu::Func)
        .attr("sym_name", ir.intern_attr(AttrData::String(name)))
        .attr("function_type", ir.type_attr(ty))
        .attr(gpu::KERNEL, Attr::UNIT)
        .attr(WORKGROUP_COUNT, ir.attr(launch, WORKGROUP_COUNT))
        .region(region);
    for (property, first) in [("known_grid_size", 0), ("known_block_size", 3)] {
        let known = |&size| ir.constant_int(size).filter(|&it| i32::try_from(it).is_ok());
        let sizes: Option<Vec<i64>> =
            gpu::launch_sizes(ir, launch)[first..first + 3].iter().map(known).collect();
        state.set_attr(property, sizes.map(|sizes| ir.dense_array_attr(Type::I32, sizes)));
    }
    state.origin = ir.origin(launch);
    ir.create(&state)
}

/// Replaces a launch with one of a kernel in a module.
fn call(ir: &mut Ir, launch: Op, path: [Op; 2], arguments: &[Value]) {
    let [Some(root), Some(name)] = path.map(|op| ir.symbol_name(op)) else { return };
    let kernel = ir.intern_attr(AttrData::Symbol { root, nested: [name].into() });
    let [waits, memory] =
        ["asyncDependencies", "dynamicSharedMemorySize"].map(|it| operands(ir, launch, it).len());
    let mut state =
        OpState::new(gpu::LaunchFunc).operands([ir.operands(launch), arguments].concat());
    set_segments(ir, &mut state, &[waits, 1, 1, 1, 1, 1, 1, 0, 0, 0, memory, arguments.len(), 0]);
    ir.replace_with(launch, state.attr("kernel", kernel));
}
