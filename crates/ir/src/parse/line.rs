//! Takes a line apart into its names and its *pattern*: the text from the op's name on, with no name
//! after a `%` or a `^`.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use wide::u8x16;

use super::cursor::split_name;
use super::scopes::ValueScopes;
use crate::Value;

const CHUNK: usize = 16;
const MOST_CHUNKS: usize = 32;
const MOST_OPERANDS: usize = 8;
const MOST_LABELS: usize = 2;

/// Patterns are copied, hashed and compared a chunk at a time. Zeros pad the chunk of each sigil.
pub(super) type Chunk = u128;

pub(super) struct Line {
    pattern: [Chunk; MOST_CHUNKS],
    length: usize,
    pub hash: u64,
    operands: [Value; MOST_OPERANDS],
    operand_count: usize,
    /// Where each `^` stands.
    labels: [usize; MOST_LABELS],
    label_count: usize,
    /// Where the line ends, or its ` loc(…)` starts.
    pub end: usize,
    pub has_location: bool,
}

impl Line {
    pub fn new() -> Self {
        Self {
            pattern: [0; MOST_CHUNKS],
            length: 0,
            hash: 0,
            operands: [Value::from_index(0); MOST_OPERANDS],
            operand_count: 0,
            labels: [0; MOST_LABELS],
            label_count: 0,
            end: 0,
            has_location: false,
        }
    }

    /// Reads the line from `start` on, unless it is too long or names a value that is not defined.
    #[inline(never)]
    pub fn scan(&mut self, text: &[u8], start: usize, values: &ValueScopes<'_>) -> Option<()> {
        let (mut rest, mut length, mut hasher) = (text.get(start..)?, 0, hasher());
        (self.operand_count, self.label_count) = (0, 0);
        let last = loop {
            let (chunk, slot) = (rest.first_chunk()?, self.pattern.get_mut(length)?);
            length += 1;
            let Some(sign) = first_sign(chunk) else {
                (*slot, rest) = (Chunk::from_le_bytes(*chunk), &rest[CHUNK..]);
                hasher.write_u128(*slot);
                continue;
            };
            (*slot, rest) = (up_to(Chunk::from_le_bytes(*chunk), sign), &rest[sign + 1..]);
            hasher.write_u128(*slot);
            match chunk[sign] {
                b'%' => {
                    *self.operands.get_mut(self.operand_count)? =
                        values.find(split_name(&mut rest))?;
                    self.operand_count += 1;
                }
                b'^' => {
                    *self.labels.get_mut(self.label_count)? = text.len() - rest.len() - 1;
                    self.label_count += 1;
                    split_name(&mut rest).text.first()?;
                }
                _ => break sign,
            }
        };
        (self.length, self.end, self.has_location) = (length, text.len() - rest.len() - 1, false);
        self.hash = hasher.finish();
        if text[..self.end].last() == Some(&b')') {
            self.drop_location(&text[start..self.end], (length - 1) * CHUNK + last);
        }
        Some(())
    }

    /// Each line has a location of its own, which is read as usual. The pattern ends at `end`.
    #[inline(never)]
    fn drop_location(&mut self, line: &[u8], end: usize) {
        const OPENING: &[u8] = b" loc(";
        let inside = memchr::memrchr3(b'(', b'%', b'^', line).map_or(0, |at| at + 1);
        if line[..inside].ends_with(OPENING) {
            let dropped = line.len() - inside + OPENING.len();
            let (chunk, space) = ((end - dropped) / CHUNK, (end - dropped) % CHUNK);
            self.pattern[chunk] = up_to(self.pattern[chunk], space);
            (self.length, self.end, self.has_location) = (chunk + 1, self.end - dropped, true);
            let mut hasher = hasher();
            self.pattern().iter().for_each(|&chunk| hasher.write_u128(chunk));
            self.hash = hasher.finish();
        }
    }

    #[inline(always)]
    pub fn pattern(&self) -> &[Chunk] {
        &self.pattern[..self.length]
    }

    #[inline(always)]
    pub fn operands(&self) -> &[Value] {
        &self.operands[..self.operand_count]
    }

    #[inline(always)]
    pub fn labels(&self) -> &[usize] {
        &self.labels[..self.label_count]
    }
}

/// Where the first `%`, `^` or line feed stands.
#[inline(always)]
fn first_sign(chunk: &[u8; CHUNK]) -> Option<usize> {
    let equal = |byte| u8x16::new(*chunk).cmp_eq(u8x16::splat(byte));
    let signs = (equal(b'%') | equal(b'^') | equal(b'\n')).move_mask() as u16;
    (signs != 0).then(|| signs.trailing_zeros() as usize)
}

/// A chunk with zeros after its byte `last`.
#[inline(always)]
fn up_to(chunk: Chunk, last: usize) -> Chunk {
    static MASKS: [Chunk; CHUNK] = {
        let (mut masks, mut last) = ([0; CHUNK], 0);
        while last < CHUNK {
            masks[last] = Chunk::MAX >> (8 * (CHUNK - 1 - last));
            last += 1;
        }
        masks
    };
    chunk & MASKS[last]
}

#[inline(always)]
fn hasher() -> impl Hasher {
    FixedState::default().build_hasher()
}
