//! The `gpu` ops: ids, what threads do together, and what the host does with a device.

use spirelet_ir::{Op, Result, Type};
use spirelet_sources::gpu::{self, Dimension};
use spirelet_sources::{operands, vector};

use super::scalars::per_part;
use super::{Flattener, Flattening};
use crate::emit::{Bounds, Terms, state};

pub(super) static OPS: &[Flattening] = &[
    (gpu::ThreadId, |f, op| match threads(f, op)? {
        1 => Ok(vec![f.emit.index(0)]),
        threads => id(f, op, Bounds::up_to(threads - 1)),
    }),
    (gpu::BlockDim, |f, op| Ok(vec![f.emit.index(threads(f, op)?)])),
    (gpu::BlockId, natural),
    (gpu::GlobalId, natural),
    (gpu::GridDim, natural),
    (gpu::LaneId, natural),
    (gpu::SubgroupId, natural),
    (gpu::SubgroupSize, |f, op| match f.kernel(op)?.subgroup_size {
        Some(size) => Ok(vec![f.emit.index(size.into())]),
        None => natural(f, op),
    }),
    (gpu::NumSubgroups, natural),
    (gpu::Barrier, on_device),
    (gpu::Printf, on_device),
    (gpu::Ballot, on_device),
    (gpu::Shuffle, on_device),
    (gpu::Rotate, on_device),
    (gpu::SubgroupBroadcast, on_device),
    (gpu::SubgroupReduce, on_device),
    (gpu::AllReduce, all_reduce),
    (gpu::LaunchFunc, launch),
    // The host waits for every op, so tokens have no parts and waiting is nothing.
    (gpu::Wait, |_, _| Ok(Vec::new())),
    (gpu::SetDefaultDevice, |_, _| Ok(Vec::new())),
    (gpu::HostRegister, |_, _| Ok(Vec::new())),
    (gpu::HostUnregister, |_, _| Ok(Vec::new())),
    (gpu::Alloc, |f, op| f.allocation(f.result_type(op), f.named(op, "dynamicSizes"))),
    (gpu::Dealloc, |f, op| Ok(f.free(&f.named_view(op, "memref")?))),
    (gpu::Memcpy, |f, op| f.copy(&f.named_view(op, "src")?, &f.named_view(op, "dst")?)),
    (gpu::Memset, |f, op| f.fill(&f.named_view(op, "dst")?, &|_| Ok(f.named(op, "value")))),
    (vector::Print, print),
];

/// The size of the block along the op's axis.
fn threads(f: &Flattener<'_>, op: Op) -> Result<i64> {
    let axis = Dimension::of(f.ir, op).unwrap_or(Dimension::X);
    Ok(f.kernel(op)?.launch.block_size[axis as usize].into())
}

fn on_device<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    f.kernel(op)?;
    per_part(f, op, f.ir.kind(op))
}

fn id<'e>(f: &Flattener<'e>, op: Op, bounds: Bounds) -> Result<Terms<'e>> {
    let promised = f.ir.attr(op, "upper_bound").and_then(|it| f.ir.as_int(it));
    let bounds = promised.map_or(bounds, |bound| Bounds::up_to(bound.max(0)));
    Ok(vec![on_device(f, op)?[0].within(bounds)])
}

fn natural<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    id(f, op, Bounds::NATURAL)
}

fn all_reduce<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let results = on_device(f, op)?;
    let end = |pair: Terms<'e>| Ok(f.emit.add(state(gpu::Yield, &f.region_of(op, 0, &pair)?)));
    let (flat, empty) = (f.emit.last_op(), f.emit.ir().new_region());
    let body = f.ir.body(op).map(|_| f.emit.region(&[results[0].ty; 2], end)).transpose()?;
    flat.into_iter().for_each(|flat| f.emit.ir().add_region(flat, body.map_or(empty, |it| it.0)));
    Ok(results)
}

/// A flat launch takes the grid, the block, the bytes of workgroup memory, then each part of
/// each argument.
fn launch<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let launch = gpu::Launch::of(f.ir, op).filter(|_| f.kernel.is_none());
    let launch = launch.filter(|_| operands(f.ir, op, "clusterSizeX").is_empty());
    let launch =
        launch.ok_or_else(|| f.ir.error(op, "runs only on the host, and without clusters"))?;
    let mut operands = f.all_parts(&[launch.grid, launch.block].concat());
    operands.push(f.named(op, "dynamicSharedMemorySize").pop().unwrap_or_else(|| f.emit.word(0)));
    operands.extend(f.all_parts(launch.arguments));
    Ok(f.emit.op_with(gpu::LaunchFunc, &operands, &[], f.ir.attrs(op)))
}

/// A flat print takes every lane, and has the shape as an attribute.
fn print<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    if f.kernel.is_some() {
        return Err(f.unsupported(op));
    }
    let print = f.emit.add(state(vector::Print, &f.operands_from(op, 0)));
    let shape = f.ir.static_shape(f.operand_type(op, 0)).unwrap_or_default().into_vec();
    let mut ir = f.emit.ir();
    let shape = ir.dense_array_attr(Type::I64, shape);
    ir.set_attrs(print, f.ir.attrs(op));
    ir.set_attr(print, "shape", shape);
    Ok(Vec::new())
}
