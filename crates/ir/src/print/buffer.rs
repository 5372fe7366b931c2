//! The text being written. It is kept as bytes, so that a short piece can be added by copying a
//! fixed number of them, which needs no call.

use std::fmt;
use std::ops::{Deref, DerefMut};

/// Bytes that are always whole characters by the time that they are read.
#[derive(Clone, Default)]
pub(super) struct TextBuffer(Vec<u8>);

impl TextBuffer {
    #[inline(always)]
    pub fn push_str(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    pub fn push_char(&mut self, character: char) {
        self.push_str(character.encode_utf8(&mut [0; 4]));
    }

    /// Adds the first `length` of `bytes`.
    #[inline(always)]
    pub fn push_first<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        let end = self.0.len() + length;
        self.0.extend_from_slice(bytes);
        self.0.truncate(end);
    }

    /// Takes the text from `start` on.
    pub fn take_from(&mut self, start: usize) -> String {
        Self(self.0.split_off(start)).into_string()
    }

    pub fn into_string(self) -> String {
        String::from_utf8(self.0).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into())
    }
}

impl Deref for TextBuffer {
    type Target = Vec<u8>;

    #[inline(always)]
    fn deref(&self) -> &Vec<u8> {
        &self.0
    }
}

impl DerefMut for TextBuffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }
}

impl fmt::Write for TextBuffer {
    #[inline(always)]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
