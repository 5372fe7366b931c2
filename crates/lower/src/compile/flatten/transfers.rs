//! Loads and stores, of elements and of vectors.
//!
//! Every op is first described as one [`ScalarAccess`] for each scalar. A part of the vector is then moved
//! at once if its scalars are neighbours from an aligned address, and otherwise lane by lane.

use hashbrown::HashMap;
use spirelet_ir::{AffineExpr, Op, Result, Type};
use spirelet_sources::{memref, vector};

use super::parts::{lane_number, positions};
use super::view::MemrefView;
use super::{Flattener, Flattening};
use crate::compile::abi::stored_width;
use crate::emit::{LaneRef, Term, Terms, pack};

pub(super) static OPS: &[Flattening] = &[
    (memref::Load, |f, op| f.load(op, &f.operands_from(op, 1))),
    (vector::Load, |f, op| f.load(op, &f.operands_from(op, 1))),
    (memref::Store, |f, op| f.store(op, &f.operands_from(op, 2))),
    (vector::Store, |f, op| f.store(op, &f.operands_from(op, 2))),
    (vector::MaskedLoad, |f, op| {
        masked(f, op)?.read(f, f.result_type(op), &f.named(op, "pass_thru"))
    }),
    (vector::MaskedStore, |f, op| masked(f, op)?.write(&f.named(op, "valueToStore"))),
    (vector::ExpandLoad, |f, op| {
        compressed(f, op)?.read(f, f.result_type(op), &f.named(op, "pass_thru"))
    }),
    (vector::CompressStore, |f, op| compressed(f, op)?.write(&f.named(op, "valueToStore"))),
    (vector::Gather, |f, op| indexed(f, op)?.read(f, f.result_type(op), &f.named(op, "pass_thru"))),
    (vector::Scatter, |f, op| indexed(f, op)?.write(&f.named(op, "valueToStore"))),
    (vector::TransferRead, |f, op| {
        let ty = f.result_type(op);
        transfer(f, op, &f.view(op, 0)?, ty)?.read(f, ty, &f.named(op, "padding"))
    }),
    (vector::TransferWrite, |f, op| {
        transfer(f, op, &f.view(op, 1)?, f.operand_type(op, 0))?.write(&f.operand(op, 0))
    }),
];

/// One scalar of memory, at `origin + offset`, and whether it is touched.
#[derive(Clone, Copy)]
pub(super) struct ScalarAccess<'e> {
    pub origin: Term<'e>,
    pub offset: i64,
    pub condition: Term<'e>,
}

/// What an op touches of one base.
pub(super) struct AccessList<'e> {
    pub base: Term<'e>,
    pub touches: Vec<ScalarAccess<'e>>,
    /// A number of scalars that the op promises the first address to be a multiple of.
    pub alignment: i64,
}

