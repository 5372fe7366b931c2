//! The `vector` and `tensor` ops that rearrange, combine or count lanes.

use spirelet_ir::{AffineExpr, AttrData, Op, Result, Signedness, Type};
use spirelet_sources::{Reduction, arith, math, tensor, vector};

use super::lanes::{lane, positions};
use super::view::pick;
use super::{Flattener, Rule, scalars_of};
use crate::compile::emit::Terms;
use crate::compile::term::Term;

pub(super) static RULES: &[Rule] = &[
    (vector::ShapeCast, unchanged),
    (vector::FromElements, unchanged),
    (vector::ToElements, unchanged),
    (tensor::FromElements, unchanged),
    (tensor::Cast, unchanged),
    (vector::Broadcast, broadcast),
    (vector::Extract, |f, op| extract(f, op, &f.position(op, 1))),
    (tensor::Extract, |f, op| extract(f, op, &f.operands_from(op, 1))),
    (vector::Insert, |f, op| insert(f, op, &f.position(op, 2))),
    (tensor::Insert, |f, op| insert(f, op, &f.operands_from(op, 2))),
    (tensor::Empty, |f, op| f.zeros(f.result_type(op))),
    (tensor::Splat, |f, op| {
        let count = scalars_of(f.ir, f.result_type(op))?.1;
        Ok(f.operand(op, 0).into_iter().cycle().take(count).collect())
    }),
    (tensor::Dim, |f, op| {
        let sizes = f.shape(f.operand_type(op, 0)).into_iter().map(|size| f.emit.index(size));
        Ok(vec![pick(&Vec::from_iter(sizes), f.operand(op, 1)[0])?])
    }),
    (vector::Shuffle, shuffle),
    (vector::Transpose, transpose),
    (vector::ExtractStridedSlice, extract_slice),
    (vector::InsertStridedSlice, insert_slice),
    (vector::Interleave, |f, op| {
        Ok(f.operand(op, 0).into_iter().zip(f.operand(op, 1)).flat_map(<[_; 2]>::from).collect())
    }),
    (vector::Deinterleave, |f, op| {
        let lanes = f.operand(op, 0);
        Ok([0, 1].into_iter().flat_map(|at| lanes.iter().skip(at).step_by(2)).copied().collect())
    }),
    (vector::BitCast, bitcast),
    (vector::Step, |f, op| {
        Ok((0..f.shape(f.result_type(op))[0]).map(|lane| f.emit.index(lane)).collect())
    }),
    (vector::CreateMask, |f, op| Ok(mask(f, op, &f.operands_from(op, 0)))),
    (vector::ConstantMask, |f, op| Ok(mask(f, op, &f.mixed(op, "mask_dim_sizes", Vec::new())))),
    (vector::Reduction, |f, op| {
        let lanes = f.operand(op, 1).into_iter().chain(f.operand(op, 0));
        Ok(Vec::from_iter(lanes.reduce(|a, b| a.join(f.combiner(op), b))))
    }),
    (vector::MultiReduction, reduce_axes),
    (vector::OuterProduct, outer_product),
    (vector::Contract, contract),
];

impl<'e> Flattener<'e> {
    /// The dimensions of a vector or tensor. A scalar has none.
    pub(super) fn shape(&self, ty: Type) -> Vec<i64> {
        self.ir.static_shape(ty).unwrap_or_default().into_vec()
    }

    fn shaped(&self, op: Op, operand: usize) -> (Terms<'e>, Vec<i64>) {
        (self.operand(op, operand), self.shape(self.operand_type(op, operand)))
    }

