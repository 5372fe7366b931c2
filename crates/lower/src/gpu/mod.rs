//! Lowers the `gpu` dialect.

mod builtins;
mod group;
mod matrix;
mod module;
mod printf;
mod reduce;

use spirelet_grammar::{BuiltIn, Scope};
use spirelet_sources::gpu;

pub(crate) use self::group::{exchange, fences_buffers, lane_id};
pub(crate) use self::module::{copy_for_conversion, stub_kernels};
use crate::conversion::LoweringPattern;

pub(crate) static PATTERNS: &[LoweringPattern] = &[
    (gpu::Module, module::module),
    (gpu::Func, module::function),
    (gpu::Return, crate::func::ret),
    (gpu::BlockId, |cx| builtins::component(cx, BuiltIn::WorkgroupId)),
    (gpu::GridDim, |cx| builtins::component(cx, BuiltIn::NumWorkgroups)),
    (gpu::ThreadId, |cx| builtins::component(cx, BuiltIn::LocalInvocationId)),
    (gpu::GlobalId, |cx| builtins::component(cx, BuiltIn::GlobalInvocationId)),
    (gpu::BlockDim, builtins::workgroup_size),
    (gpu::SubgroupId, |cx| builtins::scalar(cx, BuiltIn::SubgroupId)),
    (gpu::NumSubgroups, |cx| builtins::scalar(cx, BuiltIn::NumSubgroups)),
    (gpu::SubgroupSize, |cx| builtins::scalar(cx, BuiltIn::SubgroupSize)),
    (gpu::LaneId, |cx| builtins::scalar(cx, BuiltIn::SubgroupLocalInvocationId)),
    (gpu::Barrier, group::barrier),
    (gpu::SubgroupBroadcast, group::broadcast),
    (gpu::AllReduce, |cx| reduce::lower(cx, Scope::Workgroup)),
    (gpu::SubgroupReduce, |cx| reduce::lower(cx, Scope::Subgroup)),
    (gpu::Printf, printf::lower),
    (gpu::MmaLoad, matrix::load),
    (gpu::MmaStore, matrix::store),
    (gpu::MmaCompute, matrix::multiply_add),
    (gpu::MmaConstant, matrix::splat),
    (gpu::MmaElementwise, matrix::elementwise),
    (gpu::MmaExtract, matrix::extract),
    (gpu::MmaInsert, matrix::insert),
];
