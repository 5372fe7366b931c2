//! What each `arith`, `math` and `index` op computes for one lane.
//!
//! Floats are computed as `f64` and then rounded. For the basic operations that is the correctly
//! rounded result in each narrower format too, since `f64` has over twice their precision.

mod lane;
mod numbers;

use smallvec::{SmallVec, smallvec};
use spirelet_ir::{Ir, Op, OpKind};

use crate::arith::{self, FloatPredicate, IntPredicate, RoundingMode};
use crate::shapes::result_type;
use crate::{index, math};
pub(crate) use lane::Lane;
pub(crate) use numbers::{compare_floats, compare_ints};
use numbers::{float_to_int, floor_div, fused, has_exponent, int_power, int_to_float, narrow};

/// The bits of each result of an op on one lane, given the bits of each operand's lane.
///
/// An `index` has 64 bits. There is no answer for an op of another dialect, or where the op's
/// result is undefined, as for a division by zero.
pub fn evaluate(ir: &Ir, op: Op, operands: &[u64]) -> Option<SmallVec<[u64; 2]>> {
    evaluate_with(ir, op, operands, 64)
}

/// [`evaluate`] on a target whose `index` has the given width.
pub(crate) fn evaluate_with(
    ir: &Ir,
    op: Op,
    operands: &[u64],
    index_width: u32,
) -> Option<SmallVec<[u64; 2]>> {
    let (_, meaning) = MEANINGS.iter().find(|row| row.0 == ir.kind(op))?;
    let lane = |(ty, &bits)| Lane::new(ir, ty, bits, index_width);
    let lanes: SmallVec<[Lane; 3]> =
        ir.operand_types(op).zip(operands).map(lane).collect::<Option<_>>()?;
    let out = Lane::new(ir, result_type(ir, op), 0, index_width)?;
    let [a, b, c] = [0, 1, 2].map(|at| lanes.get(at).copied().unwrap_or(out));
    let bits = match *meaning {
        Total(compute) => out.wrap(compute(a, b)),
        Partial(compute) => out.wrap(compute(a, b)?),
        Unary(compute) => out.round(compute(a.f()?))?,
        Binary(compute) => out.round(compute(a.f()?, b.f()?))?,
        Wide(compute) => {
            let whole = compute(a, b);
            return Some(smallvec![out.wrap(whole), out.wrap(whole >> out.width)]);
        }
        SineAndCosine => {
            let (sin, cos) = libm::sincos(a.f()?);
            return Some(smallvec![out.round(sin)?, out.round(cos)?]);
        }
        Other(compute) => compute(&Inputs { ir, op, a, b, c, out })?,
    };
    Some(smallvec![bits])
}

/// An op's operands, and a lane of the type of its result.
pub(crate) struct Inputs<'a> {
    ir: &'a Ir,
    op: Op,
    a: Lane,
    b: Lane,
    c: Lane,
    out: Lane,
}

