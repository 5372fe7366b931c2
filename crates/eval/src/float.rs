//! Float formats, and rounding to them.
//!
//! All arithmetic is done in `f64` and then rounded. For the basic operations that gives the
//! correctly rounded result in each narrower format too, since `f64` has over twice their
//! precision. Where it would not, [`FloatFormat::encode_inexact`] also takes what `f64` lost.

use spirelet_grammar::{FPEncoding, FPRoundingMode};

/// A whole number that is added to this shows in the low bits of the sum.
const TWO_TO_52: f64 = (1_u64 << 52) as f64;

/// A float format that SPIR-V has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFormat {
    /// IEEE 754's 16-bit format.
    F16,
    /// The upper half of an `f32`.
    BF16,
    /// IEEE 754's 32-bit format.
    F32,
    /// IEEE 754's 64-bit format.
    F64,
    /// Four bits of exponent and three of fraction. It has no infinity, and one NaN of each sign.
    E4M3,
    /// The upper half of an `f16`.
    E5M2,
}

/// Which way a result goes when it lies between two values of its type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To the nearest float, and toward zero for a conversion to an integer.
    #[default]
    Unstated,
    /// To the nearest, with ties to the even one.
    NearestEven,
    /// To the nearest, with ties away from zero.
    NearestAway,
    /// Toward zero.
    TowardZero,
    /// Toward positive infinity.
    Upward,
    /// Toward negative infinity.
    Downward,
}

impl Rounding {
    /// What an `FPRoundingMode` decoration asks for.
    pub fn of(mode: FPRoundingMode) -> Self {
        match mode {
            FPRoundingMode::RTZ => Self::TowardZero,
            FPRoundingMode::RTP => Self::Upward,
            FPRoundingMode::RTN => Self::Downward,
            _ => Self::NearestEven,
        }
    }

    /// Whether a float result is the one that the host's arithmetic gives.
    #[inline(always)]
    pub(crate) fn is_usual(self) -> bool {
        matches!(self, Self::Unstated | Self::NearestEven)
    }

    /// Whether every inexact number of this sign goes away from zero, or `None` if that depends on
    /// which neighbour is nearer.
    #[inline(always)]
    fn goes_outward(self, is_negative: bool) -> Option<bool> {
        match self {
            Self::Unstated | Self::NearestEven | Self::NearestAway => None,
            Self::TowardZero => Some(false),
            Self::Upward => Some(!is_negative),
            Self::Downward => Some(is_negative),
        }
    }

    /// `value` rounded to a whole number.
    #[inline(always)]
    pub(crate) fn to_whole(self, value: f64) -> f64 {
        match self {
            Self::Unstated | Self::NearestEven => value.round_ties_even(),
            Self::NearestAway => value.round(),
            Self::TowardZero => value.trunc(),
            Self::Upward => value.ceil(),
            Self::Downward => value.floor(),
        }
    }
}

impl FloatFormat {
    /// The format that an `OpTypeFloat` declares.
    pub fn of(width: u32, encoding: Option<u32>) -> Option<Self> {
        Some(match (width, encoding.map(FPEncoding)) {
            (16, None) => Self::F16,
            (32, None) => Self::F32,
            (64, None) => Self::F64,
            (16, Some(FPEncoding::BFloat16KHR)) => Self::BF16,
            (8, Some(FPEncoding::Float8E4M3EXT)) => Self::E4M3,
            (8, Some(FPEncoding::Float8E5M2EXT)) => Self::E5M2,
            _ => return None,
        })
    }

