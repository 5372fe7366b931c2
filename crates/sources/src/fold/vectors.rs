//! Folds of the ops that only move the lanes of vectors and tensors about.

use spirelet_ir::{Ir, Op, Type, Value};
use spirelet_passes::lanes::{Bits, bits, fold_to, splat};
use spirelet_passes::{Fold, Folded};

use super::constants::is_poison;
use super::{Table, inputs, producer, same_type, skip_inner};
use crate::shapes::{operand_type, result_type};
use crate::vector::{self, NO_LANE, shape, shuffle_mask, slice_offsets};
use crate::{Mixed, mixed, operands, tensor, ub};

/// The most lanes that a fold spells out for a constant that was not spelled out before.
const MOST_LANES: usize = 256;

pub(super) const FOLDS: Table<Fold> = rows! {
    vector::BitCast | vector::Broadcast | vector::ShapeCast | vector::ExtractStridedSlice
        | vector::InsertStridedSlice | vector::Extract | vector::Insert | tensor::Cast => same_type,
    vector::BitCast | vector::ShapeCast | vector::Broadcast => skip_inner,
    vector::Broadcast | vector::ShapeCast | vector::Transpose | vector::Extract
        | vector::ExtractStridedSlice | tensor::Extract | tensor::Splat => rearrange_splat,
    vector::ShapeCast => |ir, op| fold_to(ir, op, &bits(ir, ir.operands(op)[0])?),
    vector::Transpose => |ir, op| {
        crate::shapes::dense_list(ir, op, "permutation").is_sorted().then(|| ir.operands(op)[0].into())
    },
    vector::Extract | vector::Insert => make_position_static,
    vector::Extract | vector::Insert => poison_position,
    vector::Extract => extract,
    vector::Insert => insert_constant,
    vector::ExtractStridedSlice => slice_constant,
    vector::Shuffle => shuffle,
    vector::FromElements => rejoin_elements,
    vector::FromElements | tensor::FromElements => gather_constants,
    tensor::Extract => extract_from_tensor,
};

/// Any arrangement of equal lanes is those lanes.
fn rearrange_splat(ir: &mut Ir, op: Op) -> Option<Folded> {
    let source = ir.operands(op)[0];
    if is_poison(ir, source) {
        return Some(ub::poison(ir).into());
    }
    fold_to(ir, op, &[splat(ir, source)?.u()])
}

/// The vector that an extraction reads or an insertion changes.
fn whole(ir: &Ir, op: Op) -> Value {
    ir.operands(op)[usize::from(ir.kind(op) == vector::Insert)]
}

/// The position of an extraction or insertion, if it has no operand.
fn static_position(ir: &Ir, op: Op) -> Option<Vec<i64>> {
    let number = |entry| if let Mixed::Static(at) = entry { Some(at) } else { None };
    mixed(ir, op, "static_position").into_iter().map(number).collect()
}

fn make_position_static(ir: &mut Ir, op: Op) -> Option<Folded> {
    let first = ir.operands(op).len() - operands(ir, op, "dynamic_position").len();
    let mut kept = ir.operands(op)[..first].to_vec();
    let mut numbers = crate::shapes::dense_list(ir, op, "static_position").to_vec();
    let extents = shape(ir, ir.type_of(whole(ir, op)));
    for (at, entry) in mixed(ir, op, "static_position").into_iter().enumerate() {
        let Mixed::Dynamic(value) = entry else { continue };
        match ir.constant_int(value).filter(|it| (NO_LANE..extents[at]).contains(it)) {
            Some(number) => numbers[at] = number,
            None => kept.push(value),
        }
    }
    (kept.len() < ir.operands(op).len()).then(|| {
        let position = ir.dense_array_attr(Type::I64, numbers);
        ir.set_attr(op, "static_position", position);
        ir.set_own_operands(op, &kept);
        Folded::InPlace
    })
}

fn poison_position(ir: &mut Ir, op: Op) -> Option<Folded> {
    let is_poison = mixed(ir, op, "static_position").contains(&Mixed::Static(NO_LANE));
    is_poison.then(|| ub::poison(ir).into())
}

/// The range of lanes, in row-major order, that a position selects in a shape.
fn lane_range(extents: &[i64], position: &[i64]) -> Option<std::ops::Range<usize>> {
    let size = extents.get(position.len()..)?.iter().try_fold(1i64, |a, &b| a.checked_mul(b))?;
    let step = |row: i64, (&at, &extent): (&i64, &i64)| {
        (0..extent).contains(&at).then(|| row.checked_mul(extent)?.checked_add(at))?
    };
    let start = position.iter().zip(extents).try_fold(0, step)?.checked_mul(size)?;
    Some(start as usize..start.checked_add(size)? as usize)
}