    fn position(&self, op: Op, first_dynamic: usize) -> Terms<'e> {
        self.mixed(op, "static_position", self.operands_from(op, first_dynamic))
    }

    fn combiner(&self, op: Op) -> Reduction {
        Reduction::of(self.ir, op).unwrap_or(Reduction::Add)
    }

    /// Which of the equal pieces of a vector a leading position names.
    fn piece(&self, shape: &[i64], position: &[Term<'e>]) -> Term<'e> {
        position.iter().zip(shape).fold(self.emit.index(0), |sum, (&at, &size)| sum * size + at)
    }

    /// The result's lanes, each taken from the first operand at the position that `source` gives.
    fn rearranged(&self, op: Op, source: impl Fn(Vec<i64>) -> Vec<i64>) -> Result<Terms<'e>> {
        let ((lanes, shape), result) = (self.shaped(op, 0), self.shape(self.result_type(op)));
        let taken = positions(&result).map(|at| lanes.get(lane(&shape, source(at))).copied());
        taken.collect::<Option<_>>().ok_or_else(|| self.unsupported(op))
    }
}

fn unchanged<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    Ok(f.operands_from(op, 0))
}

fn broadcast<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let shape = f.shape(f.operand_type(op, 0));
    f.rearranged(op, |at| {
        at[at.len() - shape.len()..].iter().zip(&shape).map(|(at, size)| at % size).collect()
    })
}

fn transpose<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let permutation = f.numbers(op, "permutation");
    f.rearranged(op, |at| {
        let mut source = at.clone();
        permutation.iter().zip(at).for_each(|(&axis, at)| source[axis as usize] = at);
        source
    })
}

fn extract_slice<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let offsets = f.numbers(op, "offsets");
    f.rearranged(op, |mut at| {
        at.iter_mut().zip(&offsets).for_each(|(at, offset)| *at += offset);
        at
    })
}

fn insert_slice<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let ((slice, slice_shape), (mut lanes, shape)) = (f.shaped(op, 0), f.shaped(op, 1));
    let offsets = f.numbers(op, "offsets");
    for (value, at) in slice.into_iter().zip(positions(&slice_shape)) {
        let at = std::iter::repeat_n(0, shape.len() - at.len()).chain(at);
        lanes[lane(&shape, at.zip(&offsets).map(|(at, offset)| at + offset))] = value;
    }
    Ok(lanes)
}

fn extract<'e>(f: &Flattener<'e>, op: Op, position: &[Term<'e>]) -> Result<Terms<'e>> {
    let (lanes, shape) = f.shaped(op, 0);
    let (piece, length) = (f.piece(&shape, position), scalars_of(f.ir, f.result_type(op))?.1);
    if let Some(known) = piece.known().and_then(|at| lanes.chunks(length).nth(at as usize)) {
        return Ok(known.to_vec());
    }
    f.emit.spend(lanes.len())?;
    let choices = |lane| Vec::from_iter(lanes.iter().skip(lane).step_by(length).copied());
    (0..length).map(|lane| pick(&choices(lane), piece)).collect()
}

fn insert<'e>(f: &Flattener<'e>, op: Op, position: &[Term<'e>]) -> Result<Terms<'e>> {
    let (new, (mut lanes, shape)) = (f.operand(op, 0), f.shaped(op, 1));
    let piece = f.piece(&shape, position);
    for (old, at) in lanes.chunks_mut(new.len()).zip(0..) {
        let is_here = piece.equals(at);
        old.iter_mut().zip(&new).for_each(|(old, &new)| *old = old.unless(is_here, new));
    }
    Ok(lanes)
}

fn shuffle<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (lanes, mask) = (f.operands_from(op, 0), f.numbers(op, "mask"));
    let row = f.shape(f.operand_type(op, 0)).into_iter().skip(1).product::<i64>() as usize;
    // An index of -1 asks for poison, which any row can stand for.
    Ok(mask.into_iter().flat_map(|at| &lanes[at.max(0) as usize * row..][..row]).copied().collect())
}

/// Lanes are joined and split with the first in the lowest bits.
fn bitcast<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (lanes, (ty, count)) = (f.operand(op, 0), scalars_of(f.ir, f.result_type(op))?);
    let (from, to) = (lanes[0].width(), i64::from(f.ir.bit_width(ty).unwrap_or(0)));
    if from.max(to) % from.min(to) != 0 || [ty, lanes[0].ty].contains(&Type::INDEX) {
        return Err(f.ir.error(op, "needs one element's width to be a multiple of the other's"));
    }
    let integer = |width: i64| f.emit.ir().int_type(width as u32, Signedness::Signless);
    let bits = |lane: i64| lanes[lane as usize].bitcast(integer(from));
    let result = |lane: i64| match to / from {
        0 | 1 => (bits(lane * to / from) >> (lane * to % from)).resized(integer(to)),
        each => (1..each).fold(bits(lane * each).resized(integer(to)), |joined, at| {
            joined | bits(lane * each + at).resized(integer(to)) << (at * from)
        }),
    };
    Ok((0..count as i64).map(|lane| result(lane).bitcast(ty)).collect())
}

