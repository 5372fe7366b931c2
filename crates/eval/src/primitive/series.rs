//! Exponentials and logarithms.
//!
//! Kernels spend much of their time in these. For a result of up to 32 bits, a short series in
//! `f64` is off by less than 2^-40, so it is all but always rounded correctly. Unlike the `libm`
//! crate's functions, which serve `f64`, it has no branches, and the compiler can vectorize it.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::Application;
use super::integers::ROUNDING_SHIFT;

impl Application {
    #[inline(always)]
    pub(super) fn is_narrow(self) -> bool {
        self.a.ty.width() <= 32
    }
}

/// The polynomial whose coefficients are the inverses of `divisors`, highest first.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, divisors: [u32; N]) -> f64 {
    let mut sum = 1.0 / f64::from(divisors[0]);
    for &divisor in &divisors[1..] {
        sum = sum * x + 1.0 / f64::from(divisor);
    }
    sum
}

#[inline(always)]
pub(super) fn exp2(x: f64) -> f64 {
    let x = x.clamp(-200.0, 200.0);
    let shifted = x + ROUNDING_SHIFT;
    let power = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    let factorials = [3_628_800, 362_880, 40_320, 5040, 720, 120, 24, 6, 2, 1, 1];
    power * polynomial((x - (shifted - ROUNDING_SHIFT)) * LN_2, factorials)
}

#[inline(always)]
pub(super) fn exp(x: f64) -> f64 {
    exp2(x * LOG2_E)
}

#[inline(always)]
pub(super) fn tanh(x: f64) -> f64 {
    let (power, square) = (exp(2.0 * x), x * x);
    // Near zero, the subtraction would lose most of the digits.
    let near_zero = x * (1.0 - square * (1.0 / 3.0 - square * (2.0 / 15.0)));
    if square < 1e-4 { near_zero } else { (power - 1.0) / (power + 1.0) }
}

#[inline(always)]
pub(super) fn log2(x: f64) -> f64 {
    // Split `x` into a power of two and a factor between the square roots of 1/2 and of 2.
    let exponent = (x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> 32) as i32 >> 20;
    let factor = f64::from_bits(x.to_bits().wrapping_sub((exponent as u64) << 52));
    let s = (factor - 1.0) / (factor + 1.0);
    let usual =
        f64::from(exponent) + 2.0 * LOG2_E * s * polynomial(s * s, [15, 13, 11, 9, 7, 5, 3, 1]);
    let unusual = if x == 0.0 {
        f64::NEG_INFINITY
    } else if x > 0.0 {
        x
    } else {
        f64::NAN
    };
    if x > 0.0 && x < f64::INFINITY { usual } else { unusual }
}

#[inline(always)]
pub(super) fn log(x: f64) -> f64 {
    log2(x) * LN_2
}
