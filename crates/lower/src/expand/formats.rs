//! Converts between `f32` and the narrower float formats, exactly, in integer arithmetic.
//!
//! A normal number has its bits shifted and its exponent rebiased. A subnormal one is a whole number
//! of the format's least steps, so it is scaled as an `f32` instead, which no device flushes to zero.

use spirelet_dialect::op::gl;
use spirelet_ir::{FloatKind, Type};
use spirelet_sources::arith;

use crate::emit::Term;

/// The bits of an `f32`: how many are after the point, its exponent's bias, and its infinity.
const DIGITS: i64 = 23;
const BIAS: i64 = 127;
const INFINITY: i64 = 0x7f80_0000;

/// What a format has besides finite numbers.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// The largest exponent is for infinities and NaNs.
    Ieee,
    /// All ones is the NaN, and stands for overflow too.
    LastIsNan,
    /// The same, but the NaN takes the place of -0.
    NegativeZeroIsNan,
}

#[derive(Clone, Copy)]
pub(super) struct Format {
    width: i64,
    /// The bits after the point.
    digits: i64,
    bias: i64,
    specials: Specials,
}

impl Format {
    pub fn of(kind: FloatKind) -> Option<Self> {
        use Specials::{Ieee, LastIsNan, NegativeZeroIsNan};
        let (digits, bias, specials) = match kind {
            FloatKind::F16 => (10, 15, Ieee),
            FloatKind::BF16 => (7, BIAS, Ieee),
            FloatKind::F8E5M2 => (2, 15, Ieee),
            FloatKind::F8E4M3 => (3, 7, Ieee),
            FloatKind::F8E3M4 => (4, 3, Ieee),
            FloatKind::F8E4M3FN => (3, 7, LastIsNan),
            FloatKind::F8E5M2FNUZ => (2, 16, NegativeZeroIsNan),
            FloatKind::F8E4M3FNUZ => (3, 8, NegativeZeroIsNan),
            FloatKind::F8E4M3B11FNUZ => (3, 11, NegativeZeroIsNan),
            _ => return None,
        };
        Some(Self { width: kind.width().into(), digits, bias, specials })
    }

    /// Whether it has the range of an `f32`, and so is the upper bits of one.
    pub fn is_wide(self) -> bool {
        self.bias == BIAS
    }

    /// The least normal number.
    pub fn least(self) -> f64 {
        2_f64.powi(1 - self.bias as i32)
    }

    /// How many of the least subnormal number make 1.
    fn steps(self) -> f64 {
        f64::from(1 << self.digits) / self.least()
    }

    fn sign(self) -> i64 {
        1 << (self.width - 1)
    }

    /// What a number that is too large becomes, less its sign.
    fn overflow(self) -> i64 {
        match self.specials {
            Specials::Ieee => self.sign() - (1 << self.digits),
            Specials::LastIsNan => self.sign() - 1,
            Specials::NegativeZeroIsNan => self.sign(),
        }
    }

    /// The `f32` that the bits stand for.
    pub fn decode(self, bits: Term<'_>) -> Term<'_> {
        let (bits, shift) = (bits.resized(Type::I32), DIGITS - self.digits);
        if self.is_wide() {
            return (bits << shift).bitcast(Type::F32);
        }
        let magnitude = bits & (self.sign() - 1);
        let subnormal = magnitude.cast(arith::UIToFP, Type::F32) * self.steps().recip();
        let finite = ((magnitude << shift) + ((BIAS - self.bias) << DIGITS))
            .unless(magnitude.less(1_i64 << self.digits), subnormal.bitcast(Type::I32));
        let whole = match self.specials {
            Specials::NegativeZeroIsNan => finite.unless(bits.equals(self.sign()), -1),
            _ => {
                finite.unless(magnitude.greater(self.overflow() - 1), magnitude << shift | INFINITY)
            }
        };
        (whole | (bits & self.sign()) << (32 - self.width)).bitcast(Type::F32)
    }

    /// The bits of the number that is nearest to an `f32`, with ties to even, as an `i32`.
    pub fn encode<'e>(self, single: Term<'e>) -> Term<'e> {
        let (bits, shift) = (single.bitcast(Type::I32), DIGITS - self.digits);
        let rounded =
            |bits: Term<'e>| (bits + ((1_i64 << (shift - 1)) - 1) + (bits >> shift & 1)) >> shift;
        let magnitude = bits & 0x7fff_ffff;
        if self.is_wide() {
            return rounded(bits).unless(magnitude.greater(INFINITY), self.sign() - 1);
        }
        let rebias = (BIAS - self.bias) << DIGITS;
        let steps = (magnitude.bitcast(Type::F32) * self.steps()).unary(gl::RoundEven);
        let size = rounded(magnitude - rebias)
            .binary(arith::MinUI, self.overflow())
            .unless(magnitude.less(rebias + (1 << DIGITS)), steps.cast(arith::FPToUI, Type::I32));
        let sign = bits >> (32 - self.width) & self.sign();
        match self.specials {
            Specials::Ieee => {
                size.unless(magnitude.greater(INFINITY), self.overflow() | 1 << (self.digits - 1))
                    | sign
            }
            Specials::LastIsNan => size | sign,
            Specials::NegativeZeroIsNan => (size | sign).unless(size.equals(0), 0),
        }
    }
}

/// Of the two `f32`s around an exact result, the odd one, given the nearest and which way the
/// result lies from it. Rounding that once more is the same as rounding the result.
pub(super) fn to_odd<'e>(nearest: Term<'e>, is_less: Term<'e>, is_more: Term<'e>) -> Term<'e> {
    let bits = nearest.bitcast(Type::I32);
    let is_smaller = bits.less(0).select(is_more, is_less);
    let toward_zero = bits - is_smaller.resized(Type::I32);
    (toward_zero | (is_less | is_more).resized(Type::I32)).bitcast(Type::F32)
}
