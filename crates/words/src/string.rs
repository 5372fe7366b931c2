//! Literal strings, read in place from their words.

use std::borrow::Cow;
use std::fmt;
use std::str::Utf8Chunk;

/// A literal string. Its bytes need not be UTF-8; `Display` escapes what a terminal should not see.
#[derive(Clone, Copy)]
pub struct Str<'a>(&'a [u32]);

impl<'a> Str<'a> {
    /// The string that starts at `words[0]`, or `None` when no zero byte ends it.
    pub fn read(words: &'a [u32]) -> Option<Self> {
        let last = words.iter().position(|&word| zero_bytes(word) != 0)?;
        Some(Self(&words[..=last]))
    }

    /// The words that hold the string, with its terminator.
    pub fn words(self) -> &'a [u32] {
        self.0
    }

    /// The bytes before the terminator.
    pub fn bytes(self) -> impl Iterator<Item = u8> + Clone + 'a {
        self.0.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
    }

    /// Whether the string has no bytes.
    pub fn is_empty(self) -> bool {
        self.bytes().next().is_none()
    }

    /// Whether the string starts with `prefix`.
    pub fn starts_with(self, prefix: &str) -> bool {
        self.bytes().take(prefix.len()).eq(prefix.bytes())
    }

    /// The bytes before the terminator, in place where the machine is little-endian.
    pub fn to_bytes(self) -> Cow<'a, [u8]> {
        let (true, Some((&last, whole))) = (cfg!(target_endian = "little"), self.0.split_last())
        else {
            return self.bytes().collect();
        };
        let length = 4 * whole.len() + zero_bytes(last).trailing_zeros() as usize / 8;
        Cow::Borrowed(&bytemuck::cast_slice::<u32, u8>(self.0)[..length])
    }

    /// The bytes before the terminator, copied.
    pub fn to_vec(self) -> Vec<u8> {
        self.to_bytes().into_owned()
    }

    /// The string as it is, but for each byte that is not UTF-8, which is written like `\xff`.
    pub fn to_text(self) -> String {
        let piece =
            |chunk: Utf8Chunk<'_>| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
        self.to_vec().utf8_chunks().map(piece).collect()
    }

    /// The string with invalid UTF-8 replaced, for looking names up.
    pub fn to_string_lossy(self) -> String {
        String::from_utf8_lossy(&self.to_vec()).into_owned()
    }
}

/// The words of a literal string, whose `text` must hold no zero byte.
pub fn encode_string(text: &[u8]) -> impl Iterator<Item = u32> {
    let (whole, rest) = text.as_chunks::<4>();
    let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    whole.iter().map(|&word| u32::from_le_bytes(word)).chain([last])
}

/// A number whose lowest set bit is in the first zero byte of `word`, or 0 if there is none.
#[inline]
fn zero_bytes(word: u32) -> u32 {
    word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080
}

impl Default for Str<'_> {
    fn default() -> Self {
        Self(&[0])
    }
}

impl PartialEq for Str<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes().eq(other.bytes())
    }
}

impl PartialEq<&str> for Str<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.bytes().eq(other.bytes())
    }
}

impl fmt::Display for Str<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for chunk in self.to_vec().utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    '\'' | '"' => write!(f, "{character}")?,
                    _ => write!(f, "{}", character.escape_debug())?,
                }
            }
            write!(f, "{}", chunk.invalid().escape_ascii())?;
        }
        Ok(())
    }
}

impl fmt::Debug for Str<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}
