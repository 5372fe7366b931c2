//! The float functions that take more than a line, and the rounding of each kind of result.

use super::Application;
use crate::{FloatFormat, Lane, Rounding};

impl Application {
    #[inline(always)]
    fn format(self) -> FloatFormat {
        self.out.format().unwrap_or(FloatFormat::F64)
    }

    #[inline(always)]
    pub(super) fn round(self, value: f64) -> u64 {
        self.format().encode(value, self.modifiers.rounding)
    }

    fn round_inexact(self, nearest: f64, error: f64) -> u64 {
        self.format().encode_inexact(nearest, error, self.modifiers.rounding)
    }

    #[inline(always)]
    pub(super) fn sum(self, x: f64, y: f64) -> u64 {
        match self.modifiers.rounding.is_usual() {
            true => self.round(x + y),
            false => self.round_inexact(x + y, error_of_sum(x, y)),
        }
    }

    #[inline(always)]
    pub(super) fn difference(self, x: f64, y: f64) -> u64 {
        if self.modifiers.rounding.is_usual() { self.round(x - y) } else { self.sum(x, -y) }
    }

    #[inline(always)]
    pub(super) fn product(self, x: f64, y: f64) -> u64 {
        match self.modifiers.rounding.is_usual() {
            true => self.round(x * y),
            false => self.round_inexact(x * y, x.mul_add(y, -(x * y))),
        }
    }

    /// `x * y + z`, rounded after each operation.
    #[inline(always)]
    pub(super) fn rounded_product_plus(self, x: f64, y: f64, z: f64) -> u64 {
        match self.format() {
            FloatFormat::F32 if self.modifiers.rounding.is_usual() => {
                FloatFormat::encode_f32(x as f32 * y as f32 + z as f32)
            }
            format => self.sum(format.decode(self.product(x, y)), z),
        }
    }

    /// `x * y + z`, rounded once.
    #[inline(always)]
    pub(super) fn fused(self, x: f64, y: f64, z: f64) -> u64 {
        match self.format() {
            FloatFormat::F64 => self.round(x.mul_add(y, z)),
            FloatFormat::F32 if self.modifiers.rounding.is_usual() => {
                FloatFormat::encode_f32((x as f32).mul_add(y as f32, z as f32))
            }
            // The product of two narrow floats is exact.
            _ => self.round_inexact(x * y + z, error_of_sum(x * y, z)),
        }
    }

    /// The float for an integer, of which `nearest` is the nearest `f64`.
    #[inline(always)]
    pub(super) fn integer(self, value: i128, nearest: f64) -> u64 {
        if self.a.ty.width() <= f64::MANTISSA_DIGITS || self.modifiers.saturate {
            return self.convert(nearest);
        }
        self.round_inexact(nearest, (value - nearest as i128) as f64)
    }

    #[inline(always)]
    pub(super) fn convert(self, value: f64) -> u64 {
        if !self.modifiers.saturate {
            return self.round(value);
        }
        let largest = self.format().largest();
        self.round(value.clamp(-largest, largest))
    }

    /// `value`, ready for a cast that drops its fraction.
    #[inline(always)]
    pub(crate) fn whole(self, value: f64) -> f64 {
        match self.modifiers.rounding {
            Rounding::Unstated => value,
            rounding => rounding.to_whole(value),
        }
    }
}

/// What `x + y` loses in rounding, which is itself exact.
fn error_of_sum(x: f64, y: f64) -> f64 {
    let sum = x + y;
    let share = sum - x;
    (x - (sum - share)) + (y - share)
}

/// The lesser of two floats, where a number beats NaN and -0 is less than +0.
#[inline(always)]
pub(super) fn least(a: Lane, b: Lane) -> Lane {
    let chosen = if (b.f() < a.f()) | a.f().is_nan() { b.bits } else { a.bits };
    Lane { bits: if a.f() == b.f() { a.bits | b.bits } else { chosen }, ..a }
}

/// The counterpart of [`least`].
#[inline(always)]
pub(super) fn greatest(a: Lane, b: Lane) -> Lane {
    let chosen = if (b.f() > a.f()) | a.f().is_nan() { b.bits } else { a.bits };
    Lane { bits: if a.f() == b.f() { a.bits & b.bits } else { chosen }, ..a }
}

pub(super) fn is_normal(lane: Lane) -> bool {
    let flushed = lane.ty.format().map_or(0.0, |format| format.decode(format.flush(lane.bits)));
    flushed.is_finite() && flushed != 0.0
}

/// The nearest `f16` that is not subnormal.
pub(super) fn quantize(value: f64) -> f64 {
    let half = FloatFormat::F16;
    half.decode(half.flush(half.encode(value, Rounding::NearestEven)))
}

/// The remainder that has the sign of `y`.
pub(super) fn modulo(x: f64, y: f64) -> f64 {
    let remainder = libm::fmod(x, y);
    let crosses = remainder != 0.0 && (remainder < 0.0) != (y < 0.0);
    (if crosses { remainder + y } else { remainder }).copysign(y)
}

pub(super) fn smooth_step(start: f64, end: f64, x: f64) -> f64 {
    let t = ((x - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
