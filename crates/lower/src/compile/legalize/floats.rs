//! Float ops at any width: narrow operands are widened to `f32`, and the result is rounded back.
//!
//! An `f32` has more than twice the digits of an `f16` or a `bf16`, so rounding twice gives the
//! same sum, difference, product, quotient and square root as rounding once.

use spirelet_dialect::op::{self, gl};
use spirelet_ir::{OpKind, Result, Type};
use spirelet_sources::arith::{self, FastMath};
use spirelet_sources::math;

use super::formats::{Number, to_odd};
use super::integers::{bit_length, power};
use super::{Legalizer, Scalar, series};
use crate::compile::emit::Terms;
use crate::compile::term::Term;

/// What an op does with widened operands.
#[derive(Clone, Copy)]
enum Method {
    /// The op itself.
    Same,
    /// The op itself, or this instruction where the op may be fused with its neighbours.
    Fusable(OpKind),
    Instruction(OpKind),
    Unary(for<'e> fn(Term<'e>) -> Term<'e>),
    Binary(for<'e> fn(Term<'e>, Term<'e>) -> Term<'e>),
    /// Takes the operands as they are carried.
    Special(for<'e> fn(&Legalizer<'e>, &Scalar<'_, 'e>) -> Result<Terms<'e>>),
}

use Method::{Binary, Fusable, Instruction, Same, Special, Unary};

const OPS: &[(OpKind, Method)] = &[
    (arith::AddF, Fusable(op::FAdd)),
    (arith::SubF, Fusable(op::FSub)),
    (arith::MulF, Fusable(op::FMul)),
    (arith::DivF, Same),
    (arith::RemF, Same),
    (arith::CmpF, Same),
    (arith::MinimumF, Same),
    (arith::MaximumF, Same),
    (arith::MinNumF, Same),
    (arith::MaxNumF, Same),
    (arith::NegF, Special(|l, it| on_sign(l, it, op::FNegate, |bits, sign| bits ^ sign))),
    (math::AbsF, Special(|l, it| on_sign(l, it, gl::FAbs, |bits, sign| bits & !sign))),
    (arith::ExtF, Unary(|x| x)),
    (arith::TruncF, Unary(|x| x)),
    (arith::SIToFP, Special(|l, it| from_integer(l, it, l.signed(it.operands[0])))),
    (arith::UIToFP, Special(|l, it| from_integer(l, it, l.bits(it.operands[0])))),
    (arith::FPToSI, Special(to_integer)),
    (arith::FPToUI, Special(to_integer)),
    (math::Fma, Special(fused)),
    (math::FPowI, Special(integer_power)),
    (
        math::ClampF,
        Special(|l, it| {
            let [value, least, most] = [0, 1, 2].map(|at| it.operands[at]);
            let capped = Number { term: l.combine(arith::MinimumF, value, most.term)?, ..value };
            Ok(vec![l.combine(arith::MaximumF, capped, least.term)?])
        }),
    ),
    (
        math::IsNormal,
        Special(|l, it| {
            let least = match it.operands[0].ty {
                Type::F16 => 1.0 / 16384.0,
                Type::F64 => f64::MIN_POSITIVE,
                _ => f32::MIN_POSITIVE.into(),
            };
            let size = l.widened(it.operands[0]).unary(gl::FAbs);
            Ok(vec![size.less(f64::INFINITY) & !size.less(least)])
        }),
    ),
    (
        math::Sincos,
        Special(|l, it| {
            let x = l.widened(it.operands[0]);
            [series::sin(x), series::cos(x)]
                .into_iter()
                .map(|y| l.rounded(y, it.results[0]))
                .collect()
        }),
    ),
    (math::IsNaN, Unary(series::is_nan)),
    (math::IsInf, Unary(|x| x.unary(gl::FAbs).equals(f64::INFINITY))),
    (math::IsFinite, Unary(|x| x.unary(gl::FAbs).less(f64::INFINITY))),
    (math::CopySign, Binary(series::with_sign_of)),
    (math::Ceil, Unary(|x| series::whole(x, gl::Ceil))),
    (math::Floor, Unary(|x| series::whole(x, gl::Floor))),
    (math::Trunc, Unary(|x| series::whole(x, gl::Trunc))),
    (math::RoundEven, Unary(series::round_even)),
    (math::Round, Unary(series::round)),
    (math::Sqrt, Instruction(gl::Sqrt)),
    (math::Rsqrt, Instruction(gl::InverseSqrt)),
    (math::Cbrt, Unary(series::cbrt)),
    (math::PowF, Binary(series::pow)),
    (math::Exp, Unary(series::exp)),
    (math::Exp2, Unary(series::exp2)),
    (math::ExpM1, Unary(series::exp_m1)),
    (math::Log, Unary(series::ln)),
    (math::Log2, Unary(series::log2)),
    (math::Log10, Unary(|x| series::ln(x) * std::f64::consts::LOG10_E)),
    (math::Log1p, Unary(series::ln_1p)),
    (math::Sin, Unary(series::sin)),
    (math::Cos, Unary(series::cos)),
    (math::Tan, Unary(|x| series::sin(x) / series::cos(x))),
    (math::Asin, Unary(|x| series::atan2(x, series::other_side(x)))),
    (math::Acos, Unary(|x| series::atan2(series::other_side(x), x))),
    (math::Atan, Unary(|x| series::atan2(x, x.lit(1.0)))),
    (math::Atan2, Binary(series::atan2)),
    (math::Sinh, Unary(series::sinh)),
    (math::Cosh, Unary(series::cosh)),
    (math::Tanh, Unary(series::tanh)),
    (math::Asinh, Unary(series::asinh)),
    (math::Acosh, Unary(series::acosh)),
    (math::Atanh, Unary(series::atanh)),
    (math::Erf, Unary(series::erf)),
    (math::Erfc, Unary(series::erfc)),
];

