//! MLIR's barrier, and its shuffles, which take the size of a subgroup from the target.

use smallvec::smallvec;
use spirelet_dialect::op;
use spirelet_grammar::MemorySemantics;
use spirelet_ir::Type;
use spirelet_sources::gpu::{self, ShuffleMode};

use crate::conversion::{Context, Lowered, Pattern};
use crate::gpu::{barrier, exchange, lane_id, synchronize};

pub(crate) static GPU: &[Pattern] = &[
    (gpu::Barrier, |cx| match cx.attr("address_spaces") {
        Ok(_) => barrier(cx),
        Err(_) => synchronize(cx, MemorySemantics::WorkgroupMemory.0),
    }),
    (gpu::Shuffle, shuffle),
    (gpu::Rotate, rotate),
];

/// The second result says whether the lane that was read exists.
fn shuffle(cx: &mut Context) -> Lowered {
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

fn rotate(cx: &mut Context) -> Lowered {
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
