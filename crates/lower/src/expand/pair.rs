//! Arithmetic on 64-bit integers that are held as two words.
//!
//! No formula branches or loops: carries and corrections are selects, so all threads run the same code.

use std::ops::{Add, Mul, Neg, Sub};

use spirelet_ir::{Dict, OpKind, Type};
use spirelet_sources::arith;

use super::bits::bit_length;
use crate::emit::Term;

#[derive(Clone, Copy)]
pub(super) struct Pair<'e> {
    pub low: Term<'e>,
    pub high: Term<'e>,
}

impl<'e> Pair<'e> {
    /// A boolean or a word, zero-extended.
    pub fn of(term: Term<'e>) -> Self {
        let low = term.resized(Type::I32);
        Self { low, high: low.lit(0) }
    }

    pub fn lit(self, value: i64) -> Self {
        Self {
            low: self.low.lit(value & 0xffff_ffff),
            high: self.low.lit(value >> 32 & 0xffff_ffff),
        }
    }

    /// An op on each of the two words.
    pub fn bitwise(self, kind: OpKind, other: Self) -> Self {
        Self { low: self.low.binary(kind, other.low), high: self.high.binary(kind, other.high) }
    }

    /// This value, but `other` where `condition` holds.
    pub fn unless(self, condition: Term<'e>, other: Self) -> Self {
        let Self { low, high } = self;
        Self { low: low.unless(condition, other.low), high: high.unless(condition, other.high) }
    }

    pub fn is_zero(self) -> Term<'e> {
        (self.low | self.high).equals(0)
    }

    pub fn is_negative(self) -> Term<'e> {
        self.high.less(0)
    }

    pub fn abs(self) -> Self {
        self.unless(self.is_negative(), -self)
    }

    /// Signed.
    pub fn less(self, other: Self) -> Term<'e> {
        self.high.less(other.high) | self.high.equals(other.high) & self.low.below(other.low)
    }

    /// Unsigned.
    pub fn below(self, other: Self) -> Term<'e> {
        self.high.below(other.high) | self.high.equals(other.high) & self.low.below(other.low)
    }

    /// The position just above the highest set bit.
    pub fn bit_length(self) -> Term<'e> {
        bit_length(self.low).unless(self.high.differs(0), bit_length(self.high) + 32)
    }

    /// `count` is below 64. The bits that change words move in two steps, since no word can be
    /// shifted by 32.
    pub fn shifted_left(self, count: Term<'e>) -> Self {
        let within = count & 31;
        let low = self.low << within;
        let high = self.high << within | self.low >> 1 >> (within ^ 31);
        Self { low, high }.unless(count.greater(31), Self { low: low.lit(0), high: low })
    }

    /// `kind` is `arith.shrui` or `arith.shrsi`.
    pub fn shifted_right(self, kind: OpKind, count: Term<'e>) -> Self {
        let within = count & 31;
        let low = self.low >> within | self.high << 1 << (within ^ 31);
        let high = self.high.binary(kind, within);
        let fill = self.high.binary(kind, 31).binary(kind, 1);
        Self { low, high }.unless(count.greater(31), Self { low: high, high: fill })
    }

    /// The upper 64 bits of an unsigned product.
    pub fn upper_product(self, other: Self) -> Self {
        let first = product(self.low, other.high) + Self::of(product(self.low, other.low).high);
        let second = product(self.high, other.low) + Self::of(first.low);
        product(self.high, other.high) + Self::of(first.high) + Self::of(second.high)
    }

    /// The unsigned quotient and remainder, with no loop. A divisor of two words is cut to its
    /// leading 32 bits, which gives the quotient or one more.
    pub fn divided(self, divisor: Self) -> [Self; 2] {
        let is_long = divisor.high.differs(0);
        let zeros = -bit_length(divisor.high) + 32;
        let word = divisor.low.unless(is_long, divisor.shifted_left(zeros).high);
        let halved = self.shifted_right(arith::ShRUI, word.lit(1));
        let low = Self { high: self.high % word, ..self }.unless(is_long, halved).over_word(word);
        let estimate = (low >> (!zeros & 31)).binary(arith::MaxUI, 1) - 1;
        let quotient = Self { low, high: self.high / word }.unless(is_long, Self::of(estimate));
        let rest = self - quotient * divisor;
        let is_short = !rest.below(divisor);
        [quotient + Self::of(is_short), rest.unless(is_short, rest - divisor)]
    }

    /// A quotient that fits in a word, by long division in two digits of 16 bits.
    fn over_word(self, divisor: Term<'e>) -> Term<'e> {
        let zeros = -bit_length(divisor) + 32;
        let (dividend, divisor) = (self.shifted_left(zeros), divisor << zeros);
        // With the divisor's top bit set, a guess from its upper half is at most 2 too large.
        let digit = |upper: Term<'e>, next: Term<'e>| {
            let mut guess = (upper / (divisor >> 16)).binary(arith::MinUI, 0xffff);
            let mut rest =
                Self { low: upper << 16 | next, high: upper >> 16 } - product(guess, divisor);
            for _ in 0..2 {
                guess = guess.unless(rest.is_negative(), guess - 1);
                rest = rest.unless(rest.is_negative(), rest + Self::of(divisor));
            }
            (guess, rest.low)
        };
        let (first, rest) = digit(dividend.high, dividend.low >> 16);
        first << 16 | digit(rest, dividend.low & 0xffff).0
    }

    /// The quotient rounded toward zero, and its remainder.
    pub fn divided_with_signs(self, divisor: Self) -> [Self; 2] {
        let [quotient, rest] = self.abs().divided(divisor.abs());
        let signs_differ = (self.high ^ divisor.high).less(0);
        [quotient.unless(signs_differ, -quotient), rest.unless(self.is_negative(), -rest)]
    }
}

/// The whole unsigned product of two words.
fn product<'e>(a: Term<'e>, b: Term<'e>) -> Pair<'e> {
    let words = a.emitter.op_with(arith::MulUIExtended, &[a, b], &[a.ty; 2], Dict::EMPTY);
    Pair { low: words[0], high: words[1] }
}

impl Add for Pair<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let low = self.low + other.low;
        Self { low, high: self.high + other.high + low.below(self.low).resized(Type::I32) }
    }
}

impl Sub for Pair<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let borrow = self.low.below(other.low).resized(Type::I32);
        Self { low: self.low - other.low, high: self.high - other.high - borrow }
    }
}

impl Mul for Pair<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let Self { low, high } = product(self.low, other.low);
        Self { low, high: high + self.low * other.high + self.high * other.low }
    }
}

impl Neg for Pair<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.lit(0) - self
    }
}
