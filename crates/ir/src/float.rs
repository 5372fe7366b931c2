//! Float formats, and the spelling that MLIR gives each value.
//!
//! MLIR tries six significant digits in scientific form. If they do not read back as the same
//! bits, it prints as many as the format needs, and if that has no point, the bits in hex.

use std::fmt::Write;

use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

macro_rules! float_kinds {
    ($($kind:ident $name:literal $width:literal,)*) => {
        /// A float format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum FloatKind {
            $(#[doc = concat!("`", $name, "`.")] $kind,)*
        }

        impl FloatKind {
            /// The name of the type.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }

            /// The format with this name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$kind),)* _ => None }
            }

            /// The width in bits.
            pub fn width(self) -> u32 {
                match self { $(Self::$kind => $width,)* }
            }
        }
    };
}

float_kinds! {
    F16 "f16" 16,
    BF16 "bf16" 16,
    TF32 "tf32" 19,
    F32 "f32" 32,
    F64 "f64" 64,
    F80 "f80" 80,
    F128 "f128" 128,
    F8E4M3FN "f8E4M3FN" 8,
    F8E5M2 "f8E5M2" 8,
    F8E4M3 "f8E4M3" 8,
    F8E3M4 "f8E3M4" 8,
    F8E4M3FNUZ "f8E4M3FNUZ" 8,
    F8E5M2FNUZ "f8E5M2FNUZ" 8,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8,
    F8E8M0FNU "f8E8M0FNU" 8,
    F6E2M3FN "f6E2M3FN" 6,
    F6E3M2FN "f6E3M2FN" 6,
    F4E2M1FN "f4E2M1FN" 4,
}

/// Evaluates `$body` with `$format` naming the soft float for `$kind`, if SPIR-V has that kind.
macro_rules! with_format {
    ($kind:expr, $format:ident => $body:expr) => {
        with_format!($kind, $format => $body;
            F16 Half, BF16 BFloat, F32 Single, F64 Double, F8E4M3FN Float8E4M3FN, F8E5M2 Float8E5M2)
    };
    ($kind:expr, $format:ident => $body:expr; $($variant:ident $soft:ident),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $format = $soft;
                Some($body)
            })*
            _ => None,
        }
    };
}

impl FloatKind {
    /// The bits nearest to `value`. Formats that SPIR-V lacks have no arithmetic, and give `None`.
    pub fn encode(self, value: f64) -> Option<u64> {
        match self {
            Self::F64 => Some(value.to_bits()),
            Self::F32 => Some((value as f32).to_bits().into()),
            _ => with_format!(self, F => convert::<Double, F>(value.to_bits())),
        }
    }

    /// The value of `bits`.
    pub fn decode(self, bits: u64) -> Option<f64> {
        match self {
            Self::F64 => Some(f64::from_bits(bits)),
            Self::F32 => Some(f32::from_bits(bits as u32).into()),
            _ => with_format!(self, F => f64::from_bits(convert::<F, Double>(bits))),
        }
    }

    /// Appends the spelling of `bits`, and says whether it is decimal.
    pub(crate) fn spell(self, bits: u64, out: &mut impl Write) -> bool {
        if self.spell_exact(bits, out).is_some() {
            return true;
        }
        let decimal = with_format!(self, F => spell_rounded::<F>(bits)).flatten();
        match &decimal {
            Some(text) => _ = out.write_str(text),
            None => _ = write!(out, "0x{bits:X}"),
        }
        decimal.is_some()
    }

