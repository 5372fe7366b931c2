//! Float formats, and the spelling that MLIR gives each value.
//!
//! MLIR tries six significant digits in scientific form. If they do not read back as the same
//! bits, it prints as many as the format needs, and if that has no point, the bits in hex.

mod decimal;

use std::fmt::Write;

use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use self::decimal::{Decimal, SHORT_DIGITS};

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
        let decimal = self.decimal(bits).filter(|text| text.contains('.'));
        match &decimal {
            Some(text) => _ = out.write_str(text),
            None => _ = write!(out, "0x{bits:X}"),
        }
        decimal.is_some()
    }

    /// The decimal spelling of a finite value, in few digits if those read back as it.
    fn decimal(self, bits: u64) -> Option<String> {
        let value = self.decode(bits).filter(|value| value.is_finite())?;
        let short = Decimal::new(value, SHORT_DIGITS)?.padded();
        let digits = match self {
            Self::F32 if short.parse() != Ok(value as f32) => 9,
            Self::F64 if short.parse() != Ok(value) => 17,
            _ => return Some(short),
        };
        Some(Decimal::new(value, digits)?.natural(digits))
    }
}

fn convert<From: FloatConvert<To>, To: Float>(bits: u64) -> u64 {
    From::from_bits(bits.into()).convert(&mut false).value.to_bits() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(kind: FloatKind, value: f64) -> String {
        let mut text = String::new();
        kind.spell(kind.encode(value).unwrap(), &mut text);
        text
    }

    /// The spelling by the soft floats, which print as LLVM's do.
    fn spelled_softly(kind: FloatKind, bits: u64) -> Option<String> {
        with_format!(kind, F => {
            let value = Some(F::from_bits(bits.into())).filter(|value| value.is_finite())?;
            // The width is the most zeros to pad with, so 0 forces the scientific form.
            let short = format!("{value:#0$.SHORT_DIGITS$}", 0);
            let reads_back = short.parse::<F>().is_ok_and(|read| read.bitwise_eq(value));
            if reads_back { short } else { value.to_string() }
        })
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
    fn the_spelling_is_that_of_soft_floats() {
        for kind in [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64] {
            let extremes = (-1074..1024).step_by(23).filter(|_| kind == FloatKind::F64);
            for power in (-150..130).chain(extremes) {
                for n in (0..60).step_by(3) {
                    let dyadic = f64::from(n * n * n * 26 + 1) * 2f64.powf(power.into());
                    let decimal = f64::from(n * n - 7) * 10f64.powi(power / 3);
                    for value in [dyadic, decimal, decimal / 3.0, -0.0] {
                        let bits = kind.encode(value).unwrap();
                        assert_eq!(kind.decimal(bits), spelled_softly(kind, bits));
                    }
                }
            }
        }
    }
}
