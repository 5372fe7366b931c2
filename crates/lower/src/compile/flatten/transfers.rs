//! The `vector` ops that read and write memory, as one access for each lane.

use spirelet_ir::{AffineExpr, Op, Result};
use spirelet_sources::vector;

use super::lanes::{lane, positions};
use super::view::View;
use super::{Flattener, Rule};
use crate::compile::emit::Terms;
use crate::compile::term::Term;

pub(super) static RULES: &[Rule] = &[
    (vector::Load, |f, op| f.load_vector(op, &f.operands_from(op, 1))),
    (vector::Store, |f, op| f.store_vector(op, &f.operands_from(op, 2))),
    (vector::MaskedLoad, |f, op| {
        let (view, accesses, others) = masked(f, op)?;
        f.read(&view, accesses, &others)
    }),
    (vector::MaskedStore, |f, op| {
        let (view, accesses, values) = masked(f, op)?;
        f.write(&view, accesses, &values)
    }),
    (vector::Gather, |f, op| {
        let (view, accesses, others) = indexed(f, op)?;
        f.read(&view, accesses, &others)
    }),
    (vector::Scatter, |f, op| {
        let (view, accesses, values) = indexed(f, op)?;
        f.write(&view, accesses, &values)
    }),
    (vector::TransferRead, |f, op| {
        let (view, shape) = (f.view(op, 0)?, f.shape(f.result_type(op)));
        f.read(&view, transfer(f, op, &view, &shape)?, &f.named(op, "padding"))
    }),
    (vector::TransferWrite, |f, op| {
        let (view, shape) = (f.view(op, 1)?, f.shape(f.operand_type(op, 0)));
        f.write(&view, transfer(f, op, &view, &shape)?, &f.operand(op, 0))
    }),
];

/// One element of a memref, and whether it is touched.
struct Access<'e> {
    indices: Terms<'e>,
    condition: Term<'e>,
}

impl<'e> Flattener<'e> {
    /// An op whose first operand is a memref.
    pub(super) fn load_vector(&self, op: Op, start: &[Term<'e>]) -> Result<Terms<'e>> {
        let (view, shape) = (self.view(op, 0)?, self.shape(self.result_type(op)));
        self.read(&view, block(&view, start, &shape, &[]), &[])
    }

    /// An op whose first operands are a vector and a memref.
    pub(super) fn store_vector(&self, op: Op, start: &[Term<'e>]) -> Result<Terms<'e>> {
        let (view, shape) = (self.view(op, 1)?, self.shape(self.operand_type(op, 0)));
        self.write(&view, block(&view, start, &shape, &[]), &self.operand(op, 0))
    }

    /// An element that is not touched is taken from `others`, which repeat.
    fn read(
        &self,
        view: &View<'e>,
        all: Vec<Access<'e>>,
        others: &[Term<'e>],
    ) -> Result<Terms<'e>> {
        let (mut lanes, mut others) = (Vec::new(), others.chunks(view.lanes as usize).cycle());
        for Access { indices, condition } in all {
            let load = || Ok(self.load_element(view, &indices));
            lanes.extend(self.emit.guarded(condition, others.next().unwrap_or_default(), load)?);
        }
        Ok(lanes)
    }

    fn write(
        &self,
        view: &View<'e>,
        all: Vec<Access<'e>>,
        lanes: &[Term<'e>],
    ) -> Result<Terms<'e>> {
        for (access, element) in all.into_iter().zip(lanes.chunks(view.lanes as usize)) {
            self.emit.when(access.condition, || {
                self.store_element(element, view, &access.indices);
                Ok(())
            })?;
        }
        Ok(Vec::new())
    }
}

/// The leading axes of a vector's shape: those that do not lie inside one element of the memref.
fn outer<'a>(view: &View<'_>, shape: &'a [i64]) -> &'a [i64] {
    let is_element = |&axis: &usize| shape[axis..].iter().product::<i64>() == view.lanes;
    &shape[..(0..=shape.len()).rfind(is_element).unwrap_or(0)]
}

/// The elements of a block that lies along the last axes of the memref, from `start`.
fn block<'e>(
    view: &View<'e>,
    start: &[Term<'e>],
    shape: &[i64],
    mask: &[Term<'e>],
) -> Vec<Access<'e>> {
    let always = view.base.emitter.boolean(true);
    let access = |(lane, at): (usize, Vec<i64>)| {
        let mut indices = start.to_vec();
        indices.iter_mut().rev().zip(at.into_iter().rev()).for_each(|(it, at)| *it = *it + at);
        Access { indices, condition: mask.get(lane).copied().unwrap_or(always) }
    };
    positions(outer(view, shape)).enumerate().map(access).collect()
}

type Masked<'e> = (View<'e>, Vec<Access<'e>>, Terms<'e>);

/// An op whose operands are a memref, its indices, a mask and a vector.
fn masked<'e>(f: &Flattener<'e>, op: Op) -> Result<Masked<'e>> {
    let (view, last) = (f.view(op, 0)?, f.ir.operands(op).len() - 1);
    let start = &f.operands_from(op, 1)[..view.sizes.len()];
    let accesses =
        block(&view, start, &f.shape(f.operand_type(op, last)), &f.operand(op, last - 1));
    Ok((view, accesses, f.operand(op, last)))
}

/// The same with a vector of offsets before the mask, which add to the last index.
fn indexed<'e>(f: &Flattener<'e>, op: Op) -> Result<Masked<'e>> {
    let (view, last) = (f.view(op, 0)?, f.ir.operands(op).len() - 1);
    let start = &f.operands_from(op, 1)[..view.sizes.len()];
    let access = |(offset, condition): (Term<'e>, Term<'e>)| {
        let offset = offset.cast(spirelet_sources::arith::IndexCast, spirelet_ir::Type::INDEX);
        let mut indices = start.to_vec();
        indices.last_mut().into_iter().for_each(|it| *it = *it + offset);
        Access { indices, condition }
    };
    let accesses = f.operand(op, last - 2).into_iter().zip(f.operand(op, last - 1)).map(access);
    Ok((view, accesses.collect(), f.operand(op, last)))
}

fn transfer<'e>(
    f: &Flattener<'e>,
    op: Op,
    view: &View<'e>,
    shape: &[i64],
) -> Result<Vec<Access<'e>>> {
    let start = f.named(op, "indices");
    let (map, in_bounds) = (f.map(op, "permutation_map")?, f.numbers(op, "in_bounds"));
    let shape = &shape[..map.results.len().min(shape.len())];
    // Each axis of the vector that is not a broadcast, with its axis of the memref. A mask has the
    // same axes, in the memref's order.
    let moving = |(from, result): (usize, &AffineExpr)| match *result {
        AffineExpr::Dim(to) => Some((from, to as usize)),
        _ => None,
    };
    let mut axes: Vec<(usize, usize)> = map.results.iter().enumerate().filter_map(moving).collect();
    axes.sort_by_key(|&(_, to)| to);
    let (mask, mask_shape) =
        (f.named(op, "mask"), Vec::from_iter(axes.iter().map(|it| shape[it.0])));
    let access = |at: Vec<i64>| {
        let masked = mask.get(lane(&mask_shape, axes.iter().map(|&(from, _)| at[from])));
        let mut condition = masked.copied().unwrap_or_else(|| f.emit.boolean(true));
        let mut indices = start.to_vec();
        for &(from, to) in &axes {
            indices[to] = indices[to] + at[from];
            if in_bounds.get(from) != Some(&1) {
                condition = condition & indices[to].below(view.sizes[to]);
            }
        }
        Access { indices, condition }
    };
    Ok(positions(shape).map(access).collect())
}