fn mask<'e>(f: &Flattener<'e>, op: Op, bounds: &[Term<'e>]) -> Terms<'e> {
    let is_inside = |at: Vec<i64>| {
        let axes = bounds.iter().zip(at.into_iter().chain([0]));
        axes.fold(f.emit.boolean(true), |all, (bound, at)| all & bound.greater(at))
    };
    positions(&f.shape(f.result_type(op))).map(is_inside).collect()
}

fn reduce_axes<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let ((lanes, shape), (mut sums, kept)) = (f.shaped(op, 0), f.shaped(op, 1));
    let reduced = f.numbers(op, "reduction_dims");
    for (value, at) in lanes.into_iter().zip(positions(&shape)) {
        let at = at.into_iter().zip(0..).filter(|(_, axis)| !reduced.contains(axis));
        let sum = &mut sums[lane(&kept, at.map(|(at, _)| at))];
        *sum = sum.join(f.combiner(op), value);
    }
    Ok(sums)
}

fn outer_product<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (right, mut sums, combiner) =
        (f.operand(op, 1), f.operand(op, 2).into_iter(), f.combiner(op));
    let pairs = f.operand(op, 0).into_iter().flat_map(|a| right.iter().map(move |&b| (a, b)));
    let lane = |(a, b): (Term<'e>, Term<'e>)| match sums.next() {
        Some(sum) if combiner.op(a.is_float()) == arith::AddF => {
            f.emit.op(math::Fma, &[a, b, sum], a.ty)
        }
        Some(sum) => sum.join(combiner, a * b),
        None => a * b,
    };
    Ok(pairs.map(lane).collect())
}

fn contract<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let maps = f.ir.attr(op, "indexing_maps").and_then(|maps| f.ir.as_array(maps));
    let axes_of = |&map| match f.ir.attr_data(map) {
        AttrData::AffineMap(map) => {
            let axis =
                |it: &_| if let AffineExpr::Dim(at) = *it { Some(at as usize) } else { None };
            map.results.iter().map(axis).collect::<Option<Vec<usize>>>()
        }
        _ => None,
    };
    let axes = maps.and_then(|maps| maps.iter().map(axes_of).collect::<Option<Vec<_>>>());
    let axes = axes.filter(|axes| axes.len() == 3).ok_or_else(|| f.unsupported(op))?;
    let [(left, a), (right, b), (mut sums, c)] = [0, 1, 2].map(|operand| f.shaped(op, operand));
    let mut space = vec![1; axes.iter().flatten().max().map_or(0, |last| last + 1)];
    for (&axis, &size) in axes[0].iter().zip(&a).chain(axes[1].iter().zip(&b)) {
        space[axis] = size;
    }
    let ty = sums[0].ty;
    let widened =
        |it: Term<'e>| it.cast(if it.is_float() { arith::ExtF } else { arith::ExtSI }, ty);
    for at in positions(&space) {
        f.emit.spend(1)?;
        let lane = |shape: &[i64], map: usize| lane(shape, axes[map].iter().map(|&axis| at[axis]));
        let product = widened(left[lane(&a, 0)]) * widened(right[lane(&b, 1)]);
        let sum = &mut sums[lane(&c, 2)];
        *sum = sum.join(f.combiner(op), product);
    }
    Ok(sums)
}
