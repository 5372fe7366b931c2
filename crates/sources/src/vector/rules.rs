//! How the shapes of a `vector` op's operands and results must relate.

use spirelet_ir::{Ir, Op, Result, Type};

use super::{NO_LANE, shape, shuffle_mask, slice_offsets};
use crate::classes::is_vector;
use crate::shapes::{
    cast_types, check_cast, check_permutation, check_rank, check_same_element, dense_list, extents,
    int_list, operand_type, result_type,
};
use crate::{Mixed, Reduction, memref, mixed, operands};

/// Checks that the result has the element of the first operand, in the shape `wanted`.
pub(super) fn check_result(ir: &Ir, op: Op, wanted: &[i64]) -> Result<()> {
    check_same_element(ir, op)?;
    let holds = shape(ir, result_type(ir, op)) == wanted;
    check_cast(ir, op, holds, "the result has another shape")
        .map_err(|error| error.with_help(format!("its dimensions are {wanted:?}")))
}

/// The element of a vector, and any other type itself.
pub(super) fn element(ir: &Ir, ty: Type) -> Type {
    if is_vector(ir, ty) { ir.element_type(ty) } else { ty }
}

pub(super) fn shape_cast(ir: &Ir, op: Op) -> Result<()> {
    check_same_element(ir, op)?;
    let (from, to) = cast_types(ir, op);
    check_cast(ir, op, ir.element_count(from) == ir.element_count(to), "their sizes differ")
}

pub(super) fn bitcast(ir: &Ir, op: Op) -> Result<()> {
    let rows = |ty| {
        let (&last, leading) = shape(ir, ty).split_last().unwrap_or((&1, &[]));
        let width = ir.bit_width(ir.element_type(ty)).unwrap_or_default();
        (shape(ir, ty).len(), leading, i128::from(last) * i128::from(width))
    };
    let (from, to) = cast_types(ir, op);
    check_cast(ir, op, rows(from) == rows(to), "their rows must have the same number of bits")
}

pub(super) fn broadcast(ir: &Ir, op: Op) -> Result<()> {
    let (from, to) = cast_types(ir, op);
    check_cast(ir, op, element(ir, from) == ir.element_type(to), "their elements differ")?;
    let (from, to) = (shape(ir, from), shape(ir, to));
    let mut trailing = from.iter().rev().zip(to.iter().rev());
    let holds = from.len() <= to.len() && trailing.all(|(a, b)| a == b || *a == 1);
    check_cast(ir, op, holds, "each trailing dimension must be the same, or 1")
}

pub(super) fn transpose(ir: &Ir, op: Op) -> Result<()> {
    let (source, order) = (shape(ir, operand_type(ir, op, 0)), dense_list(ir, op, "permutation"));
    check_permutation(ir, op, order, source.len())?;
    check_result(ir, op, &order.iter().map(|&at| source[at as usize]).collect::<Vec<_>>())
}

pub(super) fn extract(ir: &Ir, op: Op) -> Result<()> {
    let (whole, part) = cast_types(ir, op);
    check_position(ir, op, whole, part)
}

pub(super) fn insert(ir: &Ir, op: Op) -> Result<()> {
    let (part, whole) = cast_types(ir, op);
    check_position(ir, op, whole, part)
}

fn check_position(ir: &Ir, op: Op, whole: Type, part: Type) -> Result<()> {
    let (position, dimensions) = (mixed(ir, op, "static_position"), shape(ir, whole));
    let (count, text) = (position.len(), |ty| ir.type_text(ty));
    let rest = dimensions.get(count..).unwrap_or_default();
    require!(
        count <= dimensions.len(),
        ir,
        op,
        "has {count} indices, too many for `{}`",
        text(whole)
    );
    for (entry, &extent) in position.into_iter().zip(dimensions) {
        let Mixed::Static(at) = entry else { continue };
        require!(
            (NO_LANE..extent).contains(&at),
            ir,
            op,
            "has index {at}, outside `{}`",
            text(whole)
        );
    }
    // A vector of one lane may stand for a scalar.
    let wanted = if rest.is_empty() && is_vector(ir, part) { &[1] } else { rest };
    let fits = shape(ir, part) == wanted && element(ir, part) == ir.element_type(whole);
    require!(fits, ir, op, "finds no `{}` at {count} indices into `{}`", text(part), text(whole));
    Ok(())
}

pub(super) fn extract_slice(ir: &Ir, op: Op) -> Result<()> {
    let (source, sizes) = (shape(ir, operand_type(ir, op, 0)), int_list(ir, op, "sizes"));
    check_slice(ir, op, source, &sizes, sizes.len())?;
    check_result(ir, op, &[&sizes, &source[sizes.len()..]].concat())
}

pub(super) fn insert_slice(ir: &Ir, op: Op) -> Result<()> {
    check_same_element(ir, op)?;
    let (part, whole) = cast_types(ir, op);
    let (part, whole) = (shape(ir, part), shape(ir, whole));
    let leading = vec![1; whole.len().saturating_sub(part.len())];
    check_slice(ir, op, whole, &[&leading, part].concat(), part.len())
}

fn check_slice(ir: &Ir, op: Op, whole: &[i64], sizes: &[i64], stride_count: usize) -> Result<()> {
    let (offsets, count) = (slice_offsets(ir, op), sizes.len());
    require!((1..=whole.len()).contains(&count), ir, op, "cannot slice {count} dimensions here");
    require!(offsets.len() == count, ir, op, "has {} offsets, but needs {count}", offsets.len());
    let are_ones = int_list(ir, op, "strides") == vec![1; stride_count];
    require!(are_ones, ir, op, "needs {stride_count} strides, each of them 1");
    for (at, (&offset, &size)) in offsets.iter().zip(sizes).enumerate() {
        let fits = offset >= 0 && size > 0 && offset.saturating_add(size) <= whole[at];
        require!(fits, ir, op, "reaches outside dimension {at}, which has {} lanes", whole[at]);
    }
    Ok(())
}