    /// The width in bits.
    #[inline(always)]
    pub const fn width(self) -> u32 {
        match self {
            Self::E4M3 | Self::E5M2 => 8,
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    #[inline(always)]
    pub(crate) const fn fraction_bits(self) -> u32 {
        match self {
            Self::E5M2 => 2,
            Self::E4M3 => 3,
            Self::BF16 => 7,
            Self::F16 => 10,
            Self::F32 => 23,
            Self::F64 => 52,
        }
    }

    /// The exponent of the least normal number.
    #[inline(always)]
    const fn least_exponent(self) -> i32 {
        2 - (1 << (self.width() - self.fraction_bits() - 2))
    }

    #[inline(always)]
    const fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    /// The bits that follow those of the largest finite number: infinity, or NaN where there is none.
    #[inline(always)]
    const fn overflow(self) -> u64 {
        match self {
            Self::E4M3 => 0x7F,
            _ => self.sign_bit() - (1 << self.fraction_bits()),
        }
    }

    /// The bits of every computed NaN. Processors differ in the sign and payload that they give.
    #[inline(always)]
    const fn nan(self) -> u64 {
        self.overflow() | 1 << (self.fraction_bits() - 1)
    }

    /// The largest finite number.
    pub fn largest(self) -> f64 {
        self.decode(self.overflow() - 1)
    }

    /// `bits`, or the zero of the same sign if they are a subnormal number.
    pub(crate) fn flush(self, bits: u64) -> u64 {
        let has_exponent = (bits & !self.sign_bit()) >> self.fraction_bits() != 0;
        if has_exponent { bits } else { bits & self.sign_bit() }
    }

    /// The value of `bits`, which is always exact.
    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            _ => self.decode_narrow(bits as u32).into(),
        }
    }

    #[inline(always)]
    fn decode_narrow(self, bits: u32) -> f32 {
        let (sign_bit, overflow) = (self.sign_bit() as u32, self.overflow() as u32);
        let magnitude = bits & (sign_bit - 1);
        // With its fields moved to those of an `f32`, a number is off by the difference of the biases.
        let moved = f32::from_bits(magnitude << (23 - self.fraction_bits()));
        let scale = f32::from_bits(((253 + self.least_exponent()) as u32) << 23);
        let value = match magnitude {
            _ if magnitude < overflow => moved * scale,
            _ if magnitude == overflow && self != Self::E4M3 => f32::INFINITY,
            _ => f32::NAN,
        };
        if bits & sign_bit == 0 { value } else { -value }
    }

    /// The bits of `value`, rounded.
    #[inline(always)]
    pub fn encode(self, value: f64, rounding: Rounding) -> u64 {
        match self {
            Self::F64 if value.is_nan() => self.nan(),
            Self::F64 => value.to_bits(),
            Self::F32 if rounding.is_usual() => Self::encode_f32(value as f32),
            _ => self.encode_narrow(value, rounding),
        }
    }

    #[inline(always)]
    pub(crate) fn encode_f32(value: f32) -> u64 {
        u64::from(if value.is_nan() { Self::F32.nan() as u32 } else { value.to_bits() })
    }

    #[inline]
    fn encode_narrow(self, value: f64, rounding: Rounding) -> u64 {
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        if !value.is_finite() {
            return if value.is_nan() { self.nan() } else { sign | self.overflow() };
        }
        // Count in units of the last place. A carry out of the fraction then raises the exponent.
        let exponent = ((value.to_bits() >> 52 & 0x7FF) as i32 - 1023).max(self.least_exponent());
        let scale = f64::from_bits(((1023 + self.fraction_bits() as i32 - exponent) as u64) << 52);
        let units =
            (rounding.to_whole(value * scale).abs() + TWO_TO_52).to_bits() - TWO_TO_52.to_bits();
        let below = ((exponent - self.least_exponent()) as u64) << self.fraction_bits();
        let stays_finite = rounding.goes_outward(sign != 0) == Some(false);
        sign | (below + units).min(self.overflow() - u64::from(stays_finite))
    }

    /// The bits of `nearest + error`, rounded once. `nearest` is that sum rounded to an `f64`.
    pub(crate) fn encode_inexact(self, nearest: f64, error: f64, rounding: Rounding) -> u64 {
        if error == 0.0 || !error.is_finite() || !nearest.is_finite() {
            return self.encode(nearest, rounding);
        }
        let other = if error > 0.0 { nearest.next_up() } else { nearest.next_down() };
        let takes_other = match self {
            Self::F64 => rounding.goes_outward(nearest < 0.0) == Some(other.abs() > nearest.abs()),
            // The odd one of two neighbours cannot be mistaken for a tie or for an exact result.
            _ => nearest.to_bits() & 1 == 0,
        };
        self.encode(if takes_other { other } else { nearest }, rounding)
    }
}
