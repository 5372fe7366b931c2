//! Affine maps as arithmetic, and the ops that carry them.

use spirelet_ir::{AffineExpr, AffineMap, AffineOp, AttrData, Op, OpKind, Result};
use spirelet_sources::{affine, arith};

use super::{Flattener, Rule};
use crate::compile::emit::Terms;
use crate::compile::number;
use crate::compile::term::Term;

pub(super) static RULES: &[Rule] = &[
    (affine::Apply, |f, op| f.apply(op, "map", &f.operands_from(op, 0))),
    (affine::Min, |f, op| Ok(vec![f.bound(op, "map", &f.operands_from(op, 0), arith::MinSI)?])),
    (affine::Max, |f, op| Ok(vec![f.bound(op, "map", &f.operands_from(op, 0), arith::MaxSI)?])),
    (affine::Load, |f, op| {
        Ok(f.load_element(&f.view(op, 0)?, &f.apply(op, "map", &f.operands_from(op, 1))?))
    }),
    (affine::Store, |f, op| {
        let indices = f.apply(op, "map", &f.operands_from(op, 2))?;
        f.store_element(&f.operand(op, 0), &f.view(op, 1)?, &indices);
        Ok(Vec::new())
    }),
    (affine::For, counted),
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
        let map = self.map(op, name)?;
        Ok(map.results.iter().map(|it| self.evaluate(it, inputs, map.dims)).collect())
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
            AffineOp::Mod => a - a.binary(arith::FloorDivSI, b) * b,
            AffineOp::FloorDiv => a.binary(arith::FloorDivSI, b),
            AffineOp::CeilDiv => a.binary(arith::CeilDivSI, b),
        }
    }
}

fn counted<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let start = f.bound(op, "lowerBoundMap", &f.named(op, "lowerBoundOperands"), arith::MaxSI)?;
    let end = f.bound(op, "upperBoundMap", &f.named(op, "upperBoundOperands"), arith::MinSI)?;
    let step = f.emit.index(number(f.ir, op, "step").unwrap_or(1));
    let body = |at, carried: &[Term<'e>]| f.iteration(op, at, carried);
    f.emit.count((start, step), |at| at.less(end), &f.named(op, "inits"), body)
}

fn conditional<'e>(f: &Flattener<'e>, op: Op) -> Result<Terms<'e>> {
    let (set, equalities) = affine::condition(f.ir, op).ok_or_else(|| f.unsupported(op))?;
    let inputs = f.all_parts(set.inputs);
    let constraints = set.map.results.iter().map(|it| f.evaluate(it, &inputs, set.map.dims));
    let holds = |(value, &is_equality): (Term<'e>, _)| {
        if is_equality { value.equals(0) } else { value.greater(-1) }
    };
    f.either(
        op,
        constraints.zip(equalities).map(holds).fold(f.emit.boolean(true), |all, it| all & it),
    )
}
