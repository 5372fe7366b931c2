//! How any name from a binary is spelled after `%`, and read back.
//!
//! A byte that cannot stand there becomes `$` and two hex digits. A final `.N` only makes the
//! spelling unique, and is not part of the name. `%0` and `%arg0` stand for no name.

use std::borrow::Cow;
use std::fmt::Write;

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_anonymous(spelling: &str) -> bool {
    is_number(spelling.strip_prefix("arg").unwrap_or(spelling))
}

fn without_suffix(spelling: &str) -> &str {
    let digits = spelling.bytes().rev().take_while(u8::is_ascii_digit).count();
    spelling[..spelling.len() - digits].strip_suffix('.').filter(|_| digits > 0).unwrap_or(spelling)
}

fn escaped_byte(rest: &[u8]) -> Option<u8> {
    let &[b'$', high, low, ..] = rest else { return None };
    Some((char::from(high).to_digit(16)? << 4 | char::from(low).to_digit(16)?) as u8)
}

/// Appends the spelling of `name`, and says whether it needs a suffix even when it is unique.
pub(crate) fn encode(name: &[u8], out: &mut String) -> bool {
    let start = out.len();
    for (at, &byte) in name.iter().enumerate() {
        let plain = match byte {
            b'0'..=b'9' => at > 0,
            b'$' => escaped_byte(&name[at..]).is_none(),
            _ => byte.is_ascii_alphabetic() || b"_.-".contains(&byte),
        };
        if plain {
            out.push(byte.into());
        } else {
            _ = write!(out, "${byte:02X}");
        }
    }
    let spelling = &out[start..];
    spelling.is_empty() || is_anonymous(spelling) || without_suffix(spelling) != spelling
}

/// The name that `spelling` stands for.
#[inline]
pub(crate) fn decode(spelling: &str) -> Option<Cow<'_, [u8]>> {
    if is_anonymous(spelling) {
        return None;
    }
    let mut rest = without_suffix(spelling).as_bytes();
    if !rest.contains(&b'$') {
        return Some(rest.into());
    }
    let mut name = Vec::new();
    while let Some(&first) = rest.first() {
        let escaped = escaped_byte(rest);
        name.push(escaped.unwrap_or(first));
        rest = &rest[if escaped.is_some() { 3 } else { 1 }..];
    }
    Some(name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_reads_back() {
        let cases: [(&[u8], &str); 9] = [
            (b"color", "color"),
            (b"$Globals", "$Globals"),
            (b"$41", "$2441"),
            (b"a b\xFF", "a$20b$FF"),
            (b"2d", "$32d"),
            (b"arg0", "arg0.0"),
            (b"idx.1", "idx.1.0"),
            (b"in.var.COLOR", "in.var.COLOR"),
            (b"", ".0"),
        ];
        for (name, expected) in cases {
            let mut spelling = String::new();
            if encode(name, &mut spelling) {
                spelling.push_str(".0");
            }
            assert_eq!(spelling, expected);
            assert_eq!(decode(&spelling).as_deref(), Some(name));
        }
        assert_eq!(decode("arg12"), None);
        assert_eq!(decode("7"), None);
    }
}