    /// The fast path, for values with a short exact decimal form: nothing needs rounding.
    fn spell_exact(self, bits: u64, out: &mut impl Write) -> Option<()> {
        let value = self.decode(bits).filter(|value| value.is_finite())?;
        let (significand, exponent) = exact_decimal(value.abs())?;
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(significand);
        let sign = if value.is_sign_negative() { "-" } else { "" };
        let whole_digits = digits.len() as i32 + exponent;
        if digits.len() <= 6 {
            let (first, rest) = digits.split_at(1);
            let power = whole_digits - 1;
            let mark = match power {
                ..=-10 => "e-",
                -9..0 => "e-0",
                0..10 => "e+0",
                10.. => "e+",
            };
            let (zeros, mut buffer) = (&"000000"[rest.len()..], itoa::Buffer::new());
            return write_all(
                out,
                [sign, first, ".", rest, zeros, mark, buffer.format(power.abs())],
            );
        }
        let most_digits = match self {
            Self::F32 => 9,
            Self::F64 => 15,
            _ => return None,
        };
        if digits.len() > most_digits || exponent >= 0 || whole_digits < 0 {
            return None;
        }
        // Six digits may still name an f32 when they are within its rounding error.
        let step = 10u64.pow(digits.len() as u32 - 6);
        let distance = (significand % step).min(step - significand % step);
        if self == Self::F32 && distance << 23 <= significand {
            return None;
        }
        let (whole, fraction) = digits.split_at(whole_digits as usize);
        write_all(out, [sign, if whole.is_empty() { "0" } else { whole }, ".", fraction])
    }
}

/// Formatting would take longer than finding the digits.
fn write_all<const N: usize>(out: &mut impl Write, parts: [&str; N]) -> Option<()> {
    parts.into_iter().try_for_each(|part| out.write_str(part)).ok()
}

fn convert<From: FloatConvert<To>, To: Float>(bits: u64) -> u64 {
    From::from_bits(bits.into()).convert(&mut false).value.to_bits() as u64
}

/// `value` as digits times a power of ten, if 64 bits hold the digits.
fn exact_decimal(value: f64) -> Option<(u64, i32)> {
    if value == 0.0 {
        return Some((0, 0));
    }
    let bits = value.is_normal().then_some(value.to_bits())?;
    let mantissa = bits & ((1 << 52) - 1) | 1 << 52;
    let odd = mantissa >> mantissa.trailing_zeros();
    let power = (bits >> 52) as i32 - 1075 + mantissa.trailing_zeros() as i32;
    let factor = if power < 0 { 5u64 } else { 2 }.checked_pow(power.unsigned_abs())?;
    let (mut digits, mut exponent) = (odd.checked_mul(factor)?, power.min(0));
    while digits % 10 == 0 {
        (digits, exponent) = (digits / 10, exponent + 1);
    }
    Some((digits, exponent))
}

fn spell_rounded<F: Float>(bits: u64) -> Option<String> {
    let value = F::from_bits(bits.into());
    if !value.is_finite() {
        return None;
    }
    // The width is the most zeros to pad with, so 0 forces the scientific form.
    let short = format!("{value:#0$.6}", 0);
    if short.parse::<F>().is_ok_and(|read| read.bitwise_eq(value)) {
        return Some(short);
    }
    Some(value.to_string()).filter(|full| full.contains('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(kind: FloatKind, value: f64) -> String {
        let mut text = String::new();
        kind.spell(kind.encode(value).unwrap(), &mut text);
        text
    }

    #[test]
    fn spells_floats_as_mlir_does() {
        assert_eq!(spelled(FloatKind::F32, 0.1), "1.000000e-01");
        assert_eq!(spelled(FloatKind::F32, -0.0), "-0.000000e+00");
        assert_eq!(spelled(FloatKind::F32, 0.123456789), "0.123456791");
        assert_eq!(spelled(FloatKind::F32, 1234567.0), "0x4996B438");
        assert_eq!(spelled(FloatKind::F16, 1e10), "0x7C00");
        assert_eq!(spelled(FloatKind::F64, 1e-20), "9.9999999999999995E-21");
        assert_eq!(spelled(FloatKind::F64, 123456789.125), "123456789.125");
    }

    #[test]
    fn the_fast_path_agrees_with_soft_floats() {
        let mut taken = 0;
        for kind in [FloatKind::F16, FloatKind::F32, FloatKind::F64] {
            for power in -14..12 {
                for odd in (0..400).map(|n| n * n * 26 + 1) {
                    let bits = kind.encode(f64::from(odd) * 2f64.powi(power)).unwrap();
                    let mut fast = String::new();
                    if kind.spell_exact(bits, &mut fast).is_some() {
                        let slow = with_format!(kind, F => spell_rounded::<F>(bits)).flatten();
                        assert_eq!(Some(fast), slow);
                        taken += 1;
                    }
                }
            }
        }
        assert!(taken > 5000);
    }
}
