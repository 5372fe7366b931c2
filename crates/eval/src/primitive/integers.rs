//! The integer functions that take more than a line.

use super::Applied;

impl Applied {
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

/// The remainder that has the sign of `b`.
#[inline(always)]
pub(super) fn modulo(a: i64, b: i64) -> i64 {
    let remainder = a.checked_rem(b).unwrap_or(0);
    if remainder != 0 && (remainder < 0) != (b < 0) { remainder + b } else { remainder }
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
