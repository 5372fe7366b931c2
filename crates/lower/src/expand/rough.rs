//! Short formulas for `f32`, where flags allow an approximation and rule out NaNs, infinities and -0.

use spirelet_dialect::op::gl;

use super::series::{abs, series, small_power};
use crate::emit::Term;

/// The device's own angle, which is undefined at the origin.
pub(super) fn atan2<'e>(y: Term<'e>, x: Term<'e>) -> Term<'e> {
    y.binary(gl::Atan2, x).unless(x.equals(0.0) & y.equals(0.0), y)
}

/// The device's own power, which is undefined for a negative base and for `0⁰`.
pub(super) fn pow<'e>(x: Term<'e>, y: Term<'e>) -> Term<'e> {
    small_power(x, y).unwrap_or_else(|| {
        let size = abs(x).binary(gl::Pow, y).unless(y.equals(0.0), 1.0);
        size.unless(x.less(0.0) & (y * 0.5).unary(gl::Fract).equals(0.5), -size)
    })
}

/// Formula 7.1.26 of Abramowitz and Stegun, which is within 1.5×10⁻⁷.
pub(super) fn erf(x: Term<'_>) -> Term<'_> {
    const TERMS: [f64; 5] =
        [0.254_829_592, -0.284_496_736, 1.421_413_741, -1.453_152_027, 1.061_405_429];
    let t = x.lit(1.0) / (abs(x) * 0.327_591_1 + 1.0);
    let tail = t * series(t, [5, 5], |n| TERMS[n as usize]) * (-(x * x)).unary(gl::Exp);
    (x.lit(1.0) - tail) * x.unary(gl::FSign)
}
