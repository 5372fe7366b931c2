//! Lowers barriers, and the ops that move values between the lanes of a subgroup.

use smallvec::smallvec;
use spirelet_dialect::op;
use spirelet_grammar::{BuiltIn, MemorySemantics, Scope};
use spirelet_ir::{OpKind, OpState, Type, Value};
use spirelet_sources::gpu::{BroadcastKind, ShuffleMode};

use super::builtins;
use crate::conversion::{Context, Lowered, none, one};

/// The start of an op that the invocations in `scope` perform together.
pub(super) fn scoped(cx: &mut Context, kind: OpKind, scope: Scope) -> OpState {
    OpState::new(kind).attr("execution_scope", cx.enumerant(Scope::KIND, scope.0))
}

pub(super) fn barrier(cx: &mut Context) -> Lowered {
    let semantics = MemorySemantics::AcquireRelease.0 | MemorySemantics::WorkgroupMemory.0;
    let state = scoped(cx, op::ControlBarrier, Scope::Workgroup)
        .attr("memory_scope", cx.enumerant(Scope::KIND, Scope::Workgroup.0))
        .attr("memory_semantics", cx.enumerant(MemorySemantics::KIND, semantics));
    cx.add(state);
    none()
}

fn exchange(cx: &mut Context, kind: OpKind, operands: &[Value]) -> Value {
    let state = scoped(cx, kind, Scope::Subgroup).operands(operands.iter().copied());
    cx.value(state, cx.ir.type_of(operands[0]))
}

fn lane_id(cx: &mut Context) -> Lowered<Value> {
    builtins::load(cx, BuiltIn::SubgroupLocalInvocationId, Type::I32)
}

/// The second result says whether the lane that was read exists.
pub(super) fn shuffle(cx: &mut Context) -> Lowered {
    let ([value, offset, width], size) = (cx.operands()?, cx.env.limits.subgroup_size);
    if cx.constant_int(width) != Some(size.into()) {
        return Err(format!("its width must be the target's subgroup size, {size}").into());
    }
    let kind = match cx.keyword(ShuffleMode::of)? {
        ShuffleMode::Xor => op::GroupNonUniformShuffleXor,
        ShuffleMode::Down => op::GroupNonUniformShuffleDown,
        ShuffleMode::Up => op::GroupNonUniformShuffleUp,
        ShuffleMode::Idx => op::GroupNonUniformShuffle,
    };
    let result = exchange(cx, kind, &[value, offset]);
    let is_inside = cx.constant_int(offset).is_some_and(|it| (0..size.into()).contains(&it));
    let is_valid = match kind {
        op::GroupNonUniformShuffleUp => {
            let lane = lane_id(cx)?;
            let (other, zero) = (cx.binary(op::ISub, lane, offset), cx.int(Type::I32, 0));
            cx.compare(op::SGreaterThanEqual, other, zero)
        }
        op::GroupNonUniformShuffleDown => {
            let lane = lane_id(cx)?;
            let other = cx.binary(op::IAdd, lane, offset);
            cx.compare(op::ULessThan, other, width)
        }
        _ if is_inside => cx.int(Type::I1, 1),
        _ => cx.compare(op::ULessThan, offset, width),
    };
    Ok(smallvec![result, is_valid])
}

/// A shuffle serves for a given lane, since `OpGroupNonUniformBroadcast` wants a constant one.
pub(super) fn broadcast(cx: &mut Context) -> Lowered {
    let kind = match cx.keyword(BroadcastKind::of)? {
        BroadcastKind::FirstActiveLane => op::GroupNonUniformBroadcastFirst,
        BroadcastKind::SpecificLane => op::GroupNonUniformShuffle,
    };
    one(exchange(cx, kind, &cx.inputs.clone()))
}

pub(super) fn rotate(cx: &mut Context) -> Lowered {
    let ([value], size) = (cx.operands()?, i64::from(cx.env.limits.subgroup_size));
    let [offset, lanes] = ["offset", "width"].map(|name| cx.number(name).unwrap_or_default());
    if lanes > size {
        return Err(format!("its width exceeds the target's subgroup size, {size}").into());
    }
    let [offset, width] = [offset, lanes].map(|number| cx.int(Type::I32, number));
    let result = exchange(cx, op::GroupNonUniformRotateKHR, &[value, offset, width]);
    let is_valid = if lanes == size {
        cx.int(Type::I1, 1)
    } else {
        let lane = lane_id(cx)?;
        cx.compare(op::ULessThan, lane, width)
    };
    Ok(smallvec![result, is_valid])
}
