//! Scans, and the reductions, outer products and contractions that are all one computation.
//!
//! The op has a space of points, and each of its inputs and its result has some of that space's
//! axes. At every point the inputs are multiplied, and the product joins the result's lane there.
//! Where the inputs' rows lie along a reduced axis and the order is free, whole parts are reduced
//! across their lanes, as dot products. Otherwise each part of the result is computed at once, in
//! the order of the source.

use spirelet_dialect::op;
use spirelet_grammar::{Capability, PackedVectorFormat};
use spirelet_ir::{AffineExpr, AttrData, Dict, Op, OpKind, Result, Signedness, Type};
use spirelet_sources::arith::{self, FastMath};
use spirelet_sources::gpu::MmaMatrix;
use spirelet_sources::{Reduction, math, vector};

use super::parts::{Split, position, positions};
use super::{Flattener, Flattening};
use crate::abilities::Abilities;
use crate::emit::{Term, Terms, pack};

pub(super) static OPS: &[Flattening] = &[
    (vector::Reduction, |f, op| combine(f, op, &[Vec::from_iter(0..rank(f, op, 0)), Vec::new()])),
    (vector::MultiReduction, |f, op| {
        let (all, reduced) = (0..rank(f, op, 0), f.numbers(op, "reduction_dims"));
        let kept = all.clone().filter(|&axis| !reduced.contains(&(axis as i64))).collect();
        combine(f, op, &[all.collect(), kept])
    }),
    (vector::OuterProduct, |f, op| {
        let all = Vec::from_iter(0..=rank(f, op, 1));
        combine(f, op, &[vec![0], all[1..].to_vec(), all])
    }),
    (vector::Scan, scan),
    (vector::Contract, |f, op| combine(f, op, &indexing(f, op).ok_or_else(|| f.unsupported(op))?)),
];

fn rank(f: &Flattener<'_>, op: Op, operand: usize) -> usize {
    vector::shape(f.ir, f.operand_type(op, operand)).len()
}

fn indexing(f: &Flattener<'_>, op: Op) -> Option<Vec<Vec<usize>>> {
    let axis = |it: &_| if let AffineExpr::Dim(at) = *it { Some(at as usize) } else { None };
    let axes = |&map| match f.ir.attr_data(map) {
        AttrData::AffineMap(map) => map.results.iter().map(axis).collect(),
        _ => None,
    };
    f.ir.as_array(f.ir.attr(op, "indexing_maps")?)?.iter().map(axes).collect()
}

/// How products join a sum.
struct Joining<'a, 'e> {
    f: &'a Flattener<'e>,
    kind: OpKind,
    flags: Dict,
}

