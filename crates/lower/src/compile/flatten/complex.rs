//! The `complex` ops, as formulas on a real and an imaginary half.

use spirelet_ir::{Op, Result};
use spirelet_sources::{arith, complex, math};

use super::{Flattener, Flattening};
use crate::emit::{Term, Terms};

pub(super) static OPS: &[Flattening] = &[
    (complex::Create, |f, op| Ok(f.operands_from(op, 0))),
    (complex::Re, |f, op| halves(f, op, |[a, _]| vec![a])),
    (complex::Im, |f, op| halves(f, op, |[_, b]| vec![b])),
    (complex::Neg, |f, op| halves(f, op, |[a, b]| vec![-a, -b])),
    (complex::Conj, |f, op| halves(f, op, |[a, b]| vec![a, -b])),
    (complex::Abs, |f, op| halves(f, op, |[a, b]| vec![hypotenuse(a, b)])),
    (complex::Angle, |f, op| halves(f, op, |[a, b]| vec![b.binary(math::Atan2, a)])),
    (complex::Exp, |f, op| halves(f, op, exponential)),
    (complex::Log, |f, op| {
        halves(f, op, |[a, b]| vec![hypotenuse(a, b).unary(math::Log), b.binary(math::Atan2, a)])
    }),
    (complex::Equal, |f, op| halves(f, op, |[a, b, c, d]| vec![a.equals(c) & b.equals(d)])),
    (complex::NotEqual, |f, op| halves(f, op, |[a, b, c, d]| vec![a.differs(c) | b.differs(d)])),
    (complex::Add, |f, op| halves(f, op, |[a, b, c, d]| vec![a + c, b + d])),
    (complex::Sub, |f, op| halves(f, op, |[a, b, c, d]| vec![a - c, b - d])),
    (complex::Mul, |f, op| halves(f, op, |[a, b, c, d]| vec![a * c - b * d, a * d + b * c])),
    (complex::Div, |f, op| halves(f, op, quotient)),
];

fn halves<'e, const N: usize>(
    f: &Flattener<'e>,
    op: Op,
    formula: fn([Term<'e>; N]) -> Terms<'e>,
) -> Result<Terms<'e>> {
    f.operands_from(op, 0).try_into().map(formula).map_err(|_| f.unsupported(op))
}

/// A divisor that brings the larger of two numbers to 1, so that their squares do not overflow.
fn scale<'e>(a: Term<'e>, b: Term<'e>) -> Term<'e> {
    let larger = a.unary(math::AbsF).binary(arith::MaxNumF, b.unary(math::AbsF));
    larger.unless(larger.equals(0.0) | larger.equals(f64::INFINITY), 1.0)
}

fn hypotenuse<'e>(a: Term<'e>, b: Term<'e>) -> Term<'e> {
    let scale = scale(a, b);
    let (a, b) = (a / scale, b / scale);
    (a * a + b * b).unary(math::Sqrt) * scale
}

fn quotient([a, b, c, d]: [Term<'_>; 4]) -> Terms<'_> {
    let scale = scale(c, d);
    let (c, d) = (c / scale, d / scale);
    let norm = (c * c + d * d) * scale;
    vec![(a * c + b * d) / norm, (b * c - a * d) / norm]
}

fn exponential([a, b]: [Term<'_>; 2]) -> Terms<'_> {
    let size = a.unary(math::Exp);
    vec![size * b.unary(math::Cos), (size * b.unary(math::Sin)).unless(b.equals(0.0), b)]
}
