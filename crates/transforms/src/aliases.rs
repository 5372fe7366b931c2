//! `--fold-memref-alias-ops`: makes loads and stores index the memref behind a view.
//!
//! An access to a `subview`, an `expand_shape` or a `collapse_shape` gets the view's source, and
//! indices that are computed from its own. That repeats for a view of a view. A view that nothing
//! uses any more is erased.

use spirelet_form::{SEGMENT_SIZES, set_segments};
use spirelet_ir::{
    AffineExpr, AffineMap, AffineOp, Attr, AttrData, Builder, Ir, Op, OpKind, OpState, Type, Value,
};
use spirelet_passes::Pass;
use spirelet_sources::{Mixed, affine, gpu, memref, mixed, operands, vector};

use crate::affine::{Divisions, lower_each};
use crate::indices::BuildIndices;

pub(crate) const PASS: Pass =
    Pass::simple("fold-memref-alias-ops", "Index the memref behind a view", |ir, root, _| {
        fold(ir, root, &[memref::SubView, memref::ExpandShape, memref::CollapseShape]);
        Ok(())
    });

/// Folds only subviews, with the new indices in `arith` ops. Returns whether it changed anything.
pub fn fold_subviews(ir: &mut Ir, root: Op) -> bool {
    let first_new = ir.op_count();
    let has_changed = fold(ir, root, &[memref::SubView]);
    lower_each(ir, (first_new..ir.op_count()).map(Op::from_index).collect(), Divisions::Truncating);
    has_changed
}

fn fold(ir: &mut Ir, root: Op, views: &[OpKind]) -> bool {
    let mut has_changed = false;
    for op in crate::find(ir, root, |op| spanned_axes(ir, op).is_some()) {
        while fold_once(ir, op, views).is_some() {
            has_changed = true;
        }
    }
    has_changed
}

/// For an access that can be folded, over how many of the memref's last axes it reaches.
fn spanned_axes(ir: &Ir, op: Op) -> Option<usize> {
    let moved = || ir.result_type(op).or(ir.types_of(operands(ir, op, "valueToStore")).next());
    match ir.kind(op) {
        memref::Load | memref::Store | memref::AtomicRMW => Some(0),
        vector::Load | vector::Store | vector::MaskedLoad | vector::MaskedStore => {
            Some(vector::shape(ir, moved()?).len())
        }
        // The distance between its rows is an attribute.
        gpu::MmaLoad | gpu::MmaStore => Some(1),
        // A transfer that may be out of bounds needs the bounds of the view.
        vector::TransferRead | vector::TransferWrite => {
            (!ir.as_array(ir.attr(op, "in_bounds")?)?.contains(&Attr::FALSE)).then_some(usize::MAX)
        }
        _ => None,
    }
}

fn fold_once(ir: &mut Ir, op: Op, views: &[OpKind]) -> Option<()> {
    let at = ir.operand_types(op).position(|ty| memref::shape(ir, ty).is_some())?;
    let (spanned, view) = (spanned_axes(ir, op)?, ir.defining_op(ir.operands(op)[at])?);
    views.contains(&ir.kind(view)).then_some(())?;
    let (indices, source) = (operands(ir, op, "indices").to_vec(), *ir.operands(view).first()?);
    let mut b = Builder::before(ir, op);
    let new = match b.kind(view) {
        memref::SubView => in_subview(&mut b, view, &indices, spanned)?,
        memref::ExpandShape if spanned == 0 => in_expansion(&mut b, view, &indices),
        memref::CollapseShape if spanned == 0 => in_collapse(&mut b, view, &indices)?,
        _ => return None,
    };
    // Of the ops with segments, only transfers are here, and their views keep their rank.
    debug_assert!(ir.attr(op, SEGMENT_SIZES).is_none() || new.len() == indices.len());
    let old = ir.operands(op);
    let all = [&old[..at], &[source], &new, &old[at + 1 + indices.len()..]].concat();
    ir.set_own_operands(op, &all);
    if ir.results_are_unused(view) {
        ir.erase(view);
    }
    Some(())
}

