//! `ID=VALUE` and `NAME=VALUE`, with numbers as people type them.

use std::fmt;
use std::str::FromStr;

use spirelet_eval::{FloatFormat, LaneType, Rounding};
use spirelet_words::{Id, Module};

use crate::number::{is_signed, lane_type};

/// A value for the specialization constants that have an id or a name. It stays text until it
/// meets a constant, whose type says how to read it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Setting {
    /// The `SpecId` in decimal, or the name.
    pub constant: String,
    /// The value, such as `64`, `0x10`, `1e-3`, `0.5f` or `true`.
    pub value: String,
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.rsplit_once('=').map(|(constant, value)| (constant.trim(), value.trim()));
        let (constant, value) = parts
            .filter(|(constant, value)| !constant.is_empty() && !value.is_empty())
            .ok_or("expected ID=VALUE or NAME=VALUE, such as 0=64")?;
        Ok(Self { constant: constant.into(), value: value.into() })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.constant, self.value)
    }
}

impl Setting {
    /// Whether it gives the id or the name of a constant.
    pub fn names(&self, id: u32, name: Option<&str>) -> bool {
        self.constant.parse() == Ok(id) || name == Some(&self.constant)
    }

    /// The value's bits in the scalar type `ty`, if it is a value of that type. In a module whose
    /// integers are `signless`, as OpenCL's are, an integer may have either sign.
    pub(crate) fn bits(&self, module: &Module<'_>, ty: Id, signless: bool) -> Option<u64> {
        let text = self.value.to_ascii_lowercase().replace('_', "");
        match lane_type(module, ty)? {
            LaneType::Bool => match text.as_str() {
                "true" | "1" => Some(1),
                "false" | "0" => Some(0),
                _ => None,
            },
            LaneType::Int(width) => {
                let (value, span, signed) =
                    (typed_integer(&text)?, 1_i128 << width, is_signed(module, ty));
                let least = if signed || signless { -span / 2 } else { 0 };
                // Hexadecimal spells out bits, so it may set the sign bit.
                let end = if signed && !text.starts_with("0x") { span / 2 } else { span };
                (least..end).contains(&value).then_some((value & (span - 1)) as u64)
            }
            LaneType::Float(format) => typed_float(&text, format),
        }
    }
}

/// An integer in any base, or a float such as `1e6` that is a whole number.
pub fn typed_integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let digits = digits.trim_end_matches(['u', 'l']);
    let magnitude = match digits.split_at_checked(2) {
        Some(("0x", digits)) => u64::from_str_radix(digits, 16).ok(),
        Some(("0b", digits)) => u64::from_str_radix(digits, 2).ok(),
        _ => digits.parse().ok().or_else(|| {
            let exact = 0.0..(1_u64 << f64::MANTISSA_DIGITS) as f64;
            let value = digits.parse::<f64>().ok()?;
            (value.fract() == 0.0 && exact.contains(&value)).then_some(value as u64)
        }),
    };
    Some(sign * i128::from(magnitude?))
}

/// The nearest float, unless that turns a number into an infinity or into zero.
pub fn typed_float(text: &str, format: FloatFormat) -> Option<u64> {
    let decimal = if text.contains("0x") {
        typed_integer(text)?.to_string()
    } else if text.ends_with("inf") {
        text.to_owned()
    } else {
        ["hf", "lf", "f", "h"]
            .iter()
            .find_map(|it| text.strip_suffix(it))
            .unwrap_or(text)
            .to_owned()
    };
    let bits = match format {
        // By way of 64 bits, the number would be rounded twice.
        FloatFormat::F32 => decimal.parse::<f32>().ok()?.to_bits().into(),
        _ => format.encode(decimal.parse().ok()?, Rounding::NearestEven),
    };
    let kept = format.decode(bits);
    let mantissa = decimal.split('e').next()?;
    let is_lost =
        mantissa.contains(|digit| matches!(digit, '1'..='9')) && (kept == 0.0 || !kept.is_finite());
    (!is_lost).then_some(bits)
}
