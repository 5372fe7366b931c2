//! Formats the text of a `DebugPrintf`, so that every device prints the same.
//!
//! The format is C's, with two additions that Vulkan made: `%v3f` prints the lanes of a vector
//! with commas between them, and `%ul` is another spelling of `%lu`. The type of each value comes
//! from the shader, so a length such as `l` changes nothing.

use std::iter::Peekable;
use std::str::Chars;

/// Bounds a width or precision, which come from the shader.
const LONGEST_FIELD: usize = 4096;

/// One scalar that is printed. A vector gives one for each lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PrintedValue {
    /// An integer or a boolean, zero-extended. The format says whether it has a sign.
    Int {
        /// Its bits.
        bits: u64,
        /// Its width, and 32 for a boolean.
        width: u32,
    },
    /// A float of any width.
    Float(f64),
}

/// `format` with each conversion replaced by the next values. One that is malformed or has no
/// value left stays as it is written.
pub fn printf(format: &str, values: &[PrintedValue]) -> String {
    let (mut text, mut rest, mut values) = (String::new(), format, values);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        let parsed = Specifier::parse(after).filter(|(it, _)| it.lanes <= values.len());
        let Some((conversion, length)) = parsed else {
            text.push('%');
            rest = after.strip_prefix('%').unwrap_or(after);
            continue;
        };
        let (lanes, others) = values.split_at(conversion.lanes);
        text += &Vec::from_iter(lanes.iter().map(|&lane| conversion.apply(lane))).join(", ");
        (rest, values) = (&after[length..], others);
    }
    text + rest
}

/// The letter that each value is printed by, or else the first conversion that [`printf`] lacks.
pub fn conversion_letters(mut format: &str) -> Result<Vec<char>, &str> {
    let mut letters = Vec::new();
    while let Some(start) = format.find('%') {
        let (whole, after) = (&format[start..], &format[start + 1..]);
        format = match (after.strip_prefix('%'), Specifier::parse(after)) {
            (Some(rest), _) => rest,
            (_, Some((conversion, length))) => {
                letters.extend(std::iter::repeat_n(conversion.letter, conversion.lanes));
                &after[length..]
            }
            _ => {
                let rest = after.trim_start_matches(|it| "-+ #.*0123456789hlLzjt".contains(it));
                let rest = rest.strip_prefix(|it: char| it.is_ascii_alphabetic()).unwrap_or(rest);
                return Err(&whole[..whole.len() - rest.len()]);
            }
        };
    }
    Ok(letters)
}

/// What follows a `%`.
struct Specifier {
    flags: String,
    width: usize,
    precision: Option<usize>,
    lanes: usize,
    letter: char,
}

fn run_of(chars: &mut Peekable<Chars<'_>>, allowed: &str) -> String {
    std::iter::from_fn(|| chars.next_if(|&it| allowed.contains(it))).collect()
}

fn number(chars: &mut Peekable<Chars<'_>>) -> usize {
    run_of(chars, "0123456789").parse().unwrap_or(0).min(LONGEST_FIELD)
}

impl Specifier {
    /// The conversion at the start of `text`, and its length in bytes.
    fn parse(text: &str) -> Option<(Self, usize)> {
        let chars = &mut text.chars().peekable();
        let (flags, width) = (run_of(chars, "-+ #0"), number(chars));
        let precision = chars.next_if_eq(&'.').map(|_| number(chars));
        let lanes = chars.next_if_eq(&'v').map_or(1, |_| number(chars));
        run_of(chars, "hlzjt");
        let letter = chars.next_if(|&it| "diuoxXcpfFeEgGaA".contains(it))?;
        chars.next_if(|&it| (letter, it) == ('u', 'l'));
        let length = text.len() - chars.map(char::len_utf8).sum::<usize>();
        Some((Self { flags, width, precision, lanes, letter }, length))
    }

    fn apply(&self, value: PrintedValue) -> String {
        let is_float = "fega".contains(self.letter.to_ascii_lowercase());
        let (prefix, digits, may_fill) = match value {
            PrintedValue::Float(value) => self.float(value),
            PrintedValue::Int { bits, width } if is_float => self.float(signed(bits, width) as f64),
            PrintedValue::Int { bits, width } => self.integer(bits, width),
        };
        let room = self.width.saturating_sub(prefix.len() + digits.chars().count());
        let text = if self.flags.contains('-') {
            format!("{prefix}{digits}{}", " ".repeat(room))
        } else if self.flags.contains('0') && may_fill {
            format!("{prefix}{}{digits}", "0".repeat(room))
        } else {
            format!("{}{prefix}{digits}", " ".repeat(room))
        };
        if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let asked = ["+", " "].into_iter().find(|&sign| self.flags.contains(sign));
        if is_negative { "-" } else { asked.unwrap_or("") }
    }

