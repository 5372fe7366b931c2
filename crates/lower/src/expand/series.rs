//! The `math` functions on `f32` and `f64`, with C's answers at zeros, infinities and NaNs.
//!
//! Vulkan has `exp` and `log` for `f32` alone, and leaves them undefined at the
//! edges. It allows thousands of ulps of error in the inverse trigonometric functions, and lets the
//! hyperbolic ones cancel near zero. What it lacks is summed from Taylor series on a small range.

use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

use spirelet_dialect::op::gl;
use spirelet_ir::{OpKind, Type};
use spirelet_sources::arith;

use crate::emit::{Term, pack};

const INFINITY: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// `single` for an `f32`, and `double` for an `f64`.
fn by_width<T>(x: Term<'_>, single: T, double: T) -> T {
    if x.element() == Type::F64 { double } else { single }
}

/// The first terms of a power series, as many as an `f32` or an `f64` needs.
pub(super) fn series(x: Term<'_>, terms: [i32; 2], coefficient: impl Fn(i32) -> f64) -> Term<'_> {
    let last = by_width(x, terms[0], terms[1]) - 1;
    (0..last).rfold(x.lit(coefficient(last)), |sum, n| sum * x + coefficient(n))
}

pub(super) fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// `s + s·square/3 + s·square²/5 + …`, which is `atanh(s)` for `s²` and `atan(s)` for `-s²`.
fn odd_series<'e>(s: Term<'e>, square: Term<'e>) -> Term<'e> {
    s * series(square, [9, 20], |n| 1.0 / f64::from(2 * n + 1))
}

pub(super) fn abs(x: Term<'_>) -> Term<'_> {
    x.unary(gl::FAbs)
}

fn sqrt(x: Term<'_>) -> Term<'_> {
    x.unary(gl::Sqrt).unless(x.less(0.0), NAN)
}

/// Keeps a NaN, as the extended instructions need not.
fn at_most(x: Term<'_>, most: f64) -> Term<'_> {
    x.unless(x.greater(most), most)
}

/// Also true for -0. It goes through `f32`, since the target may have no `i64`.
fn is_negative(x: Term<'_>) -> Term<'_> {
    x.cast(arith::TruncF, Type::F32).bitcast(Type::I32).less(0)
}

pub(super) fn with_sign_of<'e>(x: Term<'e>, sign: Term<'e>) -> Term<'e> {
    is_negative(sign).select(-abs(x), abs(x))
}

/// Rounds with an instruction. Drivers that emulate it for `f64` lose the sign of a zero.
pub(super) fn whole(x: Term<'_>, instruction: OpKind) -> Term<'_> {
    let whole = x.unary(instruction);
    if x.element() == Type::F64 { with_sign_of(whole, x) } else { whole }
}

/// Some whole number within a half of `x`.
pub(super) fn nearest(x: Term<'_>) -> Term<'_> {
    (x + 0.5).unary(gl::Floor)
}

/// Mesa 22's instruction takes the `f64` 1.5 to 1, so only an `f32` uses it.
pub(super) fn round_even(x: Term<'_>) -> Term<'_> {
    if x.element() == Type::F32 {
        return x.unary(gl::RoundEven);
    }
    let is_tie = (x - x.unary(gl::Floor)).equals(0.5);
    is_tie.select(round(x * 0.5) * 2.0, round(x))
}

/// Ties go away from zero.
pub(super) fn round(x: Term<'_>) -> Term<'_> {
    let whole = abs(x).unary(gl::Floor);
    with_sign_of((abs(x) - whole).less(0.5).select(whole, whole + 1.0), x)
}

/// The `f64` with these words.
fn double<'e>(low: Term<'e>, high: Term<'e>) -> Term<'e> {
    pack([low.lane(0), high.lane(0)]).rebit(Type::F64)
}

/// `2^k·e^r` for an `f64`, where `k` is whole and `|r|` is at most `ln(2)/2`.
fn scaled_exp<'e>(k: Term<'e>, r: Term<'e>) -> Term<'e> {
    let k = k.cast(arith::FPToSI, Type::I32);
    let power_of_two = |k: Term<'e>| double(k.lit(0), (k + 1023) << 20);
    // Two factors reach the results that overflow or are subnormal.
    let half = k.binary(arith::ShRSI, 1);
    series(r, [0, 14], |n| 1.0 / factorial(n)) * power_of_two(half) * power_of_two(k - half)
}

fn within(x: Term<'_>, reach: f64) -> Term<'_> {
    at_most(x, reach).unless(x.less(-reach), -reach)
}

pub(super) fn exp(x: Term<'_>) -> Term<'_> {
    if x.element() == Type::F32 {
        return x.unary(gl::Exp).unless(x.is_nan(), x);
    }
    // ln(2) in two parts, the first so short that its multiples are exact.
    const HIGH: f64 = 0.693_147_180_369_123_8;
    const LOW: f64 = 1.908_214_929_270_587_7e-10;
    let x = within(x, 1000.0);
    let k = nearest(x * LOG2_E);
    scaled_exp(k, x - k * HIGH - k * LOW)
}

pub(super) fn exp2(x: Term<'_>) -> Term<'_> {
    if x.element() == Type::F32 {
        return x.unary(gl::Exp2).unless(x.is_nan(), x);
    }
    let x = within(x, 1500.0);
    let k = nearest(x);
    scaled_exp(k, (x - k) * LN_2)
}

pub(super) fn exp_m1(x: Term<'_>) -> Term<'_> {
    abs(x).less(0.5).select(x * series(x, [8, 15], |n| 1.0 / factorial(n + 1)), exp(x) - 1.0)
}

/// A logarithm of `x` that was computed as if `x` were positive and finite.
fn logarithm<'e>(x: Term<'e>, ordinary: Term<'e>) -> Term<'e> {
    let positive = x.less(INFINITY).select(ordinary, x);
    positive.unless(x.equals(0.0), -INFINITY).unless(x.less(0.0), NAN)
}

/// An `f64` as `2^k·e^r`.
fn split(x: Term<'_>) -> (Term<'_>, Term<'_>) {
    const LIFT: f64 = (1_u64 << 54) as f64;
    let is_tiny = x.less(f64::MIN_POSITIVE);
    let words = x.unless(is_tiny, x * LIFT).rebit(Type::I32);
    let [low, high] = [0, 1].map(|at| words.lane(at).scalar());
    let m = double(low, high & 0xf_ffff | 1023 << 20);
    let k =
        ((high >> 20) - is_tiny.select(high.lit(1023 + 54), 1023)).cast(arith::SIToFP, Type::F64);
    let (k, m) = (k.unless(m.greater(SQRT_2), k + 1.0), m.unless(m.greater(SQRT_2), m * 0.5));
    let s = (m - 1.0) / (m + 1.0);
    (k, odd_series(s, s * s) * 2.0)
}

pub(super) fn ln(x: Term<'_>) -> Term<'_> {
    if x.element() == Type::F32 {
        return logarithm(x, x.unary(gl::Log));
    }
    let (k, r) = split(x);
    logarithm(x, k * LN_2 + r)
}

pub(super) fn log2(x: Term<'_>) -> Term<'_> {
    if x.element() == Type::F32 {
        return logarithm(x, x.unary(gl::Log2));
    }
    let (k, r) = split(x);
    logarithm(x, k + r * LOG2_E)
}

pub(super) fn ln_1p(x: Term<'_>) -> Term<'_> {
    let s = x / (x + 2.0);
    abs(x).less(0.5).select(odd_series(s, s * s) * 2.0, ln(x + 1.0))
}

/// A square, a cube or the like, as a product.
pub(super) fn small_power<'e>(x: Term<'e>, y: Term<'e>) -> Option<Term<'e>> {
    let times = (1..=4).find(|&times| y.known_float() == Some(f64::from(times)))?;
    Some((1..times).fold(x, |power, _| power * x))
}

pub(super) fn pow<'e>(x: Term<'e>, y: Term<'e>) -> Term<'e> {
    if let Some(product) = small_power(x, y) {
        return product;
    }
    let is_whole = |y: Term<'e>| y.unary(gl::Floor).equals(y);
    let size = exp2(y * log2(abs(x))).unless(y.equals(0.0) | abs(x).equals(1.0), 1.0);
    let is_undefined = x.less(0.0) & x.greater(-INFINITY) & !is_whole(y);
    size.unless(is_negative(x) & is_whole(y) & !is_whole(y * 0.5), -size)
        .unless(is_undefined, NAN)
        .unless(y.equals(1.0), x)
        .unless(y.equals(2.0), x * x)
}

pub(super) fn cbrt(x: Term<'_>) -> Term<'_> {
    let guess = exp2(log2(abs(x)) * (1.0 / 3.0));
    let better = guess + (abs(x) / (guess * guess) - guess) * (1.0 / 3.0);
    with_sign_of(better, x).unless(x.equals(0.0) | abs(x).equals(INFINITY), x)
}

/// `sqrt(1 - x²)`.
pub(super) fn other_side(x: Term<'_>) -> Term<'_> {
    sqrt((-x + 1.0) * (x + 1.0))
}

pub(super) fn atan2<'e>(y: Term<'e>, x: Term<'e>) -> Term<'e> {
    let is_steep = abs(y).greater(abs(x));
    let (short, long) = (is_steep.select(abs(x), abs(y)), is_steep.select(abs(y), abs(x)));
    let slope = (short / long).unless(short.equals(long), 1.0).unless(short.equals(0.0), 0.0);
    let is_wide = slope.greater(SQRT_2 - 1.0);
    let s = slope.unless(is_wide, (slope - 1.0) / (slope + 1.0));
    let angle = odd_series(s, -(s * s));
    let angle = angle.unless(is_wide, angle + FRAC_PI_4);
    let angle = angle.unless(is_steep, -angle + FRAC_PI_2);
    with_sign_of(angle.unless(is_negative(x), -angle + PI), y).unless(x.is_nan() | y.is_nan(), NAN)
}

/// `e^|x| / 2`, which is finite a little further than `e^|x|`.
fn half_exp(x: Term<'_>) -> Term<'_> {
    let root = exp(abs(x) * 0.5);
    root * 0.5 * root
}

pub(super) fn sinh(x: Term<'_>) -> Term<'_> {
    let small = x * series(x * x, [6, 10], |n| 1.0 / factorial(2 * n + 1));
    let half = half_exp(x);
    abs(x).less(1.0).select(small, with_sign_of(half - x.lit(0.25) / half, x))
}

pub(super) fn cosh(x: Term<'_>) -> Term<'_> {
    let half = half_exp(x);
    half + x.lit(0.25) / half
}

pub(super) fn tanh(x: Term<'_>) -> Term<'_> {
    let grown = exp_m1(at_most(abs(x), 20.0) * 2.0);
    with_sign_of(grown / (grown + 2.0), x)
}

/// Past this, `x² ± 1` is `x²` even in an `f64`.
const LARGE: f64 = 1e9;

pub(super) fn asinh(x: Term<'_>) -> Term<'_> {
    let near = ln_1p(abs(x) + x * x / (sqrt(x * x + 1.0) + 1.0));
    with_sign_of(near.unless(abs(x).greater(LARGE), ln(abs(x)) + LN_2), x)
}

pub(super) fn acosh(x: Term<'_>) -> Term<'_> {
    let near = ln_1p(x - 1.0 + sqrt((x - 1.0) * (x + 1.0)));
    near.unless(x.greater(LARGE), ln(x) + LN_2).unless(x.less(1.0), NAN)
}

pub(super) fn atanh(x: Term<'_>) -> Term<'_> {
    with_sign_of(ln_1p(abs(x) * 2.0 / (-abs(x) + 1.0)) * 0.5, x)
}

/// Where `erf` changes from its series to the continued fraction of `erfc`.
const ERF_SPLIT: f64 = 1.5;

fn erf_near(x: Term<'_>) -> Term<'_> {
    let term = |n| FRAC_2_SQRT_PI / (factorial(n) * f64::from(2 * n + 1));
    x * series(-(x * x), [15, 25], term)
}

/// `erfc(|x|)`.
fn erfc_far(x: Term<'_>) -> Term<'_> {
    let x = at_most(abs(x), 30.0);
    let depth: i32 = by_width(x, 10, 44);
    let fraction =
        (1..=depth).map(f64::from).rfold(x * x + (2.0 * f64::from(depth) + 0.5), |rest, n| {
            x * x + (2.0 * n - 1.5) - x.lit(n * (n - 0.5)) / rest
        });
    exp(-(x * x)) * (x * (FRAC_2_SQRT_PI / 2.0) / fraction)
}

pub(super) fn erf(x: Term<'_>) -> Term<'_> {
    abs(x).less(ERF_SPLIT).select(erf_near(x), with_sign_of(-erfc_far(x) + 1.0, x))
}

pub(super) fn erfc(x: Term<'_>) -> Term<'_> {
    let far = erfc_far(x);
    abs(x).less(ERF_SPLIT).select(-erf_near(x) + 1.0, far.unless(x.less(0.0), -far + 2.0))
}
