//! Quoted strings, and the names that may be quoted.

use std::borrow::Cow;

use super::Parser;
use crate::{Error, Ident, Place, Result};

impl<'a> Parser<'a> {
    /// Reads a quoted string, and returns its bytes.
    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (bytes, mut at) = (self.bytes(), self.position + 1);
        let mut unescaped = Vec::new();
        loop {
            let end =
                memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]).map_or(bytes.len(), |it| at + it);
            match self.byte(end) {
                b'"' => {
                    self.advance_to(end + 1);
                    if unescaped.is_empty() {
                        return Ok(bytes[at..end].into());
                    }
                    unescaped.extend_from_slice(&bytes[at..end]);
                    return Ok(unescaped.into());
                }
                b'\\' => {
                    let (byte, length) = self.escape(end)?;
                    unescaped.extend_from_slice(&bytes[at..end]);
                    unescaped.push(byte);
                    at = end + length;
                }
                _ => return Err(self.error("this string has no closing `\"` on its line")),
            }
        }
    }

    /// The byte that the escape at `at` stands for, and the escape's length.
    fn escape(&self, at: usize) -> Result<(u8, usize)> {
        let digit = |offset| char::from(self.byte(at + offset)).to_digit(16);
        match (self.byte(at + 1), digit(1), digit(2)) {
            (_, Some(high), Some(low)) => Ok(((high << 4 | low) as u8, 3)),
            (b'n', ..) => Ok((b'\n', 2)),
            (b't', ..) => Ok((b'\t', 2)),
            (byte @ (b'"' | b'\\'), ..) => Ok((byte, 2)),
            _ => Err(Error::new("unknown escape in a string")
                .with_help(r#"write `\\`, `\"`, `\n`, `\t`, or `\` and two hex digits"#)
                .at(Place::Text(at as u32))),
        }
    }

    /// Reads a bare word or a quoted string.
    pub fn keyword_or_string(&mut self, what: &str) -> Result<Ident> {
        let text = match self.peek() {
            b'"' => self.string()?,
            _ => self.keyword(what)?.as_bytes().into(),
        };
        Ok(self.ir.ident(text))
    }

    /// Reads `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Result<Ident> {
        if self.peek() != b'@' {
            return Err(self.expected("a symbol such as `@name`"));
        }
        self.position += 1;
        self.token_end = self.position;
        self.keyword_or_string("a name after `@`")
    }
}