/// Every lane of a constant, with equal lanes repeated.
fn all_lanes(ir: &Ir, value: Value) -> Option<Bits> {
    let (bits, count) = (bits(ir, value)?, ir.element_count(ir.type_of(value)).unwrap_or(1));
    (count <= bits.len().max(MOST_LANES))
        .then(|| bits.iter().copied().cycle().take(count).collect())
}

fn extract(ir: &mut Ir, op: Op) -> Option<Folded> {
    let mut source = whole(ir, op);
    if let Some([scalar]) = inputs(ir, source, vector::Broadcast)
        && ir.type_of(scalar) == result_type(ir, op)
    {
        return Some(scalar.into());
    }
    let position = static_position(ir, op)?;
    let range = lane_range(shape(ir, ir.type_of(source)), &position)?;
    // Insertions at other places do not matter.
    while let Some(insertion) = producer(ir, source, vector::Insert)
        && let Some(place) = static_position(ir, insertion)
    {
        if place == position {
            return Some(ir.operands(insertion)[0].into());
        }
        if place.iter().zip(&position).all(|(a, b)| a == b) {
            break;
        }
        source = whole(ir, insertion);
    }
    if source != whole(ir, op) {
        ir.set_operand(op, 0, source);
        return Some(Folded::InPlace);
    }
    match producer(ir, source, vector::FromElements) {
        Some(list) => ir.operands(list).get(range.start).copied().map(Folded::Value),
        None => fold_to(ir, op, all_lanes(ir, source)?.get(range)?),
    }
}

fn insert_constant(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [part, whole] = ir.operands_exactly(op)?;
    let (part, mut bits) = (all_lanes(ir, part)?, all_lanes(ir, whole)?);
    let range = lane_range(shape(ir, ir.type_of(whole)), &static_position(ir, op)?)?;
    bits.get_mut(range).filter(|lanes| lanes.len() == part.len())?.copy_from_slice(&part);
    fold_to(ir, op, &bits)
}

fn slice_constant(ir: &mut Ir, op: Op) -> Option<Folded> {
    let (&[offset], &[size]) = (&*slice_offsets(ir, op), shape(ir, result_type(ir, op))) else {
        return None;
    };
    let bits = all_lanes(ir, ir.operands(op)[0])?;
    fold_to(ir, op, bits.get(offset as usize..(offset + size) as usize)?)
}

fn shuffle(ir: &mut Ir, op: Op) -> Option<Folded> {
    let ([first, second], mask) = (ir.operands_exactly(op)?, shuffle_mask(ir, op));
    let [&[split], &[rest]] = [0, 1].map(|at| shape(ir, operand_type(ir, op, at))) else {
        return None;
    };
    for (operand, range) in [(first, 0..split), (second, split..split.checked_add(rest)?)] {
        if mask.iter().copied().eq(range) {
            return Some(operand.into());
        }
    }
    let joined = [all_lanes(ir, first)?, all_lanes(ir, second)?].concat();
    let bits: Bits = mask.iter().map(|&lane| joined[lane.max(0) as usize]).collect();
    fold_to(ir, op, &bits)
}

fn rejoin_elements(ir: &mut Ir, op: Op) -> Option<Folded> {
    let split = producer(ir, *ir.operands(op).first()?, vector::ToElements)?;
    ir.results(split).eq(ir.operands(op).iter().copied()).then(|| ir.operands(split)[0].into())
}

fn gather_constants(ir: &mut Ir, op: Op) -> Option<Folded> {
    let scalar = |&element| ir.scalar_bits(ir.constant_of(element)?);
    let bits: Bits = ir.operands(op).iter().map(scalar).collect::<Option<_>>()?;
    ir.operands(op).first().and_then(|&first| splat(ir, first))?;
    fold_to(ir, op, &bits)
}

fn extract_from_tensor(ir: &mut Ir, op: Op) -> Option<Folded> {
    let (&source, indices) = ir.operands(op).split_first()?;
    if let Some(insertion) = producer(ir, source, tensor::Insert)
        && operands(ir, insertion, "indices") == indices
    {
        return Some(ir.operands(insertion)[0].into());
    }
    let position: Vec<i64> =
        indices.iter().map(|&it| ir.constant_int(it)).collect::<Option<_>>()?;
    let at = lane_range(&ir.static_shape(ir.type_of(source))?, &position)?.start;
    match producer(ir, source, tensor::FromElements) {
        Some(list) => ir.operands(list).get(at).copied().map(Folded::Value),
        None => fold_to(ir, op, &[*bits(ir, source)?.get(at)?]),
    }
}