fn in_subview(
    b: &mut Builder<'_>,
    view: Op,
    indices: &[Value],
    spanned: usize,
) -> Option<Vec<Value>> {
    let (offsets, strides) = (mixed(b, view, "static_offsets"), mixed(b, view, "static_strides"));
    let dropped = memref::dropped_dimensions(b, view);
    // The axes that a vector lies along must be the source's own last ones, with no gaps.
    let mut last = dropped.iter().zip(&strides).rev().take(spanned);
    last.all(|(&is_dropped, &stride)| !is_dropped && stride == Mixed::Static(1)).then_some(())?;
    let mut indices = indices.iter();
    let index = |((offset, stride), is_dropped)| match is_dropped {
        true => Some(b.entry(offset)),
        false => Some(scale_and_shift(b, *indices.next()?, stride, offset)),
    };
    offsets.into_iter().zip(strides).zip(dropped).map(index).collect()
}

/// `offset + index * stride`.
fn scale_and_shift(b: &mut Builder<'_>, index: Value, stride: Mixed, offset: Mixed) -> Value {
    if (stride, offset) == (Mixed::Static(1), Mixed::Static(0)) {
        return index;
    }
    let mut inputs = Vec::new();
    let [offset, index, stride] =
        [offset, Mixed::Dynamic(index), stride].map(|entry| match entry {
            Mixed::Static(number) => AffineExpr::Constant(number),
            Mixed::Dynamic(value) => {
                inputs.push(value);
                AffineExpr::Symbol(inputs.len() as u32 - 1)
            }
        });
    let sum =
        AffineExpr::binary(AffineOp::Add, offset, AffineExpr::binary(AffineOp::Mul, index, stride));
    let map = AffineMap { dims: 0, symbols: inputs.len() as u32, results: [sum].into() };
    let map = b.intern_attr(AttrData::AffineMap(map));
    b.value(OpState::new(affine::Apply).operands(inputs).attr("map", map), Type::INDEX)
}

fn in_expansion(b: &mut Builder<'_>, view: Op, indices: &[Value]) -> Vec<Value> {
    let (extents, groups) = (mixed(b, view, "static_output_shape"), memref::reassociation(b, view));
    let index = |group: Vec<usize>| {
        if let [only] = group[..] {
            return indices[only];
        }
        let mut inputs = Vec::from_iter(group.iter().map(|&axis| indices[axis]));
        let basis =
            b.mixed_list(&Vec::from_iter(group.iter().map(|&axis| extents[axis])), &mut inputs);
        let mut state = OpState::new(affine::LinearizeIndex).attr("static_basis", basis);
        set_segments(b, &mut state, &[group.len(), inputs.len() - group.len()]);
        b.value(state.attr("disjoint", Attr::UNIT).operands(inputs), Type::INDEX)
    };
    groups.into_iter().map(index).collect()
}

fn in_collapse(b: &mut Builder<'_>, view: Op, indices: &[Value]) -> Option<Vec<Value>> {
    let source = b.operands(view)[0];
    let (shape, mut all) = (memref::shape(b, b.type_of(source))?.to_vec(), Vec::new());
    for (group, &index) in memref::reassociation(b, view).into_iter().zip(indices) {
        if group.len() == 1 {
            all.push(index);
            continue;
        }
        let extents = Vec::from_iter(group.iter().map(|&axis| match shape[axis] {
            Some(extent @ 1..) => Mixed::Static(extent),
            _ => {
                let axis = b.index(axis as i64);
                Mixed::Dynamic(b.simple(memref::Dim, &[source, axis], Type::INDEX))
            }
        }));
        let mut inputs = vec![index];
        let basis = b.mixed_list(&extents, &mut inputs);
        let state =
            OpState::new(affine::DelinearizeIndex).attr("static_basis", basis).operands(inputs);
        let split = b.add(state.results(vec![Type::INDEX; group.len()]));
        all.extend(b.results(split));
    }
    // A view of rank 0 has one element, whatever the rank of its source.
    all.resize_with(shape.len(), || b.index(0));
    Some(all)
}
