//! Runs the `--convert-*` passes, so that a kernel keeps its meaning through any of them.
//!
//! A bare function gets MLIR's output, [quirks] included, since tests compare against that. A kernel
//! is going to run. There, the ops that Vulkan defines too loosely are [expanded](expand) first, and
//! only the dialects' own patterns apply.

use spirelet_dialect::attrs::ENTRY_POINT_ABI;
use spirelet_dialect::target_env::Allowance;
use spirelet_environment::Target;
use spirelet_grammar::{Capability, MemorySemantics};
use spirelet_ir::{Ir, Op, OpKind, Result};
use spirelet_sources::{arith, gpu};
use spirelet_transforms::fold_subviews;

use crate::abilities::Abilities;
use crate::conversion::{Conversion, Demand, LoweringPattern};
use crate::expand::{self, OpSite, narrow::NarrowForm};
use crate::gpu::{copy_for_conversion, stub_kernels};
use crate::memref::{Client, map_storage_classes};
use crate::patterns::IN_KERNELS;
use crate::quirks;
use crate::types::TypeOptions;

/// Lowers the ops in `root` for which `tables` have patterns.
pub(crate) fn to_dialects(
    ir: &mut Ir,
    root: Op,
    tables: &[&[LoweringPattern]],
    demand: Demand,
    options: TypeOptions,
) -> Result<()> {
    let lowers = |kind| tables.iter().copied().flatten().any(|row| row.0 == kind);
    let own = conversion(ir, root, tables, demand, options);
    if lowers(arith::AddF) && own.env.has_capability(Capability::BFloat16TypeKHR) {
        expand::narrow::promote_brain_floats(ir, root)?;
    }
    let holds_kernels = |op| ir.kind(op) == gpu::Module || ir.attr(op, ENTRY_POINT_ABI).is_some();
    let is_inside = |op| ir.ancestors(op).any(holds_kernels);
    let is_outermost = |&op: &Op| holds_kernels(op) && !ir.parent_op(op).is_some_and(is_inside);
    let kernels =
        if is_inside(root) { vec![root] } else { ir.walk(root).filter(is_outermost).collect() };
    for &kernel in &kernels {
        let (mut exact, first_op) = (own.clone(), ir.op_count());
        prepare_kernels(ir, kernel, &mut exact, lowers)?;
        // An expansion may write ops of any dialect, whose pass may have run already.
        Conversion { tables: IN_KERNELS, demand: Demand::Nothing, first_op, ..exact.clone() }
            .run(ir, kernel)?;
        exact.run(ir, kernel)?;
    }
    if kernels == [root] {
        return Ok(());
    }
    let with_quirks = Vec::from_iter(tables.iter().flat_map(|&it| [quirks::before(it), it]));
    Conversion { tables: &with_quirks, ..own }.run(ir, root)
}

/// Gives each `gpu.module` in `root` a `spirv.module`, which goes inside it if it `nests`.
pub(crate) fn to_gpu_modules(
    ir: &mut Ir,
    root: Op,
    options: TypeOptions,
    nests: bool,
) -> Result<()> {
    let tables = [&[quirks::GPU], IN_KERNELS].concat();
    for module in Vec::from_iter(ir.walk(root).filter(|&op| ir.kind(op) == gpu::Module)) {
        let (copy, client) = copy_for_conversion(ir, module, nests);
        fold_subviews(ir, copy);
        map_storage_classes(ir, copy, client)?;
        quirks::narrow_barriers(ir, copy);
        let mut conversion = conversion(ir, copy, &tables, Demand::Everything, options);
        prepare_kernels(ir, copy, &mut conversion, |_| true)?;
        conversion.run(ir, copy)?;
        if client == Client::OpenCl {
            stub_kernels(ir, module);
        }
    }
    Ok(())
}

fn conversion<'a>(
    ir: &Ir,
    root: Op,
    tables: &'a [&'a [LoweringPattern]],
    demand: Demand,
    options: TypeOptions,
) -> Conversion<'a> {
    let (env, atomics) = (Allowance::lookup_or_default(ir, root), quirks::ATOMICS);
    Conversion {
        tables,
        demand,
        first_op: 0,
        options,
        env,
        checks_ops: true,
        folds_ops: true,
        atomics,
    }
}

/// Readies the kernels in `root` and their conversion for Vulkan. OpenCL's instructions need no help.
fn prepare_kernels(
    ir: &mut Ir,
    root: Op,
    conversion: &mut Conversion<'_>,
    lowers: impl Fn(OpKind) -> bool,
) -> Result<()> {
    if conversion.env.has_capability(Capability::Kernel) {
        return Ok(());
    }
    conversion.atomics.0 |= MemorySemantics::UniformMemory.0 | MemorySemantics::WorkgroupMemory.0;
    let (abilities, first_new) =
        (Abilities::of(Target::from_vce(conversion.env.vce)), ir.op_count());
    let is_wanted = |site: &OpSite<'_>| site.op.index() >= first_new || lowers(site.kind);
    expand::narrow::run(ir, root, &abilities, NarrowForm::AsSingle, is_wanted)?;
    expand::functions(ir, root, |site| {
        if is_wanted(site) { expand::math::on_floats(site) } else { Ok(None) }
    })
}