impl<'e> Joining<'_, 'e> {
    fn apply(&self, kind: OpKind, a: Term<'e>, b: Term<'e>) -> Term<'e> {
        let flags = if a.is_float() { self.flags } else { Dict::EMPTY };
        self.f.emit.op_with(kind, &[a, b], &[a.ty], flags)[0]
    }

    fn product(&self, factors: &[Term<'e>]) -> Term<'e> {
        let kind = Reduction::Mul.op(factors[0].is_float());
        factors[1..].iter().fold(factors[0], |a, &b| self.apply(kind, a, b))
    }

    /// As in MLIR, a sum of products may be fused.
    fn step(&self, sum: Option<Term<'e>>, factors: &[Term<'e>]) -> Term<'e> {
        match (sum, factors) {
            (None, _) => self.product(factors),
            (Some(sum), &[a, b]) if self.kind == arith::AddF => self.f.multiply_add(a, b, sum),
            (Some(sum), _) => self.apply(self.kind, sum, self.product(factors)),
        }
    }

    /// The lanes of several parts as one scalar, in any order.
    fn across(&self, parts: &[Term<'e>]) -> Term<'e> {
        let join = |a, b| self.apply(self.kind, a, b);
        let dot =
            |part| self.f.dot(part).filter(|_| matches!(self.kind, arith::AddF | arith::AddI));
        let scalars = parts.chunk_by(|a, b| a.ty == b.ty).flat_map(|alike| {
            let is_product = alike[0].made_by(arith::MulF).or(alike[0].made_by(arith::MulI));
            let dots = is_product.and_then(|_| alike.iter().map(|&it| dot(it)).collect());
            dots.unwrap_or_else(|| {
                let joined = alike[1..].iter().copied().fold(alike[0], join);
                dot(joined)
                    .map_or_else(|| joined.lanes().map(|it| it.scalar()).collect(), |it| vec![it])
            })
        });
        scalars.reduce(join).unwrap_or(parts[0])
    }
}

/// `axes` has the axes of each input, and then those of the result. The operand after the inputs,
/// if there is one, is what the result starts from.
pub(super) fn combine<'e>(f: &Flattener<'e>, op: Op, axes: &[Vec<usize>]) -> Result<Terms<'e>> {
    let Some((kept, input_axes)) = axes.split_last() else { return Err(f.unsupported(op)) };
    let cut = f.result_cut(op)?;
    let mut space = vec![1; axes.iter().flatten().max().map_or(0, |last| last + 1)];
    let mut inputs: Vec<Split<'e>> = Vec::new();
    for (operand, axes) in input_axes.iter().enumerate() {
        let Split { cut: own, parts } = f.split(op, operand)?;
        axes.iter().zip(&own.shape).for_each(|(&axis, &size)| space[axis] = size);
        // As in SPIR-V, the integers of a matrix are unsigned unless its type says otherwise.
        let element = MmaMatrix::of(f.ir, f.operand_type(op, operand)).map(|it| it.element);
        let sign =
            element.and_then(|it| f.ir.as_int_type(it)).map_or(Signedness::Signed, |it| it.1);
        let widen = if sign == Signedness::Signed { Term::extended } else { Term::resized };
        inputs.push(Split {
            cut: own,
            parts: parts.iter().map(|&it| widen(it, cut.scalar)).collect(),
        });
    }
    let is_float = inputs[0].parts[0].is_float();
    let kind = Reduction::of(f.ir, op).unwrap_or(Reduction::Add).op(is_float);
    let joining =
        Joining { f, kind, flags: f.emit.attribute("fastmath", f.ir.attr(op, "fastmath")) };

    let mask = f.mask_around(op);
    // A contraction and a reduction of several axes state no order, and have no flags to free it.
    let is_ordered = mask.is_some()
        || matches!(kind, arith::AddF | arith::MulF)
            && !matches!(f.ir.kind(op), vector::Contract | vector::MultiReduction)
            && !FastMath::of(f.ir, op).has(FastMath::REASSOC);
    let is_shared = |row: &usize| input_axes.iter().all(|axes| axes.last() == Some(row));
    let row = input_axes[0].last().copied().filter(is_shared);
    let row =
        row.filter(|row| !kept.contains(row) && space[*row] > 1 && f.width > 1 && !is_ordered);
    let mut reduced = Vec::from_iter((0..space.len()).filter(|axis| !kept.contains(axis)));
    reduced.sort_by_key(|&axis| Some(axis) == row);
    let steps = Vec::from_iter(reduced.iter().map(|&axis| space[axis]));
    f.emit
        .spend(space.iter().fold(1, |all: usize, &it| all.saturating_mul(it as usize)) / f.width)?;

    let point = |lane: usize, step: &[i64]| {
        let mut point = vec![0; space.len()];
        let coordinates = position(&cut.shape, lane).into_iter().chain(step.iter().copied());
        kept.iter().chain(&reduced).zip(coordinates).for_each(|(&axis, at)| point[axis] = at);
        point
    };
    let factors = |points: &[Vec<i64>]| {
        let factor = |(input, axes): (&Split<'e>, &Vec<usize>)| {
            pack(points.iter().map(|point| input.at(axes.iter().map(|&axis| point[axis]))))
        };
        Vec::from_iter(inputs.iter().zip(input_axes).map(factor))
    };
    let initial = f.operand(op, inputs.len());
    let part = |(number, run): (usize, std::ops::Range<usize>)| {
        let sum = initial.get(number).copied();
        let Some(row) = row else {
            let points =
                |step: Vec<i64>| Vec::from_iter(run.clone().map(|lane| point(lane, &step)));
            let step = |sum: Option<Term<'e>>, step| {
                let points = points(step);
                let next = joining.step(sum, &factors(&points));
                let Some(mask) = &mask else { return Some(next) };
                let is_on = pack(points.iter().map(|point| mask.at(point.iter().copied())));
                Some(is_on.select(next, sum.unwrap_or_else(|| next.identity(kind))))
            };
            return positions(&steps).fold(sum, step);
        };
        let total = |lane| {
            let points = Vec::from_iter(positions(&steps).map(|step| point(lane, &step)));
            let runs = points.chunks(space[row] as usize).flat_map(|row| row.chunks(f.width));
            joining.across(&Vec::from_iter(runs.map(|run| joining.product(&factors(run))))).lane(0)
        };
        Some(joining.step(sum, &[pack(run.map(total))]))
    };
    Ok(cut.runs().enumerate().filter_map(part).collect())
}