/// How to compute an op. Integers are wrapped to the result's width, and floats are rounded.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    Total(fn(Lane, Lane) -> i128),
    Partial(fn(Lane, Lane) -> Option<i128>),
    /// The low half is the first result, and the high half is the second.
    Wide(fn(Lane, Lane) -> i128),
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    SineAndCosine,
    Other(fn(&Inputs<'_>) -> Option<u64>),
}
use Meaning::{Binary, Other, Partial, SineAndCosine, Total, Unary, Wide};

/// Every op that can be evaluated.
pub(crate) const MEANINGS: &[(OpKind, Meaning)] = rows! {
    arith::AddI | index::Add => Total(|a, b| a.u() + b.u()),
    arith::SubI | index::Sub => Total(|a, b| a.u() - b.u()),
    arith::MulI | index::Mul => Total(|a, b| a.s() * b.s()),
    arith::DivSI | index::DivS => Partial(|a, b| Some(a.s() / a.divisor(b)?)),
    arith::DivUI | index::DivU => Partial(|a, b| a.u().checked_div(b.u())),
    arith::CeilDivSI | index::CeilDivS => Partial(|a, b| Some(-floor_div(-a.s(), a.divisor(b)?))),
    arith::CeilDivUI | index::CeilDivU => Partial(|a, b| (a.u() + b.u() - 1).checked_div(b.u())),
    arith::FloorDivSI | index::FloorDivS => Partial(|a, b| Some(floor_div(a.s(), a.divisor(b)?))),
    arith::RemSI | index::RemS => Partial(|a, b| a.s().checked_rem(b.s())),
    arith::RemUI | index::RemU => Partial(|a, b| a.u().checked_rem(b.u())),
    arith::AndI | index::And => Total(|a, b| a.u() & b.u()),
    arith::OrI | index::Or => Total(|a, b| a.u() | b.u()),
    arith::XOrI | index::XOr => Total(|a, b| a.u() ^ b.u()),
    arith::ShLI | index::Shl => Partial(|a, b| Some(a.u() << b.distance()?)),
    arith::ShRSI | index::ShrS => Partial(|a, b| Some(a.s() >> b.distance()?)),
    arith::ShRUI | index::ShrU => Partial(|a, b| Some(a.u() >> b.distance()?)),
    arith::MaxSI | index::MaxS => Total(|a, b| a.s().max(b.s())),
    arith::MaxUI | index::MaxU => Total(|a, b| a.u().max(b.u())),
    arith::MinSI | index::MinS => Total(|a, b| a.s().min(b.s())),
    arith::MinUI | index::MinU => Total(|a, b| a.u().min(b.u())),
    arith::AddUIExtended => Wide(|a, b| a.u() + b.u()),
    arith::MulSIExtended => Wide(|a, b| a.s() * b.s()),
    arith::MulUIExtended => Wide(|a, b| a.u().wrapping_mul(b.u())),
    arith::CmpI | index::Cmp =>
        Other(|it| Some(compare_ints(IntPredicate::of(it.ir, it.op)?, it.a, it.b).into())),
    arith::CmpF => Other(|it| {
        Some(compare_floats(FloatPredicate::of(it.ir, it.op)?, it.a.f()?, it.b.f()?).into())
    }),
    arith::Select => Other(|it| Some(if it.a.bits == 1 { it.b.bits } else { it.c.bits })),
    index::SizeOf => Other(|it| Some(it.out.width.into())),

    arith::ExtSI | arith::IndexCast | index::CastS => Total(|a, _| a.s()),
    arith::ExtUI | arith::IndexCastUI | index::CastU | arith::TruncI | arith::Bitcast =>
        Total(|a, _| a.u()),
    arith::SIToFP => Other(|it| int_to_float(it.a.s(), it.out)),
    arith::UIToFP => Other(|it| int_to_float(it.a.u(), it.out)),
    arith::FPToSI => Other(|it| float_to_int(it.a.f()?, it.out.signed_min(), it.out)),
    arith::FPToUI => Other(|it| float_to_int(it.a.f()?, 0, it.out)),
    arith::ExtF => Unary(|x| x),
    arith::TruncF => Other(|it| narrow(it.a.f()?, RoundingMode::of(it.ir, it.op), it.out)),

    arith::AddF => Binary(|x, y| x + y),
    arith::SubF => Binary(|x, y| x - y),
    arith::MulF => Binary(|x, y| x * y),
    arith::DivF => Binary(|x, y| x / y),
    arith::RemF => Binary(libm::fmod),
    arith::NegF => Total(|a, _| a.u() ^ a.sign_bit()),
    arith::MaximumF => Binary(libm::fmaximum),
    arith::MinimumF => Binary(libm::fminimum),
    arith::MaxNumF => Binary(libm::fmaximum_num),
    arith::MinNumF => Binary(libm::fminimum_num),

    math::AbsF => Total(|a, _| a.u() & !a.sign_bit()),
    math::CopySign => Total(|a, b| a.u() & !a.sign_bit() | b.u() & a.sign_bit()),
    math::AbsI => Total(|a, _| a.s().abs()),
    math::CountLeadingZeros => Total(|a, _| (a.bits.leading_zeros() + a.width - 64).into()),
    math::CountTrailingZeros => Total(|a, _| a.bits.trailing_zeros().min(a.width).into()),
    math::CtPop => Total(|a, _| a.bits.count_ones().into()),
    math::IPowI => Partial(|a, b| int_power(a.s(), b.s())),
    math::IsFinite => Partial(|a, _| Some(a.f()?.is_finite().into())),
    math::IsInf => Partial(|a, _| Some(a.f()?.is_infinite().into())),
    math::IsNaN => Partial(|a, _| Some(a.f()?.is_nan().into())),
    math::IsNormal => Partial(|a, _| Some((a.f()?.is_finite() && has_exponent(a)?).into())),
    math::Acos => Unary(libm::acos),
    math::Acosh => Unary(libm::acosh),
    math::Asin => Unary(libm::asin),
    math::Asinh => Unary(libm::asinh),
    math::Atan => Unary(libm::atan),
    math::Atan2 => Binary(libm::atan2),
    math::Atanh => Unary(libm::atanh),
    math::Cbrt => Unary(libm::cbrt),
    math::Ceil => Unary(libm::ceil),
    math::Cos => Unary(libm::cos),
    math::Cosh => Unary(libm::cosh),
    math::Erf => Unary(libm::erf),
    math::Erfc => Unary(libm::erfc),
    math::Exp => Unary(libm::exp),
    math::Exp2 => Unary(libm::exp2),
    math::ExpM1 => Unary(libm::expm1),
    math::Floor => Unary(libm::floor),
    math::Log => Unary(libm::log),
    math::Log10 => Unary(libm::log10),
    math::Log1p => Unary(libm::log1p),
    math::Log2 => Unary(libm::log2),
    math::PowF => Binary(libm::pow),
    math::Round => Unary(libm::round),
    math::RoundEven => Unary(libm::roundeven),
    math::Rsqrt => Unary(|x| 1.0 / x.sqrt()),
    math::Sin => Unary(libm::sin),
    math::Sincos => SineAndCosine,
    math::Sinh => Unary(libm::sinh),
    math::Sqrt => Unary(libm::sqrt),
    math::Tan => Unary(libm::tan),
    math::Tanh => Unary(libm::tanh),
    math::Trunc => Unary(libm::trunc),
    math::FPowI => Other(|it| it.out.round(libm::pow(it.a.f()?, it.b.s() as f64))),
    math::ClampF =>
        Other(|it| it.out.round(libm::fmaximum(libm::fminimum(it.a.f()?, it.c.f()?), it.b.f()?))),
    math::Fma => Other(|it| it.out.round(fused(it.a.f()?, it.b.f()?, it.c.f()?, it.out))),
};
