//! Folds of sizes, casts and addresses, and the removal of buffers that nothing reads.

use spirelet_ir::{AffineExpr, Ir, Op};
use spirelet_passes::lanes::fold_to;
use spirelet_passes::{Fold, Folded, Pattern, Rewriter};

use super::{Table, inputs, same_type};
use crate::affine::{self, Applied};
use crate::shapes::{extents, operand_type};
use crate::{Mixed, memref, mixed, operands, tensor, vector};

pub(super) const FOLDS: Table<Fold> = rows! {
    memref::Cast | memref::MemorySpaceCast => same_type,
    memref::Cast | memref::Dealloc | memref::Load | memref::Store | memref::AtomicRMW
        | memref::ReinterpretCast | memref::Dim | vector::Load | vector::Store
        | affine::Load | affine::Store => skip_cast,
    memref::SubView => whole_view,
    memref::Dim | tensor::Dim => dimension,
    memref::Rank => |ir, op| {
        let rank = extents(ir, operand_type(ir, op, 0))?.len();
        fold_to(ir, op, &[rank as u64])
    },
    affine::Apply | affine::Min | affine::Max => apply_map,
};

pub(super) const PATTERNS: Table<Pattern> = rows! {
    memref::Alloc | memref::Alloca => erase_unread,
};

/// An access needs no `memref.cast` before it, unless that gives the memref its rank.
fn skip_cast(ir: &mut Ir, op: Op) -> Option<Folded> {
    let is_stored = |at| at == 0 && [memref::Store, affine::Store].contains(&ir.kind(op));
    let (at, source) = ir.operands(op).iter().enumerate().find_map(|(at, &operand)| {
        let [source] = inputs(ir, operand, memref::Cast).filter(|_| !is_stored(at))?;
        extents(ir, ir.type_of(source)).map(|_| (at, source))
    })?;
    let before = ir.operands(op)[at];
    ir.set_operand(op, at, source);
    // The cast may be what promises the op a stride or a size that it needs.
    if ir.def(op).verify.is_some_and(|verify| verify(ir, op).is_err()) {
        ir.set_operand(op, at, before);
        return None;
    }
    Some(Folded::InPlace)
}

fn whole_view(ir: &mut Ir, op: Op) -> Option<Folded> {
    let all_are = |name, number| mixed(ir, op, name).iter().all(|&it| it == Mixed::Static(number));
    let is_whole = all_are("static_offsets", 0) && all_are("static_strides", 1);
    ir.static_shape(operand_type(ir, op, 0)).filter(|_| is_whole)?;
    same_type(ir, op)
}

fn dimension(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [source, index] = ir.operands_exactly(op)?;
    let (shape, at) =
        (extents(ir, ir.type_of(source))?, usize::try_from(ir.constant_int(index)?).ok()?);
    if let Some(size) = *shape.get(at)? {
        return fold_to(ir, op, &[size as u64]);
    }
    let (maker, earlier) =
        (ir.defining_op(source)?, shape[..at].iter().filter(|it| it.is_none()).count());
    let slot = if ir.kind(maker) == memref::View { "sizes" } else { "dynamicSizes" };
    if ir.kind(maker) != memref::SubView {
        return operands(ir, maker, slot).get(earlier).copied().map(Folded::Value);
    }
    let sizes = mixed(ir, maker, "static_sizes").into_iter();
    let mut kept = sizes.zip(memref::dropped_dimensions(ir, maker)).filter(|size| !size.1);
    match kept.nth(at)?.0 {
        Mixed::Dynamic(size) => Some(size.into()),
        Mixed::Static(size) => fold_to(ir, op, &[size as u64]),
    }
}

fn apply_map(ir: &mut Ir, op: Op) -> Option<Folded> {
    let Applied { map, inputs } = affine::applied(ir, op)?;
    match *map.results {
        [AffineExpr::Dim(at)] => return Some(inputs[at as usize].into()),
        [AffineExpr::Symbol(at)] => return Some(inputs[(map.dims + at) as usize].into()),
        _ => {}
    }
    let numbers: Vec<i64> = inputs.iter().map(|&it| ir.constant_int(it)).collect::<Option<_>>()?;
    fold_to(ir, op, &[affine::evaluate(ir, op, &numbers)? as u64])
}

fn erase_unread(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let buffer = rewriter.result(op)?;
    let users = rewriter.users(buffer);
    let only_writes = |&user: &Op| match rewriter.kind(user) {
        memref::Store => rewriter.operands(user)[0] != buffer,
        kind => kind == memref::Dealloc,
    };
    users
        .iter()
        .all(only_writes)
        .then(|| users.into_iter().chain([op]).for_each(|it| rewriter.erase(it)))
}