impl<'e> Legalizer<'e> {
    /// `None` for an op that is not about floats.
    pub(super) fn on_floats(&self, scalar: &Scalar<'_, 'e>) -> Option<Result<Terms<'e>>> {
        let &(_, method) = OPS.iter().find(|row| row.0 == scalar.kind)?;
        let (first, ty) = (scalar.operands[0].term, scalar.results[0]);
        let wide = |at: usize| self.widened(scalar.operands[at]);
        let may_fuse =
            scalar.source.is_some_and(|op| FastMath::of(self.ir, op).has(FastMath::CONTRACT));
        let result = match method {
            Special(method) => return Some(method(self, scalar)),
            Fusable(kind) if first.is_float() && may_fuse => {
                return Some(Ok(vec![first.binary(kind, scalar.operands[1].term)]));
            }
            Fusable(_) if first.is_float() => return Some(self.unchanged(scalar)),
            Same | Fusable(_) => {
                let operands = [wide(0), wide(1)];
                self.same_op(scalar, &operands, &[if ty == Type::I1 { ty } else { operands[0].ty }])
                    [0]
            }
            Instruction(kind) => wide(0).unary(kind),
            Unary(formula) => formula(wide(0)),
            Binary(formula) => formula(wide(0), wide(1)),
        };
        Some(if ty == Type::I1 { Ok(result) } else { self.rounded(result, ty) }.map(|it| vec![it]))
    }
}

/// An op that changes only the sign bit.
fn on_sign<'e>(
    l: &Legalizer<'e>,
    scalar: &Scalar<'_, 'e>,
    native: OpKind,
    change: fn(Term<'e>, i64) -> Term<'e>,
) -> Result<Terms<'e>> {
    let Number { term, ty } = scalar.operands[0];
    Ok(vec![if term.is_float() {
        term.unary(native)
    } else {
        change(term, 1 << (l.width(ty) - 1))
    }])
}

fn from_integer<'e>(
    l: &Legalizer<'e>,
    scalar: &Scalar<'_, 'e>,
    wide: Term<'e>,
) -> Result<Terms<'e>> {
    let ty = scalar.results[0];
    if l.width(ty) >= 32 {
        return Ok(vec![wide.cast(scalar.kind, ty)]);
    }
    // Bits that an `f32` cannot hold are gathered into its last one, so that only the final
    // step rounds.
    let is_negative = wide.less(0) & l.emit.boolean(scalar.kind == arith::SIToFP);
    let size = wide.unless(is_negative, -wide);
    let excess = (bit_length(size) - 24).binary(arith::MaxSI, 0).resized(size.ty);
    let is_inexact = (size & ((size.lit(1) << excess) - 1)).differs(0);
    let single =
        ((size >> excess | is_inexact.resized(size.ty)) << excess).cast(arith::UIToFP, Type::F32);
    Ok(vec![l.rounded(single.unless(is_negative, -single), ty)?])
}

fn to_integer<'e>(l: &Legalizer<'e>, scalar: &Scalar<'_, 'e>) -> Result<Terms<'e>> {
    let (value, ty) = (l.widened(scalar.operands[0]), scalar.results[0]);
    let wide = value.cast(scalar.kind, if l.width(ty) > 32 { Type::I64 } else { Type::I32 });
    Ok(vec![l.with_bits(wide, ty)?])
}

/// The product of two narrow floats is exact in an `f32`, and Knuth's two-sum gives the error of
/// the addition, so their `fma` rounds just once.
fn fused<'e>(l: &Legalizer<'e>, scalar: &Scalar<'_, 'e>) -> Result<Terms<'e>> {
    let ([a, b, c], ty) = ([0, 1, 2].map(|at| l.widened(scalar.operands[at])), scalar.results[0]);
    if l.width(ty) >= 32 {
        return Ok(vec![l.emit.op(gl::Fma, &[a, b, c], ty)]);
    }
    let product = a * b;
    let sum = product + c;
    let from_c = sum - product;
    let error = (product - (sum - from_c)) + (c - from_c);
    Ok(vec![l.rounded(to_odd(sum, error.less(0.0), error.greater(0.0)), ty)?])
}

fn integer_power<'e>(l: &Legalizer<'e>, scalar: &Scalar<'_, 'e>) -> Result<Terms<'e>> {
    let (base, exponent) = (l.widened(scalar.operands[0]), l.signed(scalar.operands[1]));
    let product = power(base, exponent.unary(gl::SAbs))?;
    Ok(vec![
        l.rounded(product.unless(exponent.less(0), base.lit(1.0) / product), scalar.results[0])?,
    ])
}
