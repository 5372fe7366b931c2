//! The integer functions that take more than a line.

use super::Application;
use crate::Lane;

/// Adding this to a float below 2^51 rounds it, and leaves that integer in the low bits of the sum.
pub(super) const ROUNDING_SHIFT: f64 = (3_u64 << 51) as f64;

/// The low 32 bits of `value` without its fraction. Unlike a cast, this can be vectorized.
#[inline(always)]
fn truncated(value: f64) -> u64 {
    (value.trunc() + ROUNDING_SHIFT).to_bits()
}

impl Application {
    /// Integers of up to 32 bits are divided as floats, which is exact and much faster.
    #[inline(always)]
    pub(super) fn unsigned_quotient(self) -> u64 {
        match (self.a.u(), self.b.u()) {
            (_, 0) => u64::MAX,
            (a, b) if self.out.width() <= 32 => {
                truncated(f64::from(a as u32) / f64::from(b as u32))
            }
            (a, b) => a / b,
        }
    }

    #[inline(always)]
    pub(super) fn signed_quotient(self) -> u64 {
        match (self.a.s(), self.b.s()) {
            (_, 0) => u64::MAX,
            (a, b) if self.out.width() <= 32 => {
                truncated(f64::from(a as i32) / f64::from(b as i32))
            }
            (a, b) => a.wrapping_div(b) as u64,
        }
    }

    #[inline(always)]
    pub(super) fn remainder(self, quotient: u64) -> u64 {
        self.a.u().wrapping_sub(quotient.wrapping_mul(self.b.u()))
    }

    /// The remainder that has the sign of the divisor.
    #[inline(always)]
    pub(super) fn modulo(self) -> u64 {
        let remainder = Lane::new(self.out, self.remainder(self.signed_quotient()));
        let crosses = remainder.u() != 0 && (remainder.s() < 0) != (self.b.s() < 0);
        remainder.u().wrapping_add(if crosses { self.b.u() } else { 0 })
    }

    /// The integer for a float, in a type whose range starts at `least`. NaN gives 0.
    #[inline(always)]
    pub(super) fn float_to_int(self, least: i128) -> u64 {
        let (value, greatest) = (self.whole(self.a.f()), least + i128::from(self.out.mask()));
        match self.out.width() {
            _ if value.is_nan() => 0,
            ..=32 => truncated(value.clamp(least as i64 as f64, greatest as i64 as f64)),
            _ => (value as i128).clamp(least, greatest) as u64,
        }
    }

    #[inline(always)]
    pub(super) fn resize_unsigned(self) -> u64 {
        if self.modifiers.saturate { self.a.u().min(self.out.mask()) } else { self.a.u() }
    }

    #[inline(always)]
    pub(super) fn resize_signed(self) -> u64 {
        if self.modifiers.saturate {
            self.clamp_signed(self.a.s().into())
        } else {
            self.a.s() as u64
        }
    }

    /// The distance of a shift. One that is too long wraps, as it does on GPUs.
    #[inline(always)]
    pub(super) fn distance(self) -> u32 {
        (self.b.u() % u64::from(self.a.ty.width())) as u32
    }

    /// The signed result nearest to `value`.
    #[inline(always)]
    pub(super) fn clamp_signed(self, value: i128) -> u64 {
        let limit = i128::from(self.out.sign_bit());
        value.clamp(-limit, limit - 1) as u64
    }

    /// The unsigned result nearest to `value`.
    pub(super) fn clamp_unsigned(self, value: i128) -> u64 {
        value.clamp(0, self.out.mask().into()) as u64
    }
}

pub(super) fn floor_div(a: i128, b: i128) -> i128 {
    (a * b.signum()).checked_div_euclid(b.abs()).unwrap_or(-1)
}

/// A negative power rounds toward zero.
pub(super) fn power(base: i64, exponent: i64) -> u64 {
    if exponent < 0 && base.unsigned_abs() != 1 {
        return 0;
    }
    let square_and_multiply = |power: i64, bit: u32| {
        power.wrapping_mul(power).wrapping_mul(if exponent >> bit & 1 == 1 { base } else { 1 })
    };
    (0..64).rev().fold(1, square_and_multiply) as u64
}

/// The number of the highest set bit, or all ones if there is none.
#[inline(always)]
pub(super) fn highest_bit(bits: u64) -> u64 {
    63_u64.wrapping_sub(bits.leading_zeros().into())
}

/// The number whose lowest `count` bits are set.
#[inline(always)]
pub(super) fn ones(count: u64) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}

/// The lowest `count` bits, read as signed.
#[inline(always)]
pub(super) fn sign_extend(bits: u64, count: u64) -> u64 {
    let spare = 64 - count.clamp(1, 64);
    if count == 0 { 0 } else { ((bits << spare) as i64 >> spare) as u64 }
}