impl<'e> Flattener<'e> {
    /// `a * b + c`, with one rounding or two as the device likes.
    pub(super) fn multiply_add(&self, a: Term<'e>, b: Term<'e>, c: Term<'e>) -> Term<'e> {
        let contract = FastMath::CONTRACT.attr(&mut self.emit.ir());
        let flags = self.emit.attribute("fastmath", Some(contract));
        self.emit.op_with(math::Fma, &[a, b, c], &[c.ty], flags)[0]
    }

    /// The sum of a part's lanes, if the device has one instruction for it.
    fn dot(&self, part: Term<'e>) -> Option<Term<'e>> {
        let abilities = self.kernel?.abilities;
        if !part.is_vector() || !abilities.computes(part.element()) {
            return None;
        } else if !part.is_float() {
            return integer_dot(part, abilities);
        }
        let kind = vector::kind_attr(&mut self.emit.ir(), Reduction::Add);
        let attrs = self.emit.attribute("kind", Some(kind));
        Some(self.emit.op_with(vector::Reduction, &[part], &[part.element()], attrs)[0])
    }
}

/// The sum of the products of two vectors of narrow integers that were extended.
fn integer_dot<'e>(products: Term<'e>, abilities: &Abilities) -> Option<Term<'e>> {
    let narrow = |wide: Term<'e>| {
        let signed = wide.made_by(arith::ExtSI).map(|it| (it[0], true));
        signed.or(wide.made_by(arith::ExtUI).map(|it| (it[0], false)))
    };
    let factors =
        products.made_by(arith::MulI).filter(|_| abilities.has(Capability::DotProduct))?;
    let (kind, a, b) = match (narrow(factors[0])?, narrow(factors[1])?) {
        ((a, _), (b, _)) if a.ty != b.ty => return None,
        ((a, true), (b, true)) => (op::SDot, a, b),
        ((a, false), (b, false)) => (op::UDot, a, b),
        ((a, true), (b, false)) | ((b, false), (a, true)) => (op::SUDot, a, b),
    };
    let (emit, are_bytes) = (a.emitter, a.count() == 4 && a.element() == Type::I8);
    let takes_vectors = abilities.has(Capability::DotProductInputAll)
        || are_bytes && abilities.has(Capability::DotProductInput4x8Bit);
    if takes_vectors && a.width() > 1 && abilities.computes(a.element()) {
        return Some(emit.op(kind, &[a, b], products.element()));
    }
    (are_bytes && abilities.has(Capability::DotProductInput4x8BitPacked)).then(|| {
        let format = PackedVectorFormat::PackedVectorFormat4x8Bit;
        let format = emit.ir().spirv_enum_attr(PackedVectorFormat::KIND, format.0);
        let words = [a, b].map(|bytes| bytes.rebit(Type::I32));
        emit.op_with(kind, &words, &[products.element()], emit.attribute("format", Some(format)))[0]
    })
}

/// The running results along one axis, and the last of them.
fn scan<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (source, initial) = (f.split(op, 0)?, f.split(op, 1)?);
    let number = |name| f.ir.attr(op, name).and_then(|it| f.ir.as_int(it)).unwrap_or(0) as usize;
    let (axis, is_inclusive) = (number("reduction_dim"), number("inclusive") != 0);
    let kind = Reduction::of(f.ir, op).unwrap_or(Reduction::Add).op(source.parts[0].is_float());
    let length = source.cut.shape[axis] as usize;
    let stride = source.cut.shape[axis + 1..].iter().product::<i64>() as usize;
    let mut sums: Terms<'e> = Vec::new();
    for lane in 0..source.cut.lanes {
        let joined = |next: usize| sums[lane - stride].binary(kind, source.lane(next).scalar());
        sums.push(match (lane / stride % length, is_inclusive) {
            (0, true) => source.lane(lane).scalar(),
            (0, false) => initial.lane(lane / stride / length * stride + lane % stride).scalar(),
            (_, true) => joined(lane),
            (_, false) => joined(lane - stride),
        });
    }
    let last =
        |lane: usize| sums[(lane / stride * length + length - 1) * stride + lane % stride].lane(0);
    Ok([source.cut.packed(|lane| sums[lane].lane(0)), initial.cut.packed(last)].concat())
}
