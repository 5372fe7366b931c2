//! Lowers barriers, and the ops that move values between the lanes of a subgroup.

use spirelet_dialect::op;
use spirelet_grammar::{BuiltIn, Capability, MemorySemantics, Scope};
use spirelet_ir::{Ir, Op, OpKind, OpState, Type, Value};
use spirelet_sources::gpu::{AddressSpace, BarrierScope, BroadcastKind};

use super::builtins;
use crate::conversion::{Lowered, Lowering, none, one};

/// The start of an op that the invocations in `scope` perform together.
pub(super) fn scoped(cx: &mut Lowering, kind: OpKind, scope: Scope) -> OpState {
    OpState::new(kind).attr("execution_scope", cx.enumerant(Scope::KIND, scope.0))
}

/// Whether a barrier orders accesses to a kind of memory. One that names none orders all.
fn fences(ir: &Ir, barrier: Op, space: AddressSpace) -> bool {
    let spaces = ir.attr(barrier, "address_spaces").and_then(|spaces| ir.as_array(spaces));
    spaces.is_none_or(|all| all.iter().any(|&it| AddressSpace::from_attr(ir, it) == Some(space)))
}

pub(crate) fn fences_buffers(ir: &Ir, barrier: Op) -> bool {
    fences(ir, barrier, AddressSpace::Global)
}

pub(super) fn barrier(cx: &mut Lowering) -> Lowered {
    use MemorySemantics as M;
    if !cx.ir.operands(cx.op).is_empty() {
        return Err("only a barrier with no name is lowered".into());
    }
    let buffers =
        if cx.has(Capability::Kernel) { M::CrossWorkgroupMemory } else { M::UniformMemory };
    let spaces = [(AddressSpace::Global, buffers), (AddressSpace::Workgroup, M::WorkgroupMemory)];
    let fenced = spaces.into_iter().filter(|row| fences(cx.ir, cx.op, row.0));
    let memory = fenced.fold(0, |all, row| all | row.1.0);
    let semantics = if memory == 0 { 0 } else { MemorySemantics::AcquireRelease.0 | memory };
    let scope = match BarrierScope::of(cx.ir, cx.op) {
        None | Some(BarrierScope::Workgroup) => Scope::Workgroup,
        Some(BarrierScope::Subgroup) => Scope::Subgroup,
        Some(BarrierScope::Cluster) => return Err("SPIR-V has no clusters of workgroups".into()),
    };
    let state = scoped(cx, op::ControlBarrier, scope)
        .attr("memory_scope", cx.enumerant(Scope::KIND, scope.0))
        .attr("memory_semantics", cx.enumerant(MemorySemantics::KIND, semantics));
    cx.add(state);
    none()
}

pub(crate) fn exchange(cx: &mut Lowering, kind: OpKind, operands: &[Value]) -> Value {
    let state = scoped(cx, kind, Scope::Subgroup).operands(operands.iter().copied());
    cx.value(state, cx.ir.type_of(operands[0]))
}

pub(crate) fn lane_id(cx: &mut Lowering) -> Lowered<Value> {
    builtins::load(cx, BuiltIn::SubgroupLocalInvocationId, Type::I32)
}

/// A shuffle serves for a given lane, since `OpGroupNonUniformBroadcast` wants a constant one.
pub(super) fn broadcast(cx: &mut Lowering) -> Lowered {
    let kind = match cx.keyword(BroadcastKind::of)? {
        BroadcastKind::FirstActiveLane => op::GroupNonUniformBroadcastFirst,
        BroadcastKind::SpecificLane => op::GroupNonUniformShuffle,
    };
    one(exchange(cx, kind, &cx.inputs.clone()))
}
