//! Affine maps as arithmetic, and the ops that carry them.

use spirelet_ir::{AffineExpr, AffineMap, AffineOp, AttrData, Op, OpKind, Result};
use spirelet_sources::{affine, arith};

use super::{Flattener, Flattening};
use crate::emit::{Term, Terms};

pub(super) static OPS: &[Flattening] = &[
    (affine::Apply, |f, op| f.apply(op, "map", &f.operands_from(op, 0))),
    (affine::Min, |f, op| Ok(vec![f.bound(op, "map", &f.operands_from(op, 0), arith::MinSI)?])),
    (affine::Max, |f, op| Ok(vec![f.bound(op, "map", &f.operands_from(op, 0), arith::MaxSI)?])),
    (affine::Load, |f, op| f.load(op, &f.apply(op, "map", &f.operands_from(op, 1))?)),
    (affine::VectorLoad, |f, op| f.load(op, &f.apply(op, "map", &f.operands_from(op, 1))?)),
    (affine::Store, |f, op| f.store(op, &f.apply(op, "map", &f.operands_from(op, 2))?)),
    (affine::VectorStore, |f, op| f.store(op, &f.apply(op, "map", &f.operands_from(op, 2))?)),
    (affine::DelinearizeIndex, delinearize),
    (affine::LinearizeIndex, linearize),
    (affine::For, counted),
    (affine::Parallel, parallel),
    (affine::If, conditional),
];

impl<'e> Flattener<'e> {
    pub(super) fn map(&self, op: Op, name: &str) -> Result<&'e AffineMap> {
        match self.ir.attr(op, name).map(|attr| self.ir.attr_data(attr)) {
            Some(AttrData::AffineMap(map)) => Ok(map),
            _ => Err(self.ir.error(op, format_args!("needs an affine map as its `{name}`"))),
        }
    }

    /// The results of the map called `name`, given its dimensions and then its symbols.
    fn apply(&self, op: Op, name: &str, inputs: &[Term<'e>]) -> Result<Terms<'e>> {
        Ok(self.results(self.map(op, name)?, inputs))
    }

    fn results(&self, map: &AffineMap, inputs: &[Term<'e>]) -> Terms<'e> {
        map.results.iter().map(|it| self.evaluate(it, inputs, map.dims)).collect()
    }

    /// The extents of an op's basis.
    fn basis(&self, op: Op) -> Terms<'e> {
        self.mixed(op, "static_basis", self.named(op, "dynamic_basis"))
    }

    /// The least or greatest result of a map.
    fn bound(&self, op: Op, name: &str, inputs: &[Term<'e>], kind: OpKind) -> Result<Term<'e>> {
        let results = self.apply(op, name, inputs)?.into_iter();
        results.reduce(|a, b| a.binary(kind, b)).ok_or_else(|| self.unsupported(op))
    }

    fn evaluate(&self, expr: &AffineExpr, inputs: &[Term<'e>], dims: u32) -> Term<'e> {
        let (op, a, b) = match expr {
            AffineExpr::Dim(at) => return inputs[*at as usize],
            AffineExpr::Symbol(at) => return inputs[(dims + at) as usize],
            AffineExpr::Constant(value) => return self.emit.index(*value),
            AffineExpr::Binary(op, a, b) => (op, a, b),
        };
        let (a, b) = (self.evaluate(a, inputs, dims), self.evaluate(b, inputs, dims));
        if let Some(folded) = a.known().zip(b.known()).and_then(|(a, b)| op.apply(a, b)) {
            return self.emit.index(folded);
        }
        match op {
            AffineOp::Add => a + b,
            AffineOp::Mul => a * b,
            AffineOp::Mod => floor_divide(a, b).1,
            AffineOp::FloorDiv => a.binary(arith::FloorDivSI, b),
            AffineOp::CeilDiv => a.binary(arith::CeilDivSI, b),
        }
    }
}

/// A quotient that is rounded down, and its remainder.
fn floor_divide<'e>(a: Term<'e>, b: Term<'e>) -> (Term<'e>, Term<'e>) {
    let quotient = a.binary(arith::FloorDivSI, b);
    let rest = match b.known() {
        Some(divisor @ 1..) if divisor.count_ones() == 1 => a & (divisor - 1),
        _ if a.bounds().most.is_some() => a % b,
        _ => a - quotient * b,
    };
    (quotient, rest)
}

fn delinearize<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let mut coordinates = f.operand(op, 0);
    for extent in f.basis(op).into_iter().rev().take(f.ir.results(op).len() - 1) {
        let (outer, inner) = floor_divide(coordinates.remove(coordinates.len() - 1), extent);
        coordinates.extend([inner, outer]);
    }
    coordinates.reverse();
    Ok(coordinates)
}

fn linearize<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (coordinates, basis) = (f.named(op, "multi_index"), f.basis(op));
    let inner = coordinates[1..].iter().zip(&basis[basis.len() + 1 - coordinates.len()..]);
    Ok(vec![inner.fold(coordinates[0], |outer, (&at, &extent)| outer * extent + at)])
}

/// Each thread runs the whole loop, in order.
fn parallel<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let parts = affine::axes(f.ir, op).zip(affine::reductions(f.ir, op));
    let ((maps, axes), kinds) = parts.ok_or_else(|| f.unsupported(op))?;
    let [lower, upper] = maps.map(|it| f.results(it.map, &f.all_parts(it.inputs)));
    let pick = |all: &[Term<'e>], kind| all[1..].iter().fold(all[0], |a, &b| a.binary(kind, b));
    let axes = Vec::from_iter(axes.into_iter().map(|axis| {
        let start = pick(&lower[axis.lower], arith::MaxSI);
        [start, pick(&upper[axis.upper], arith::MinSI), f.emit.index(axis.step)]
    }));
    let (mut initial, mut joins) = (Vec::new(), Vec::new());
    for (kind, ty) in kinds.into_iter().zip(f.ir.result_types(op)) {
        let join = kind.op().ok_or_else(|| f.unsupported(op))?;
        // MLIR starts this sum from +0, which an empty loop shows.
        let start = |zero: Term<'e>| if join == arith::AddF { zero } else { zero.identity(join) };
        initial.extend(f.zeros(ty)?.into_iter().map(start));
        joins.resize(initial.len(), join);
    }
    f.for_each_point(&axes, &[], &initial, &|point, carried| {
        let pairs = carried.iter().zip(f.region_of(op, 0, point)?);
        Ok(pairs.zip(&joins).map(|((sum, value), &join)| sum.binary(join, value)).collect())
    })
}

fn counted<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let start = f.bound(op, "lowerBoundMap", &f.named(op, "lowerBoundOperands"), arith::MaxSI)?;
    let end = f.bound(op, "upperBoundMap", &f.named(op, "upperBoundOperands"), arith::MinSI)?;
    let step = f.emit.index(f.ir.attr(op, "step").and_then(|it| f.ir.as_int(it)).unwrap_or(1));
    let body = |at, carried: &[Term<'e>]| f.iteration(op, at, carried);
    f.emit.count([start, end, step], Term::less, &f.named(op, "inits"), body)
}

fn conditional<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (set, equalities) = affine::condition(f.ir, op).ok_or_else(|| f.unsupported(op))?;
    let constraints = f.results(set.map, &f.all_parts(set.inputs)).into_iter();
    let holds = |(value, &is_equality): (Term<'e>, _)| {
        if is_equality { value.equals(0) } else { value.greater(-1) }
    };
    f.either(
        op,
        constraints.zip(equalities).map(holds).fold(f.emit.boolean(true), |all, it| all & it),
    )
}
