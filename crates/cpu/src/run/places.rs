//! Places in memory, and how words and parts of words are read and written there.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::routine::{Register, Space};

/// The memory of one region.
#[derive(Clone, Copy)]
pub(super) enum Area<'a> {
    /// A private variable. Each lane has its own.
    Rows {
        first: Register,
        words: usize,
    },
    Words(&'a [AtomicU32], Owner),
}

/// What the words of an area are part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    /// The buffer at this place among the dispatch's.
    Buffer(usize),
    /// Workgroup memory, from this word on.
    Workgroup(usize),
    PushConstants,
}

impl Area<'_> {
    pub fn bytes(self) -> usize {
        match self {
            Self::Rows { words, .. } => 4 * words,
            Self::Words(words, _) => 4 * words.len(),
        }
    }
}

/// Where one lane's access goes. It may still be beyond the area.
#[derive(Clone, Copy)]
pub(super) struct Aim<'a> {
    pub lane: usize,
    pub space: Space,
    pub region: u32,
    pub area: Area<'a>,
    /// In bytes.
    pub offset: i64,
}

/// The bits of its word that an access of `bytes` bytes at `at` covers.
#[inline(always)]
pub(super) fn covered(at: usize, bytes: u32) -> u32 {
    u32::MAX >> (32 - 8 * bytes) << (at % 4 * 8)
}

#[inline(always)]
pub(super) fn read_shared(words: &[AtomicU32], at: usize, bytes: u32) -> u32 {
    (words[at / 4].load(Relaxed) & covered(at, bytes)) >> (at % 4 * 8)
}

#[inline(always)]
pub(super) fn write_shared(words: &[AtomicU32], owner: Owner, at: usize, bytes: u32, value: u32) {
    write_bits(&words[at / 4], owner, covered(at, bytes), value << (at % 4 * 8));
}

/// Changes the bits of a word that `mask` has.
#[inline(always)]
pub(super) fn write_bits(word: &AtomicU32, owner: Owner, mask: u32, bits: u32) {
    let change = || (word.load(Relaxed) ^ bits) & mask;
    match owner {
        _ if mask == u32::MAX => word.store(bits, Relaxed),
        // Another thread may be writing the rest of the word.
        Owner::Buffer(_) => _ = word.fetch_xor(change(), Relaxed),
        _ => word.store(word.load(Relaxed) ^ change(), Relaxed),
    }
}

/// The row of a private variable that holds the byte at `at`.
pub(super) fn row_at(first: Register, at: usize) -> Register {
    Register(first.0 + (at / 4) as u32)
}
