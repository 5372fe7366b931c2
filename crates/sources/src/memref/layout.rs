//! Where the elements of a memref lie.

use spirelet_ir::{AffineExpr, AffineOp, Attr, AttrData, DimSize, Ir, Type, TypeData};

/// The extents of a memref or tensor of known rank.
pub fn shape(ir: &Ir, ty: Type) -> Option<&[DimSize]> {
    crate::shapes::extents(ir, ty)
}

/// The memory space of a memref, unless it is the default one.
pub fn memory_space(ir: &Ir, ty: Type) -> Option<Attr> {
    match *ir.type_data(ty) {
        TypeData::MemRef { space, .. } => space,
        _ => None,
    }
}

/// The distance between neighbours in each dimension, and the place of the first element, both in
/// elements. A memref of unknown rank, or whose layout is not linear, has none.
pub fn strides_and_offset(ir: &Ir, ty: Type) -> Option<(Vec<DimSize>, DimSize)> {
    let TypeData::MemRef { shape: Some(shape), layout, .. } = ir.type_data(ty) else { return None };
    match layout.map(|layout| ir.attr_data(layout)) {
        None => Some((row_major(shape), Some(0))),
        Some(AttrData::Strided { offset, strides }) => Some((strides.to_vec(), *offset)),
        Some(AttrData::AffineMap(map)) => {
            let [address] = &*map.results else { return None };
            let (mut strides, mut offset) = (vec![Some(0); shape.len()], Some(0));
            add_terms(address, Some(1), &mut strides, &mut offset)?;
            Some((strides, offset))
        }
        Some(_) => None,
    }
}

/// How many values the layout of a memref leaves to be given when it is allocated.
pub(crate) fn symbol_count(ir: &Ir, ty: Type) -> usize {
    let TypeData::MemRef { layout: Some(layout), .. } = *ir.type_data(ty) else { return 0 };
    match ir.attr_data(layout) {
        AttrData::Strided { offset, strides } => {
            strides.iter().chain([offset]).filter(|it| it.is_none()).count()
        }
        AttrData::AffineMap(map) => map.symbols as usize,
        _ => 0,
    }
}

/// The product of two extents. Zero times an unknown number is known.
pub(super) fn times(a: DimSize, b: DimSize) -> DimSize {
    if a == Some(0) || b == Some(0) { Some(0) } else { a?.checked_mul(b?) }
}

pub(super) fn plus(a: DimSize, b: DimSize) -> DimSize {
    a?.checked_add(b?)
}

fn row_major(shape: &[DimSize]) -> Vec<DimSize> {
    let (mut strides, mut stride) = (vec![None; shape.len()], Some(1));
    for (slot, &extent) in strides.iter_mut().zip(shape).rev() {
        *slot = stride;
        stride = times(stride, extent.filter(|&extent| extent > 0));
    }
    strides
}

/// Adds `factor` times `term` to a linear function, unless the term is not linear.
fn add_terms(
    term: &AffineExpr,
    factor: DimSize,
    strides: &mut [DimSize],
    offset: &mut DimSize,
) -> Option<()> {
    let known = |term: &AffineExpr| term.evaluate(&[], &[]);
    match term {
        _ if !term.uses_dims() => *offset = plus(*offset, times(factor, known(term))),
        AffineExpr::Dim(at) => {
            let stride = strides.get_mut(*at as usize)?;
            *stride = plus(*stride, factor);
        }
        AffineExpr::Binary(AffineOp::Add, left, right) => {
            add_terms(left, factor, strides, offset)?;
            add_terms(right, factor, strides, offset)?;
        }
        AffineExpr::Binary(AffineOp::Mul, left, right) => {
            add_terms(left, times(factor, known(right)), strides, offset)?;
        }
        _ => return None,
    }
    Some(())
}

/// Whether neighbours in the last dimension of a memref are neighbours in memory.
pub(crate) fn has_dense_rows(ir: &Ir, ty: Type) -> bool {
    strides_and_offset(ir, ty).is_some_and(|(all, _)| all.last().is_none_or(|&it| it == Some(1)))
}