impl<'e> AccessList<'e> {
    /// The elements at some distances from `start`, along each axis of the memref.
    pub fn new(
        view: &MemrefView<'e>,
        start: &[Term<'e>],
        elements: impl IntoIterator<Item = (Vec<i64>, Term<'e>)>,
    ) -> Self {
        let (first, mut origins, mut touches) = (view.address(start), HashMap::new(), Vec::new());
        for (mut distances, condition) in elements {
            let mut fixed = 0_i64;
            for (distance, stride) in distances.iter_mut().zip(&view.strides) {
                let known = stride.known().map(|it| it.wrapping_mul(std::mem::take(distance)));
                fixed = fixed.wrapping_add(known.unwrap_or(0));
            }
            let origin = *origins.entry(distances).or_insert_with_key(|distances| {
                let steps = view.strides.iter().zip(distances);
                steps.fold(first, |sum, (&stride, distance)| sum + stride * (distance * view.lanes))
            });
            let offsets = (0..view.lanes).map(|lane| fixed.wrapping_mul(view.lanes) + lane);
            touches.extend(offsets.map(|offset| ScalarAccess { origin, offset, condition }));
        }
        Self { base: view.base, touches, alignment: 1 }
    }

    pub fn element(view: &MemrefView<'e>, indices: &[Term<'e>]) -> Self {
        Self::new(view, indices, [(Vec::new(), view.base.emitter.boolean(true))])
    }

    /// How many of these scalars one access moves: all, or one.
    fn at_once(&self, run: &[ScalarAccess<'e>]) -> usize {
        let (first, start, count) = (self.touches[0], run[0], run.len() as i64);
        let follows = |(it, lane): (&ScalarAccess<'e>, i64)| {
            (it.origin, it.offset, it.condition)
                == (start.origin, start.offset + lane, start.condition)
        };
        let is_promised = start.origin == first.origin
            && (self.alignment | (start.offset - first.offset)) % count == 0;
        let is_aligned =
            || is_promised || (start.origin + start.offset).bounds().zeros >= count.ilog2();
        let is_whole = count.count_ones() == 1 && run.iter().zip(0..).all(follows) && is_aligned();
        if is_whole { run.len() } else { 1 }
    }

    /// A scalar that is not touched is taken from `others`, which repeat.
    pub fn read(&self, f: &Flattener<'e>, ty: Type, others: &[Term<'e>]) -> Result<Terms<'e>> {
        let others = Vec::from_iter(others.iter().flat_map(|it| it.lanes()));
        let part = |run: std::ops::Range<usize>| {
            let (count, mut lanes) = (self.at_once(&self.touches[run.clone()]), Vec::new());
            for lane in run.step_by(count) {
                let ScalarAccess { origin, offset, condition } = self.touches[lane];
                let piece = f.emit.branch(condition, |is_touched| {
                    Ok(vec![match is_touched {
                        true => self.base.load(origin + offset, count),
                        false => pack((lane..lane + count).map(|it| others[it % others.len()])),
                    }])
                })?;
                lanes.extend(piece[0].lanes());
            }
            Ok(pack(lanes))
        };
        f.cut(ty)?.runs().map(part).collect()
    }

