//! The `gpu` ops: ids, workgroup reductions, and what the host does with a device.

use spirelet_ir::{Dict, Op, Result, Type};
use spirelet_sources::{Reduction, gpu, operands, vector};

use super::scalars::per_lane;
use super::{Flattener, Rule};
use crate::compile::emit::{Terms, state};
use crate::compile::number;
use crate::compile::term::Term;

pub(super) static RULES: &[Rule] = &[
    (gpu::ThreadId, on_device),
    (gpu::BlockId, on_device),
    (gpu::GlobalId, on_device),
    (gpu::GridDim, on_device),
    (gpu::LaneId, on_device),
    (gpu::SubgroupId, on_device),
    (gpu::SubgroupSize, on_device),
    (gpu::NumSubgroups, on_device),
    (gpu::Barrier, on_device),
    (gpu::Shuffle, on_device),
    (gpu::Rotate, on_device),
    (gpu::SubgroupBroadcast, on_device),
    (gpu::SubgroupReduce, on_device),
    (gpu::BlockDim, |f, op| {
        let axis = number(f.ir, op, "dimension").unwrap_or(0) as usize;
        Ok(vec![f.emit.index(f.block_size(op)?[axis % 3].into())])
    }),
    (gpu::AllReduce, all_reduce),
    (gpu::LaunchFunc, launch),
    // The host waits for every op, so tokens have no parts and waiting is nothing.
    (gpu::Wait, |_, _| Ok(Vec::new())),
    (gpu::HostRegister, |_, _| Ok(Vec::new())),
    (gpu::HostUnregister, |_, _| Ok(Vec::new())),
    (gpu::Alloc, |f, op| f.allocation(f.result_type(op), f.named(op, "dynamicSizes"))),
    (gpu::Dealloc, |f, op| Ok(f.free(&f.named_view(op, "memref")?))),
    (gpu::Memcpy, |f, op| f.copy(&f.named_view(op, "src")?, &f.named_view(op, "dst")?)),
    (gpu::Memset, |f, op| f.fill(&f.named_view(op, "dst")?, &|_| f.named(op, "value"))),
    (vector::Print, print),
];

impl Flattener<'_> {
    fn block_size(&self, op: Op) -> Result<[u32; 3]> {
        Ok(self.launch.ok_or_else(|| self.unsupported(op))?.block_size)
    }
}

fn on_device<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    f.block_size(op)?;
    per_lane(f, op, f.ir.kind(op))
}

/// A tree in workgroup memory. It needs no capability, and adds in the same order on any device.
fn all_reduce<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (emit, value) = (f.emit, f.operand(op, 0)[0]);
    let threads: i64 = f.block_size(op)?.into_iter().map(i64::from).product();
    let scratch = *f
        .scratch
        .borrow_mut()
        .entry(value.ty)
        .or_insert_with(|| emit.hoisted(|| f.base(value.ty, emit.index(threads), true)));
    let join = |a: Term<'e>, b| match Reduction::of(f.ir, op) {
        Some(how) => Ok(a.join(how, b)),
        None => f.region_of(op, 0, &[a, b]).map(|joined| joined[0]),
    };
    let barrier = || emit.op_with(gpu::Barrier, &[], &[], Dict::EMPTY);
    // In flat code, a thread id with no dimension counts through the whole block.
    let thread = emit.op(gpu::ThreadId, &[], Type::INDEX);
    f.store(value, scratch, thread);
    barrier();
    let mut live = threads;
    while live > 1 {
        let half = (live + 1) / 2;
        emit.when(thread.below(live - half), || {
            let joined = join(f.load(scratch, thread), f.load(scratch, thread + half))?;
            f.store(joined, scratch, thread);
            Ok(())
        })?;
        barrier();
        live = half;
    }
    let total = f.load(scratch, emit.index(0));
    barrier();
    Ok(vec![total])
}

/// A flat launch takes the grid, the block, the bytes of workgroup memory, then each part of
/// each argument.
fn launch<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let launch = gpu::Launch::of(f.ir, op).filter(|_| f.launch.is_none());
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
    if f.launch.is_some() {
        return Err(f.unsupported(op));
    }
    let lanes: Vec<Term<'e>> = f.operands_from(op, 0);
    let print = f.emit.add(state(vector::Print, &lanes));
    let mut ir = f.emit.ir();
    let shape = ir.dense_array_attr(Type::I64, f.shape(f.operand_type(op, 0)));
    ir.set_attrs(print, f.ir.attrs(op));
    ir.set_attr(print, "shape", shape);
    Ok(Vec::new())
}