    /// The sign or base, the digits, and whether zeros may stand between them.
    fn integer(&self, bits: u64, width: u32) -> (&'static str, String, bool) {
        let base = |prefix| if self.flags.contains('#') && bits != 0 { prefix } else { "" };
        let value = signed(bits, width);
        let (prefix, digits) = match self.letter {
            'd' | 'i' => (self.sign(value < 0), value.unsigned_abs().to_string()),
            'o' => (base("0"), format!("{bits:o}")),
            'x' | 'X' => (base("0x"), format!("{bits:x}")),
            'p' => ("0x", format!("{bits:x}")),
            'c' => return ("", char::from(bits as u8).into(), false),
            _ => ("", bits.to_string()),
        };
        let least = self.precision.unwrap_or(0);
        (prefix, format!("{digits:0>least$}"), self.precision.is_none())
    }

    /// The same for a float. Under an integer's letter, it is printed as by `%g`.
    fn float(&self, value: f64) -> (&'static str, String, bool) {
        let (size, precision) = (value.abs(), self.precision.unwrap_or(6));
        let digits = match self.letter.to_ascii_lowercase() {
            _ if value.is_nan() => return (self.sign(false), "nan".into(), false),
            _ if value.is_infinite() => "inf".into(),
            'f' => format!("{size:.precision$}"),
            'e' => {
                let (digits, exponent) = scientific(size, precision);
                format!("{digits}e{exponent:+03}")
            }
            'a' => hexadecimal(size),
            _ => general(size, precision.max(1), self.flags.contains('#')),
        };
        (self.sign(value.is_sign_negative()), digits, value.is_finite())
    }
}

fn signed(bits: u64, width: u32) -> i64 {
    let spare = 64 - width.clamp(1, 64);
    (bits as i64) << spare >> spare
}

fn scientific(size: f64, precision: usize) -> (String, i32) {
    let text = format!("{size:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.into(), exponent.parse().unwrap_or(0))
}

/// `%g`: so many significant digits, with an exponent only for the very large and the very small.
fn general(size: f64, significant: usize, keeps_zeros: bool) -> String {
    let trimmed = |digits: String| match digits.contains('.') && !keeps_zeros {
        true => digits.trim_end_matches('0').trim_end_matches('.').into(),
        false => digits,
    };
    let (digits, exponent) = scientific(size, significant - 1);
    match usize::try_from(significant as i32 - 1 - exponent) {
        Ok(decimals) if exponent >= -4 => trimmed(format!("{size:.decimals$}")),
        _ => format!("{}e{exponent:+03}", trimmed(digits)),
    }
}

fn hexadecimal(size: f64) -> String {
    let (exponent, fraction) = ((size.to_bits() >> 52) as i32, size.to_bits() & ((1 << 52) - 1));
    let digits = format!("{}.{fraction:013x}", exponent.min(1));
    let power = if size == 0.0 { 0 } else { exponent.max(1) - 1023 };
    format!("0x{}p{power:+}", digits.trim_end_matches('0').trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use super::PrintedValue::{Float, Int};
    use super::printf;

    #[test]
    fn integers_print_as_in_c() {
        let values = [Int { bits: 0xffff_fffb, width: 32 }; 6];
        assert_eq!(
            printf("%d %u %#x %05d %-4i| %.3ld 100%%", &values),
            "-5 4294967291 0xfffffffb -0005 -5  | -005 100%"
        );
    }

    #[test]
    fn floats_print_as_in_c() {
        let values = [1.5, -1234.5, 0.0001, 1e-5, 1e6, f64::INFINITY, 0.75, 0.0].map(Float);
        assert_eq!(
            printf("%f %.2E %g %g %g %05f %a %g", &values),
            "1.500000 -1.23E+03 0.0001 1e-05 1e+06   inf 0x1.8p-1 0"
        );
    }

    #[test]
    fn vectors_take_a_value_for_each_lane_and_the_rest_stays_text() {
        assert_eq!(printf("(%.1v2f) %d %s é%", &[Float(1.0), Float(2.0)]), "(1.0, 2.0) %d %s é%");
    }
}
