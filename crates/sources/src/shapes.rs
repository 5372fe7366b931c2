//! Questions about shaped types that the rules of several dialects ask.

pub(crate) use spirelet_form::{extents_agree as compatible, shapes_agree as agree};
use spirelet_ir::{AffineMap, AttrData, DimSize, Ir, Op, Result, Type, TypeData};

use crate::matrix::MmaMatrix;

/// The type of the operand with this number, which the op's form guarantees.
pub(crate) fn operand_type(ir: &Ir, op: Op, number: usize) -> Type {
    ir.type_of(ir.operands(op)[number])
}

/// The type of the first result.
pub(crate) fn result_type(ir: &Ir, op: Op) -> Type {
    ir.result_types(op).next().unwrap_or(Type::NONE)
}

/// The types of the first operand and the first result.
pub(crate) fn cast_types(ir: &Ir, op: Op) -> (Type, Type) {
    (operand_type(ir, op, 0), result_type(ir, op))
}

/// Fails with "cannot turn A into B: `reason`" unless `holds`.
pub(crate) fn check_cast(ir: &Ir, op: Op, holds: bool, reason: &str) -> Result<()> {
    let (from, to) = cast_types(ir, op);
    let (from, to) = (|| ir.type_text(from), || ir.type_text(to));
    require!(holds, ir, op, "cannot turn `{}` into `{}`: {reason}", from(), to());
    Ok(())
}

/// What a vector, tensor, memref, complex number or matrix is made of.
pub(crate) fn element(ir: &Ir, ty: Type) -> Type {
    match *ir.type_data(ty) {
        TypeData::Complex(part) => part,
        _ => MmaMatrix::of(ir, ty).map_or(ir.element_type(ty), |matrix| matrix.element),
    }
}

/// The extents of a memref or tensor of known rank.
pub(crate) fn extents(ir: &Ir, ty: Type) -> Option<&[DimSize]> {
    match ir.type_data(ty) {
        TypeData::Tensor { shape, .. } | TypeData::MemRef { shape, .. } => shape.as_deref(),
        _ => None,
    }
}

/// The rank of a memref or tensor, and 0 for any other type.
pub(crate) fn rank(ir: &Ir, ty: Type) -> usize {
    extents(ir, ty).map_or(0, <[DimSize]>::len)
}

/// Checks that `count` indices are one for each dimension of a memref or tensor.
pub(crate) fn check_rank(ir: &Ir, op: Op, ty: Type, count: usize) -> Result<()> {
    let (rank, ty) = (rank(ir, ty), || ir.type_text(ty));
    require!(count == rank, ir, op, "has {count} indices, but `{}` needs {rank}", ty());
    Ok(())
}

/// The rule for an op whose `indices` come just after the memref or tensor that they index.
pub(crate) fn check_indices(ir: &Ir, op: Op) -> Result<()> {
    let count = crate::operands(ir, op, "indices").len();
    check_rank(ir, op, operand_type(ir, op, ir.operands(op).len() - count - 1), count)
}

/// Checks that the operands in `slot` are one for each `?` of the result's shape.
pub(crate) fn check_dynamic_sizes(ir: &Ir, op: Op, slot: &str) -> Result<()> {
    let (ty, given) = (result_type(ir, op), crate::operands(ir, op, slot).len());
    let wanted = extents(ir, ty).unwrap_or_default().iter().filter(|it| it.is_none()).count();
    let ty = || ir.type_text(ty);
    require!(given == wanted, ir, op, "has {given} sizes, but `{}` needs {wanted}", ty());
    Ok(())
}

/// The rule for an op that makes a vector or tensor from one operand for each element.
pub(crate) fn check_element_count(ir: &Ir, op: Op) -> Result<()> {
    let (ty, given) = (result_type(ir, op), ir.operands(op).len());
    let fills = ir.element_count(ty) == Some(given);
    require!(fills, ir, op, "has {given} elements, which do not fill `{}`", ir.type_text(ty));
    Ok(())
}

/// The numbers in a property such as `offsets = [0, 2]`.
pub(crate) fn int_list(ir: &Ir, op: Op, name: &str) -> Vec<i64> {
    let items = ir.attr(op, name).and_then(|attr| ir.as_array(attr)).unwrap_or_default();
    items.iter().filter_map(|&item| ir.as_int(item)).collect()
}

/// The numbers in a property such as `mask = array<i64: 0, 2>`.
pub(crate) fn dense_list<'a>(ir: &'a Ir, op: Op, name: &str) -> &'a [i64] {
    ir.attr(op, name).and_then(|attr| ir.as_dense_array(attr)).unwrap_or_default()
}

/// Checks that `order` lists each of `rank` dimensions once.
pub(crate) fn check_permutation(ir: &Ir, op: Op, order: &[i64], rank: usize) -> Result<()> {
    let mut sorted = order.to_vec();
    sorted.sort_unstable();
    let holds = sorted.into_iter().eq(0..rank as i64);
    require!(holds, ir, op, "needs a permutation of its {rank} dimensions");
    Ok(())
}

/// Checks that the first operand and the first result have the same element.
pub(crate) fn check_same_element(ir: &Ir, op: Op) -> Result<()> {
    let (from, to) = cast_types(ir, op);
    check_cast(ir, op, ir.element_type(from) == ir.element_type(to), "their elements differ")
}

/// The affine map in a property.
pub(crate) fn map_in<'a>(ir: &'a Ir, op: Op, property: &str) -> Option<&'a AffineMap> {
    match ir.attr_data(ir.attr(op, property)?) {
        AttrData::AffineMap(map) => Some(map),
        _ => None,
    }
}