    pub fn write(&self, parts: &[Term<'e>]) -> Result<Terms<'e>> {
        let mut touches = &self.touches[..];
        for part in parts {
            let run;
            (run, touches) = touches.split_at(part.count());
            let (count, lanes) = (self.at_once(run), Vec::from_iter(part.lanes()));
            for (&ScalarAccess { origin, offset, condition }, lanes) in
                run.iter().step_by(count).zip(lanes.chunks(count))
            {
                let store = || self.base.store(origin + offset, pack(lanes.iter().copied()));
                part.emitter.when(condition, store)?;
            }
        }
        Ok(Vec::new())
    }
}

impl<'e> Flattener<'e> {
    /// An op whose first operand is a memref.
    pub(super) fn load(&self, op: Op, start: &[Term<'e>]) -> Result<Terms<'e>> {
        let ty = self.result_type(op);
        block(self, op, &self.view(op, 0)?, start, ty)?.read(self, ty, &[])
    }

    /// An op whose first operands are a value and a memref.
    pub(super) fn store(&self, op: Op, start: &[Term<'e>]) -> Result<Terms<'e>> {
        block(self, op, &self.view(op, 1)?, start, self.operand_type(op, 0))?
            .write(&self.operand(op, 0))
    }

    /// Whether each lane is touched, by the op's own mask and the one around it. Empty if it has neither.
    fn conditions(&self, op: Op) -> Terms<'e> {
        let own = scalars(self.named(op, "mask"));
        let Some(outer) = self.mask_around(op).map(|mask| scalars(mask.parts)) else { return own };
        let own = own.into_iter().chain(std::iter::repeat(self.emit.boolean(true)));
        outer.into_iter().zip(own).map(|(outer, own)| outer & own).collect()
    }
}

fn scalars(parts: Terms<'_>) -> Terms<'_> {
    parts.into_iter().flat_map(Term::lanes).map(LaneRef::scalar).collect()
}

/// The elements of a block of type `ty` that lies along the last axes of the memref, from `start`.
fn block<'e>(
    f: &Flattener<'e>,
    op: Op,
    view: &MemrefView<'e>,
    start: &[Term<'e>],
    ty: Type,
) -> Result<AccessList<'e>> {
    // The last axes of a vector may lie inside one element of the memref.
    let shape = f.cut(ty)?.shape;
    let is_element = |&axis: &usize| shape[axis..].iter().product::<i64>() == view.lanes;
    let outer = &shape[..(0..=shape.len()).rfind(is_element).unwrap_or(0)];
    let element = |at: Vec<i64>| {
        let leading = std::iter::repeat_n(0, start.len().saturating_sub(at.len()));
        let own = at[at.len().saturating_sub(start.len())..].iter().copied();
        (leading.chain(own).collect(), f.emit.boolean(true))
    };
    let bytes = f.ir.attr(op, "alignment").and_then(|it| f.ir.as_int(it)).unwrap_or(0);
    let alignment = (bytes.saturating_mul(8) / stored_width(view.base.width())).max(1);
    Ok(AccessList { alignment, ..AccessList::new(view, start, positions(outer).map(element)) })
}

/// An op whose operands are a memref, its indices, a mask and a vector.
fn masked<'e>(f: &Flattener<'e>, op: Op) -> Result<AccessList<'e>> {
    let ty = f.operand_type(op, f.ir.operands(op).len() - 1);
    let mut transfer = block(f, op, &f.view(op, 0)?, &f.named(op, "indices"), ty)?;
    transfer.touches.iter_mut().zip(f.conditions(op)).for_each(|(it, on)| it.condition = on);
    Ok(transfer)
}

/// The same, where the lanes that are on take consecutive elements.
fn compressed<'e>(f: &Flattener<'e>, op: Op) -> Result<AccessList<'e>> {
    let mut transfer = masked(f, op)?;
    let stride = f.view(op, 0)?.strides.pop().unwrap_or_else(|| f.emit.index(1));
    let mut origin = transfer.touches[0].origin;
    for touch in &mut transfer.touches {
        (touch.origin, touch.offset) = (origin, 0);
        origin = origin + touch.condition.select(stride, 0);
    }
    Ok(AccessList { alignment: 1, ..transfer })
}

/// The same with a vector of offsets before the mask, which add to the last index.
fn indexed<'e>(f: &Flattener<'e>, op: Op) -> Result<AccessList<'e>> {
    let view = f.view(op, 0)?;
    let (first, stride) = (view.address(&f.named(op, "offsets")), view.strides.last().copied());
    let touch = |(index, condition): (Term<'e>, Term<'e>)| {
        let distance = index.extended(Type::INDEX) * stride.unwrap_or_else(|| f.emit.index(1));
        ScalarAccess { origin: first + distance, offset: 0, condition }
    };
    let touches = scalars(f.named(op, "indices")).into_iter().zip(f.conditions(op)).map(touch);
    Ok(AccessList { base: view.base, touches: touches.collect(), alignment: 1 })
}

fn transfer<'e>(
    f: &Flattener<'e>,
    op: Op,
    view: &MemrefView<'e>,
    ty: Type,
) -> Result<AccessList<'e>> {
    let (start, shape) = (f.named(op, "indices"), f.cut(ty)?.shape);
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
    let (mask, mask_shape) = (f.conditions(op), Vec::from_iter(axes.iter().map(|it| shape[it.0])));
    let mut insides = HashMap::new();
    let element = |at: Vec<i64>| {
        let masked = mask.get(lane_number(&mask_shape, axes.iter().map(|&(from, _)| at[from])));
        let mut condition = masked.copied().unwrap_or_else(|| f.emit.boolean(true));
        let mut distances = vec![0; start.len()];
        for &(from, to) in &axes {
            distances[to] = at[from];
            if in_bounds.get(from) != Some(&1) {
                // Lanes that start at a multiple of their number are inside or outside together,
                // if the size is a multiple too.
                let zeros = start[to].bounds().zeros.min(view.sizes[to].bounds().zeros);
                let first = at[from] >> zeros << zeros;
                let is_inside = || condition & (start[to] + first).below(view.sizes[to]);
                condition = *insides.entry((condition.value, to, first)).or_insert_with(is_inside);
            }
        }
        (distances, condition)
    };
    Ok(AccessList::new(view, &start, positions(shape).map(element)))
}
