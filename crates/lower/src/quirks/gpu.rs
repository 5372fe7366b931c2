//! MLIR's barrier, and its shuffles, which take the size of a subgroup from the target.

use smallvec::smallvec;
use spirelet_dialect::op;
use spirelet_grammar::StorageClass;
use spirelet_ir::{Ir, Op, Type};
use spirelet_sources::gpu::{self, AddressSpace, ShuffleMode};

use crate::conversion::{Lowered, Lowering, LoweringPattern};
use crate::gpu::{exchange, lane_id};
use crate::types::storage_class;

pub(crate) static GPU: &[LoweringPattern] = &[(gpu::Shuffle, shuffle), (gpu::Rotate, rotate)];

/// MLIR's barrier orders workgroup memory alone. That is all there is to order in a module where no
/// op takes any other memory that threads share.
pub(crate) fn narrow_barriers(ir: &mut Ir, module: Op) {
    use StorageClass as S;
    let is_buffer = |class| {
        matches!(
            class,
            S::StorageBuffer | S::PhysicalStorageBuffer | S::CrossWorkgroup | S::Generic
        )
    };
    let mut types = ir.walk(module).flat_map(|op| ir.operand_types(op));
    let class = |ty| storage_class(ir, ty).ok().or(ir.as_pointer_type(ty).map(|it| it.1));
    if types.any(|ty| class(ty).is_some_and(is_buffer)) {
        return;
    }
    drop(types);
    let workgroup = AddressSpace::Workgroup.attr(ir);
    let spaces = ir.array_attr([workgroup]);
    for op in ir.collect_ops(module) {
        if ir.kind(op) == gpu::Barrier && ir.attr(op, "address_spaces").is_none() {
            ir.set_attr(op, "address_spaces", spaces);
        }
    }
}

/// The second result says whether the lane that was read exists.
fn shuffle(cx: &mut Lowering) -> Lowered {
    let ([value, offset, width], size) = (cx.operands()?, cx.env.limits.subgroup_size);
    if cx.ir.constant_int(width) != Some(size.into()) {
        return Err(format!("its width must be the target's subgroup size, {size}").into());
    }
    let kind = match cx.keyword(ShuffleMode::of)? {
        ShuffleMode::Xor => op::GroupNonUniformShuffleXor,
        ShuffleMode::Down => op::GroupNonUniformShuffleDown,
        ShuffleMode::Up => op::GroupNonUniformShuffleUp,
        ShuffleMode::Idx => op::GroupNonUniformShuffle,
    };
    let result = exchange(cx, kind, &[value, offset]);
    let is_inside = cx.ir.constant_int(offset).is_some_and(|it| (0..size.into()).contains(&it));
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

fn rotate(cx: &mut Lowering) -> Lowered {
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
