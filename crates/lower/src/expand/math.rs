//! `--expand-math`: the ops that Vulkan lacks, or defines for fewer operands than MLIR does.

use std::f64::consts::LOG10_E;

use spirelet_dialect::op::gl;
use spirelet_ir::{OpKind, Result, Type};
use spirelet_sources::arith::{self, FastMath};
use spirelet_sources::math;

use super::bits::{bit_length, ones};
use super::{Expanded, OpSite, angles, becomes, rough, series};
use crate::emit::{Term, Terms, per_lane};

#[derive(Clone, Copy)]
enum MathFormula {
    Unary(for<'e> fn(Term<'e>) -> Term<'e>),
    Binary(for<'e> fn(Term<'e>, Term<'e>) -> Term<'e>),
    /// A formula in the sine and the cosine.
    Circular(for<'e> fn(Term<'e>, Term<'e>) -> Term<'e>),
    /// A formula with loops, which each lane runs by itself.
    Looping(for<'e> fn(Term<'e>, Term<'e>) -> Result<Term<'e>>),
}

use MathFormula::{Binary, Circular, Looping, Unary};

const ON_FLOATS: &[(OpKind, MathFormula)] = &[
    (arith::RemF, Looping(remainder)),
    (math::FPowI, Looping(float_power)),
    (math::CopySign, Binary(series::with_sign_of)),
    (math::Ceil, Unary(|x| series::whole(x, gl::Ceil))),
    (math::Floor, Unary(|x| series::whole(x, gl::Floor))),
    (math::Trunc, Unary(|x| series::whole(x, gl::Trunc))),
    (math::RoundEven, Unary(series::round_even)),
    (math::Round, Unary(series::round)),
    (math::Cbrt, Unary(series::cbrt)),
    (math::PowF, Binary(series::pow)),
    (math::Exp, Unary(series::exp)),
    (math::Exp2, Unary(series::exp2)),
    (math::ExpM1, Unary(series::exp_m1)),
    (math::Log, Unary(series::ln)),
    (math::Log2, Unary(series::log2)),
    (math::Log10, Unary(|x| series::ln(x) * LOG10_E)),
    (math::Log1p, Unary(series::ln_1p)),
    (math::Sin, Circular(|sine, _| sine)),
    (math::Cos, Circular(|_, cosine| cosine)),
    (math::Tan, Circular(|sine, cosine| sine / cosine)),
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

/// Shorter formulas for `f32`, where an op may be approximate and meets no special value.
const ROUGH: &[(OpKind, MathFormula)] = &[
    (math::ExpM1, Unary(|x| x.unary(gl::Exp) - 1.0)),
    (math::Log1p, Unary(|x| (x + 1.0).unary(gl::Log))),
    (math::Log10, Unary(|x| x.unary(gl::Log) * LOG10_E)),
    (math::Atan2, Binary(rough::atan2)),
    (math::Erf, Unary(rough::erf)),
    (math::PowF, Binary(rough::pow)),
];

/// The functions for which a device has an instruction, of whatever accuracy.
const APPROXIMATIONS: &[OpKind] = &[
    math::Exp,
    math::Exp2,
    math::Log,
    math::Log2,
    math::Rsqrt,
    math::Sin,
    math::Cos,
    math::Tan,
    math::Asin,
    math::Acos,
    math::Atan,
    math::Sinh,
    math::Cosh,
    math::Tanh,
    math::Asinh,
    math::Acosh,
    math::Atanh,
];

/// Whether the op's flags let the device's own function stand for it.
pub(super) fn is_approximated(site: &OpSite<'_>) -> bool {
    APPROXIMATIONS.contains(&site.kind) && site.allows(FastMath::AFN) && site.element() != Type::F64
}

pub(crate) fn expand<'e>(site: &OpSite<'e>) -> Expanded<'e> {
    on_integers(site)?.map_or_else(|| on_floats(site), |terms| Ok(Some(terms)))
}

pub(crate) fn on_floats<'e>(site: &OpSite<'e>) -> Expanded<'e> {
    let allows_all = |flags: &[FastMath]| flags.iter().all(|&flag| site.allows(flag));
    let is_rough = site.element() == Type::F32
        && allows_all(&[FastMath::AFN, FastMath::NNAN, FastMath::NINF, FastMath::NSZ]);
    let mut rows = ROUGH.iter().filter(|_| is_rough).chain(ON_FLOATS);
    let row = rows.find(|row| row.0 == site.kind).filter(|_| !is_approximated(site));
    match (site.kind, &site.operands[..], row.map(|row| row.1)) {
        (arith::MinimumF | arith::MaximumF, &[x, limit], _)
            if !allows_all(&[FastMath::NNAN, FastMath::NSZ]) =>
        {
            Ok(limited(site.kind, x, limit).map(|it| vec![it]))
        }
        // Narrower floats are for `--emulate-narrow-types`, which comes first.
        (_, &[x, ..], _) if x.width() < 32 => Ok(None),
        (math::Sincos, &[x], _) => {
            let each = |kind| site.emit.op_with(kind, &[x], &[x.ty], site.attrs())[0];
            Ok(Some(vec![each(math::Sin), each(math::Cos)]))
        }
        (math::ClampF, &[x, least, most], _) => {
            becomes(x.binary(arith::MinimumF, most).binary(arith::MaximumF, least))
        }
        (math::IsNormal, &[x], _) => {
            let single = f64::from(f32::MIN_POSITIVE);
            becomes(is_normal(x, if x.width() == 64 { f64::MIN_POSITIVE } else { single }))
        }
        (_, operands, Some(formula)) => {
            let apply = |x: &[Term<'e>]| match formula {
                Unary(formula) => Ok(formula(x[0])),
                Binary(formula) => Ok(formula(x[0], x[1])),
                Circular(formula) => angles::sine_and_cosine(x[0]).map(|[a, b]| formula(a, b)),
                Looping(formula) => formula(x[0], x[1]),
            };
            // The formulas for an `f64` take its words apart, which a vector has no room for.
            let is_scalar = matches!(formula, Looping(_)) || site.element() == Type::F64;
            becomes(if is_scalar { per_lane(operands, apply) } else { apply(operands) }?)
        }
        _ => Ok(None),
    }
}

