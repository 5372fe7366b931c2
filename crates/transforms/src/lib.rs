//! The passes on source dialects that MLIR's pipelines run before and after the conversion to SPIR-V.

mod affine;
mod aliases;
mod binaries;
mod indices;
mod mapped_loops;
mod mapping;
mod outline;
mod shorthands;
mod targets;

use spirelet_ir::{Ir, Op};
use spirelet_passes::Pass;
use spirelet_sources::gpu;

pub use affine::{Divisions, lower_affine};
pub use aliases::fold_subviews;

/// The passes of this crate.
pub static PASSES: &[Pass] = &[
    affine::PASS,
    aliases::PASS,
    shorthands::PASS,
    mapping::PASS,
    mapped_loops::PASS,
    outline::SINK,
    outline::PASS,
    targets::PASS,
    targets::ENTRY_POINTS,
    binaries::TO_BINARY,
    binaries::TO_VULKAN_LAUNCH,
];

/// Whether [`gather_kernels`] has anything to do.
pub fn has_loose_kernels(ir: &Ir, root: Op) -> bool {
    ir.walk(root).any(|op| {
        ir.kind(op) == gpu::Launch
            || mapped_loops::is_mapped(ir, op)
            || shorthands::is_shorthand(ir, op)
    })
}

/// Turns a verified program into what `compile` and the host interpreter take: all device code is
/// in `gpu.func`s, which the host starts with `gpu.launch_func`.
pub fn gather_kernels(ir: &mut Ir, root: Op) -> spirelet_ir::Result<()> {
    mapped_loops::distribute(ir, root)?;
    shorthands::expand(ir, root);
    outline::sink_constants(ir, root);
    outline::hoist_globals(ir, root);
    outline::outline(ir, root)
}

/// The ops inside `root` that pass a test, outer ones first.
fn find(ir: &Ir, root: Op, test: impl Fn(Op) -> bool) -> Vec<Op> {
    ir.walk(root).filter(|&op| op != root && test(op)).collect()
}
