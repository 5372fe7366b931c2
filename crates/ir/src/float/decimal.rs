//! The decimal digits that MLIR prints for a float.
//!
//! They are not always the nearest ones. MLIR takes the exact decimal expansion, cuts it down to
//! about the wanted length by an estimate from its size in bits, and only then rounds by the next
//! digit, if one is left. The same estimate is made here, so the text is the same.

use std::f64::consts::LOG2_10;

/// How many digits are tried first.
pub(super) const SHORT_DIGITS: usize = 6;

/// The most zeros that a spelling without an exponent may pad with.
const MOST_ZEROS: i32 = 3;

/// A number as digits times a power of ten. Only zero itself ends in a zero.
pub(super) struct Decimal {
    is_negative: bool,
    digits: u128,
    power: i32,
}

impl Decimal {
    /// A finite `value` in at most `most` digits.
    pub fn new(value: f64, most: usize) -> Option<Self> {
        let is_negative = value.is_sign_negative();
        if value == 0.0 {
            return Some(Self { is_negative, digits: 0, power: 0 });
        }
        let (mut digits, mut power) = leading_digits(value.abs(), most as i32)?;
        if let excess @ 1.. = (digits.ilog10() + 1).saturating_sub(most as u32) {
            digits = (digits / 10u128.pow(excess - 1) + 5) / 10;
            power += excess as i32;
        }
        while (digits as u64).is_multiple_of(10) {
            (digits, power) = (digits / 10, power + 1);
        }
        Some(Self { is_negative, digits, power })
    }

    /// The sign, the digits, and the power of ten that the first digit stands for.
    fn parts<'a>(&self, buffer: &'a mut itoa::Buffer) -> (&'static str, &'a str, i32) {
        let digits = buffer.format(self.digits as u64);
        (if self.is_negative { "-" } else { "" }, digits, self.power + digits.len() as i32 - 1)
    }

    /// `1.500000e+00`.
    pub fn padded(&self) -> String {
        let (mut digit_buffer, mut power_buffer) = (itoa::Buffer::new(), itoa::Buffer::new());
        let (sign, digits, power) = self.parts(&mut digit_buffer);
        let (first, rest) = digits.split_at(1);
        let mark = match power {
            ..=-10 => "e-",
            -9..0 => "e-0",
            0..10 => "e+0",
            10.. => "e+",
        };
        let zeros = &"000000"[rest.len()..];
        [sign, first, ".", rest, zeros, mark, power_buffer.format(power.abs())].concat()
    }

    /// `12.5`, `0.00125`, `1250` or `1.25E-7`, for a number that was given `most` digits.
    pub fn natural(&self, most: usize) -> String {
        let mut buffer = itoa::Buffer::new();
        let (sign, digits, power) = self.parts(&mut buffer);
        let zeros = |count: i32| &"000"[..count as usize];
        if self.power > MOST_ZEROS || power >= most as i32 || power < -MOST_ZEROS {
            let (first, rest) = digits.split_at(1);
            format!("{sign}{first}.{}E{power:+}", if rest.is_empty() { "0" } else { rest })
        } else if self.power >= 0 {
            [sign, digits, zeros(self.power)].concat()
        } else if power >= 0 {
            let (whole, fraction) = digits.split_at(power as usize + 1);
            [sign, whole, ".", fraction].concat()
        } else {
            [sign, "0.", zeros(-power - 1), digits].concat()
        }
    }
}

/// The exact expansion of a positive `value`, cut down to at least `least` digits, and the power
/// of ten that its last digit stands for.
fn leading_digits(value: f64, least: i32) -> Option<(u128, i32)> {
    let bits = value.to_bits();
    let mantissa = bits & ((1 << 52) - 1) | u64::from(value.is_normal()) << 52;
    let odd = u128::from(mantissa >> mantissa.trailing_zeros());
    let twos = (bits >> 52).max(1) as i32 - 1075 + mantissa.trailing_zeros() as i32;
    // The whole expansion is the integer `value * 10^places`.
    let places = (-twos).max(0);
    let size = match places {
        0 => odd.ilog2() as i32 + twos + 1,
        _ => (value.log2() + f64::from(places) * LOG2_10) as i32 + 1,
    };
    // 196/59 is a little over the number of bits in a digit.
    let dropped = (size - (least * 196 + 58) / 59).max(0) * 59 / 196;
    let tens = places - dropped;
    Some((scaled(odd, twos, tens).or_else(|| scaled_by_text(value, tens))?, -tens))
}

/// `value * 10^tens`, rounded down, for the few values that are too large or small for [`scaled`].
fn scaled_by_text(value: f64, tens: i32) -> Option<u128> {
    // No float has a run of nines so long that rounding this far out reaches the digits we keep.
    let text = format!("{value:.60e}").replace('.', "");
    let (digits, power) = text.split_once('e')?;
    digits.get(..usize::try_from(power.parse::<i32>().ok()? + 1 + tens).ok()?)?.parse().ok()
}

/// `odd * 2^twos * 10^tens`, rounded down, unless that takes over 128 bits.
fn scaled(odd: u128, twos: i32, tens: i32) -> Option<u128> {
    let (fives, shift) = (5u128.checked_pow(tens.unsigned_abs())?, twos + tens);
    let (scaled, shift) = match odd.checked_mul(fives) {
        _ if tens < 0 => (odd, shift),
        Some(product) => (product, shift),
        // The low word of a longer product would be shifted out in any case.
        None => (odd * (fives >> 64) + ((odd * u128::from(fives as u64)) >> 64), shift + 64),
    };
    let shifted = match shift {
        0.. => scaled.checked_mul(2u128.checked_pow(shift.unsigned_abs())?)?,
        _ => scaled.checked_shr(shift.unsigned_abs())?,
    };
    Some(if tens >= 0 { shifted } else { shifted / fives }).filter(|&it| it > 0)
}