fn on_integers<'e>(site: &OpSite<'e>) -> Expanded<'e> {
    let result = match (site.kind, &site.operands[..]) {
        (math::CtPop, &[x]) => ones(x),
        (math::CountLeadingZeros, &[x]) => -bit_length(x) + x.width(),
        (math::CountTrailingZeros, &[x]) => ones(!x & (x - 1)),
        // Vulkan's own remainders are undefined for negative operands, but its quotient is not.
        (arith::RemSI, &[x, divisor]) => x - x.binary(arith::DivSI, divisor) * divisor,
        (math::IPowI, operands) => {
            return becomes(per_lane(operands, |x| integer_power(x[0], x[1]))?);
        }
        _ => return Ok(None),
    };
    becomes(result.resized(site.element()))
}

/// The minimum or maximum with a constant, as in a ReLU. One comparison is then enough for NaNs and
/// for both zeros.
fn limited<'e>(kind: OpKind, x: Term<'e>, limit: Term<'e>) -> Option<Term<'e>> {
    let known = limit.known_float().filter(|known| !known.is_nan())?;
    let (low, high) = if kind == arith::MaximumF { (x, limit) } else { (limit, x) };
    let wins_ties = known.is_sign_positive() == (kind == arith::MaximumF);
    Some(x.unless(if wins_ties { low.at_most(high) } else { low.less(high) }, limit))
}

pub(super) fn is_normal(x: Term<'_>, least: f64) -> Term<'_> {
    let size = x.unary(math::AbsF);
    size.less(f64::INFINITY) & !size.less(least)
}

/// An integer or a float to the magnitude of a power, by repeated squaring.
fn power<'e>(base: Term<'e>, exponent: Term<'e>) -> Result<Term<'e>> {
    let one = base.identity(if base.is_float() { arith::MulF } else { arith::MulI });
    let times = exponent.extended(if exponent.width() > 32 { Type::I64 } else { Type::I32 });
    let step = |carried: Terms<'e>| {
        let (product, square, rest) = (carried[0], carried[1], carried[2]);
        Ok(vec![
            product.unless((rest & 1).differs(0), product * square),
            square * square,
            rest >> 1,
        ])
    };
    let initial = [one, base, times.unary(math::AbsI)];
    Ok(base.emitter.repeat(&initial, |it| Ok((it[2].differs(0), it)), step)?[0])
}

fn float_power<'e>(base: Term<'e>, exponent: Term<'e>) -> Result<Term<'e>> {
    let product = power(base, exponent)?;
    Ok(product.unless(exponent.less(0), base.lit(1.0) / product))
}

/// A negative power is a fraction, which rounds to zero unless the base is 1 or -1.
fn integer_power<'e>(base: Term<'e>, exponent: Term<'e>) -> Result<Term<'e>> {
    Ok(power(base, exponent)?.unless(exponent.less(0) & base.unary(math::AbsI).differs(1), 0))
}

/// Vulkan computes `OpFRem` from a rounded quotient, which is far off when that is large. This is
/// long division: each step takes the divisor times a power of two from less than twice as much,
/// and such a difference is exact.
fn remainder<'e>(x: Term<'e>, y: Term<'e>) -> Result<Term<'e>> {
    let (emit, sizes) = (x.emitter, [x, y].map(|it| it.unary(math::AbsF)));
    let is_defined = sizes[0].less(f64::INFINITY) & sizes[1].greater(0.0);
    // Every comparison with NaN fails, so it passes through the loops and ends them.
    let [dividend, divisor] = sizes.map(|size| is_defined.select(size, f64::NAN));
    let can_double = |it: Terms<'e>| Ok(((it[0] + it[0]).at_most(dividend), it));
    let part = emit.repeat(&[divisor], can_double, |it| Ok(vec![it[0] + it[0]]))?[0];
    let step = |carried: Terms<'e>| {
        let (rest, part) = (carried[0], carried[1]);
        Ok(vec![
            rest.unless(part.at_most(rest), rest - part),
            (part * 0.5).binary(gl::FMax, divisor),
        ])
    };
    let rest = emit.repeat(&[dividend, part], |it| Ok((divisor.at_most(it[0]), it)), step)?[0];
    Ok(series::with_sign_of(rest, x))
}
