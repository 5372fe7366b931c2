//! Lowers the ops that build vectors, take them apart and rearrange their lanes.

use smallvec::smallvec;
use spirelet_dialect::op;
use spirelet_ir::{OpState, Type, Value};
use spirelet_sources::vector::{NO_LANE, shuffle_mask, slice_offsets};
use spirelet_sources::{Mixed, mixed};

use crate::conversion::{Lowered, Lowering, ValueList, one};

fn lane_count(cx: &Lowering, ty: Type) -> i64 {
    cx.ir.as_vector_type(ty).map_or(1, |(lanes, _)| lanes.into())
}

fn lanes_of(cx: &Lowering, value: Value) -> i64 {
    lane_count(cx, cx.ir.type_of(value))
}

fn lane(cx: &mut Lowering, whole: Value, at: i64) -> Value {
    let ty = cx.ir.type_of(whole);
    match at {
        NO_LANE => cx.build(op::Undef, &[], cx.ir.element_type(ty)),
        _ if lane_count(cx, ty) == 1 => whole,
        _ => cx.extract(whole, at as u32),
    }
}

/// Each lane of a converted vector.
pub(super) fn split(cx: &mut Lowering, whole: Value) -> ValueList {
    (0..lanes_of(cx, whole)).map(|at| lane(cx, whole, at)).collect()
}

/// The op's result, from each of its lanes.
pub(super) fn construct(cx: &mut Lowering, lanes: &[Value]) -> Lowered {
    let ty = cx.result_type()?;
    one(if let [only] = *lanes { only } else { cx.build(op::CompositeConstruct, lanes, ty) })
}

/// The op's result, whose lanes are those that `mask` picks from two vectors laid end to end.
fn pick(cx: &mut Lowering, [first, second]: [Value; 2], mask: &[i64]) -> Lowered {
    let (ty, split) = (cx.result_type()?, lanes_of(cx, first));
    if mask.len() > 1 && split > 1 && lanes_of(cx, second) > 1 {
        let components: Vec<_> = mask.iter().map(|&at| cx.ir.int_attr(Type::I32, at)).collect();
        let state = OpState::new(op::VectorShuffle).operands([first, second]);
        let state = state.attr("components", cx.ir.array_attr(components));
        return one(cx.value(state, ty));
    }
    let pick = |&at| if at < split { lane(cx, first, at) } else { lane(cx, second, at - split) };
    let lanes: ValueList = mask.iter().map(pick).collect();
    construct(cx, &lanes)
}

pub(super) fn broadcast(cx: &mut Lowering) -> Lowered {
    let ([source], ty) = (cx.operands()?, cx.result_type()?);
    one(cx.splat(source, ty))
}

pub(super) fn step(cx: &mut Lowering) -> Lowered {
    let ty = cx.result_type()?;
    let element = cx.ir.element_type(ty);
    let lanes: ValueList = (0..lane_count(cx, ty)).map(|at| cx.int(element, at)).collect();
    construct(cx, &lanes)
}

pub(super) fn shuffle(cx: &mut Lowering) -> Lowered {
    let mask = shuffle_mask(cx.ir, cx.op).to_vec();
    pick(cx, cx.operands()?, &mask)
}

pub(super) fn interleave(cx: &mut Lowering) -> Lowered {
    let operands = cx.operands()?;
    let half = lanes_of(cx, operands[0]);
    pick(cx, operands, &(0..half).flat_map(|at| [at, half + at]).collect::<Vec<_>>())
}

pub(super) fn deinterleave(cx: &mut Lowering) -> Lowered {
    let [source] = cx.operands()?;
    let every_other = |first| (first..lanes_of(cx, source)).step_by(2).collect::<Vec<_>>();
    let [even, odd] = [0, 1].map(every_other);
    Ok(smallvec![pick(cx, [source; 2], &even)?[0], pick(cx, [source; 2], &odd)?[0]])
}

fn slice_start(cx: &Lowering) -> i64 {
    slice_offsets(cx.ir, cx.op).first().copied().unwrap_or_default()
}

pub(super) fn extract_slice(cx: &mut Lowering) -> Lowered {
    let ([source], ty, start) = (cx.operands()?, cx.result_type()?, slice_start(cx));
    pick(cx, [source; 2], &(start..start + lane_count(cx, ty)).collect::<Vec<_>>())
}

pub(super) fn insert_slice(cx: &mut Lowering) -> Lowered {
    let ([part, whole], start) = (cx.operands()?, slice_start(cx));
    let (count, total) = (lanes_of(cx, part), lanes_of(cx, whole));
    if count == 1 {
        return one(if total == 1 { part } else { cx.insert(part, whole, start as u32) });
    }
    let source = |at| if (start..start + count).contains(&at) { total + at - start } else { at };
    pick(cx, [whole, part], &(0..total).map(source).collect::<Vec<_>>())
}

/// The position in `whole`, unless that is all of it. A dynamic one is the op's last operand.
fn position(cx: &mut Lowering, whole: Value) -> Option<Mixed> {
    let count = Some(lanes_of(cx, whole)).filter(|&count| count > 1)?;
    let position = *mixed(cx.ir, cx.op, "static_position").first()?;
    Some(match position {
        Mixed::Static(_) => position,
        Mixed::Dynamic(_) => Mixed::Dynamic(in_range(cx, *cx.inputs.last()?, count)),
    })
}

/// The position -1 gives poison, but SPIR-V's behaviour is undefined there, so it becomes a lane.
fn in_range(cx: &mut Lowering, index: Value, count: i64) -> Value {
    let ty = cx.ir.type_of(index);
    if count.count_ones() == 1 {
        let mask = cx.int(ty, count - 1);
        return cx.binary(op::BitwiseAnd, index, mask);
    }
    let no_lane = cx.int(ty, NO_LANE);
    let is_poison = cx.compare(op::IEqual, index, no_lane);
    let zero = cx.int(ty, 0);
    cx.select(is_poison, zero, index)
}

pub(super) fn extract(cx: &mut Lowering) -> Lowered {
    let ([whole], ty) = (cx.operands()?, cx.result_type()?);
    one(match position(cx, whole) {
        None => whole,
        Some(Mixed::Static(at)) => lane(cx, whole, at),
        Some(Mixed::Dynamic(at)) => cx.build(op::VectorExtractDynamic, &[whole, at], ty),
    })
}

pub(super) fn insert(cx: &mut Lowering) -> Lowered {
    let ([part, whole], ty) = (cx.operands()?, cx.result_type()?);
    one(match position(cx, whole) {
        None => part,
        Some(Mixed::Static(NO_LANE)) => cx.build(op::Undef, &[], ty),
        Some(Mixed::Static(at)) => cx.insert(part, whole, at as u32),
        Some(Mixed::Dynamic(at)) => cx.build(op::VectorInsertDynamic, &[whole, part, at], ty),
    })
}