/// The shape of two vectors of this type, interleaved.
fn doubled(ir: &Ir, half: Type) -> Vec<i64> {
    let (last, leading) = shape(ir, half).split_last().unwrap_or((&1, &[]));
    [leading, &[last.saturating_mul(2)]].concat()
}

pub(super) fn interleave(ir: &Ir, op: Op) -> Result<()> {
    check_result(ir, op, &doubled(ir, operand_type(ir, op, 0)))
}

pub(super) fn deinterleave(ir: &Ir, op: Op) -> Result<()> {
    check_same_element(ir, op)?;
    let (whole, half) = cast_types(ir, op);
    let holds = !shape(ir, half).is_empty() && shape(ir, whole) == doubled(ir, half);
    check_cast(ir, op, holds, "each result has half of the last dimension")
}

pub(super) fn shuffle(ir: &Ir, op: Op) -> Result<()> {
    let [(first_rows, first), (second_rows, second)] = [0, 1].map(|number| {
        let ty = operand_type(ir, op, number);
        let (&rows, rest) = shape(ir, ty).split_first().unwrap_or((&1, &[]));
        (rows, (rest, ir.element_type(ty)))
    });
    require!(first == second, ir, op, "needs operands that differ only in their first dimension");
    let (mask, rows) = (shuffle_mask(ir, op), first_rows.saturating_add(second_rows));
    for &lane in mask {
        require!((NO_LANE..rows).contains(&lane), ir, op, "picks lane {lane}, but has only {rows}");
    }
    check_result(ir, op, &[&[mask.len() as i64], first.0].concat())
}

pub(super) fn scan(ir: &Ir, op: Op) -> Result<()> {
    let [source, initial] = [0, 1].map(|number| operand_type(ir, op, number));
    let mut rest = shape(ir, source).to_vec();
    let axis = ir.attr(op, "reduction_dim").and_then(|axis| ir.as_int(axis)).unwrap_or_default();
    let rank = rest.len() as i64;
    require!((0..rank).contains(&axis), ir, op, "cannot scan dimension {axis} of {rank}");
    rest.remove(axis as usize);
    let fits = shape(ir, initial) == rest && ir.element_type(initial) == ir.element_type(source);
    require!(fits, ir, op, "needs an initial value of the source's elements in the shape {rest:?}");
    Reduction::check(ir, op, source)
}

pub(super) fn type_cast(ir: &Ir, op: Op) -> Result<()> {
    let parts = |ty| {
        let (outer, inner) = (extents(ir, ty)?, ir.element_type(ty));
        let sizes = outer.iter().copied().chain(shape(ir, inner).iter().map(|&size| Some(size)));
        let sizes: Vec<i64> = sizes.collect::<Option<_>>()?;
        let (strides, offset) = memref::strides_and_offset(ir, ty)?;
        let mut next = 1;
        let mut axes = strides.iter().zip(&sizes[..outer.len()]).rev();
        let is_dense = axes.all(|(&stride, &size)| {
            let wanted = next;
            next = size.saturating_mul(wanted);
            stride == Some(wanted)
        });
        (is_dense && offset == Some(0))
            .then(|| (sizes, element(ir, inner), memref::memory_space(ir, ty)))
    };
    let (from, to) = cast_types(ir, op);
    let holds = parts(from).is_some() && parts(from) == parts(to);
    check_cast(ir, op, holds, "they must be dense, with the same static shape and scalars in all")
}

pub(super) fn mask_bounds(ir: &Ir, op: Op, given: usize) -> Result<()> {
    let wanted = shape(ir, result_type(ir, op)).len().max(1);
    require!(given == wanted, ir, op, "has {given} bounds, but the mask needs {wanted}");
    Ok(())
}

/// The vector that a load, a store or a transfer moves.
pub(super) fn moved_type(ir: &Ir, op: Op) -> Type {
    let stored = operands(ir, op, "valueToStore").first();
    stored.map_or(result_type(ir, op), |&value| ir.type_of(value))
}

/// Checks the indices and the element of a load, a store or a transfer, and returns its base.
pub(super) fn check_base(ir: &Ir, op: Op, indices: &str) -> Result<Type> {
    let (base, vector) = (ir.type_of(operands(ir, op, "base")[0]), moved_type(ir, op));
    check_rank(ir, op, base, operands(ir, op, indices).len())?;
    let fits = [vector, ir.element_type(vector)].contains(&ir.element_type(base));
    let text = |ty| ir.type_text(ty);
    require!(fits, ir, op, "finds no `{}` in `{}`", text(vector), text(base));
    Ok(base)
}

pub(super) fn access(ir: &Ir, op: Op) -> Result<()> {
    let (base, vector) = (check_base(ir, op, "indices")?, moved_type(ir, op));
    let is_one_element = ir.element_type(base) == vector || ir.element_count(vector) == Some(1);
    let is_dense = memref::has_dense_rows(ir, base);
    require!(is_one_element || is_dense, ir, op, "needs a memref whose last stride is 1");
    Ok(())
}

pub(super) fn indexed_access(ir: &Ir, op: Op) -> Result<()> {
    check_base(ir, op, "offsets")?;
    let fits =
        shape(ir, ir.type_of(operands(ir, op, "indices")[0])) == shape(ir, moved_type(ir, op));
    require!(fits, ir, op, "needs one index for each lane");
    Ok(())
}
