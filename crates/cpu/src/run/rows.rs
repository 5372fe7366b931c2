//! The registers of one batch.
//!
//! Many values are the same in every lane: constants, loop counters, what comes from push
//! constants. Such a register is *uniform*, and holds one word. A step on uniform inputs is done
//! once and gives a uniform output. The word is spread over its row only when a step needs it beside
//! one that varies.

use std::ops::Range;

use multiversion::multiversion;
use spirelet_dispatch::Result;

use super::lanes::{LaneSet, VECTOR_LANES};
use crate::buffer::zeros;
use crate::routine::{Register, RegisterRole};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spread {
    Varying,
    Uniform,
    /// Uniform, and the whole row says so.
    Filled,
}

struct RegisterState<'a> {
    row: &'a mut [u32],
    /// The value of a uniform register.
    word: u32,
    spread: Spread,
}

/// The memory that the rows of a [`RowFile`] are cut from.
pub(super) struct RowMemory {
    words: Box<[u32]>,
    /// The length of a row.
    lanes: usize,
}

impl RowMemory {
    pub fn new(rows: usize, lanes: usize) -> Result<Self> {
        let lanes = lanes.next_multiple_of(VECTOR_LANES);
        Ok(Self { words: zeros(rows * lanes + VECTOR_LANES)?, lanes })
    }
}

pub(super) struct RowFile<'a>(Vec<RegisterState<'a>>);

#[multiversion(targets("x86_64+avx2"))]
fn repeat(row: &mut [u32], word: u32) {
    row.fill(word);
}

#[multiversion(targets("x86_64+avx2"))]
fn copy_lanes(to: &mut [u32], from: &[u32], lanes: &LaneSet) {
    let vectors = to.as_chunks_mut::<VECTOR_LANES>().0.iter_mut();
    for (at, (to, from)) in vectors.zip(from.as_chunks::<VECTOR_LANES>().0).enumerate() {
        let bits = lanes.of_vector(at);
        if bits != 0 {
            for lane in 0..VECTOR_LANES {
                to[lane] ^= (to[lane] ^ from[lane]) & (bits >> lane & 1).wrapping_neg();
            }
        }
    }
}

impl<'a> RowFile<'a> {
    pub fn new(roles: &[RegisterRole], memory: &'a mut RowMemory) -> Self {
        // Each row starts on a cache line.
        let start = memory.words.as_ptr().align_offset(4 * VECTOR_LANES) % VECTOR_LANES;
        let state = |(row, role): (_, &RegisterRole)| match *role {
            RegisterRole::Constant(word) => RegisterState { row, word, spread: Spread::Uniform },
            _ => RegisterState { row, word: 0, spread: Spread::Filled },
        };
        Self(memory.words[start..].chunks_exact_mut(memory.lanes).zip(roles).map(state).collect())
    }

    /// The word of a uniform register.
    #[inline(always)]
    pub fn uniform(&self, register: Register) -> Option<u32> {
        let state = &self.0[register.index()];
        (state.spread != Spread::Varying).then_some(state.word)
    }

    #[inline(always)]
    pub fn set_uniform(&mut self, register: Register, word: u32) {
        // A row that is filled with this word already need not be filled again.
        let state = &mut self.0[register.index()];
        if (state.spread, state.word) != (Spread::Filled, word) {
            (state.spread, state.word) = (Spread::Uniform, word);
        }
    }

    #[inline]
    pub fn get(&self, register: Register, lane: usize) -> u32 {
        self.uniform(register).unwrap_or_else(|| self.row(register)[lane])
    }

    /// The scalar whose low word, and high word if it has one, are in `halves`.
    #[inline]
    pub fn scalar(&self, halves: &[Register], lane: usize) -> u64 {
        halves.iter().rev().fold(0, |high, &half| high << 32 | u64::from(self.get(half, lane)))
    }

    /// Changes one lane, and keeps the others.
    #[inline]
    pub fn set(&mut self, register: Register, lane: usize, word: u32) {
        self.fill(register);
        self.spoil(register)[lane] = word;
    }

    #[inline]
    pub fn set_scalar(&mut self, halves: &[Register], lane: usize, bits: u64) {
        halves
            .iter()
            .zip([0, 32])
            .for_each(|(&half, shift)| self.set(half, lane, (bits >> shift) as u32));
    }

    /// Makes every word of a row count.
    #[inline(always)]
    pub fn fill(&mut self, register: Register) {
        let state = &mut self.0[register.index()];
        if state.spread == Spread::Uniform {
            state.spread = Spread::Filled;
            repeat(state.row, state.word);
        }
    }

    /// A row that varies or has been filled.
    #[inline(always)]
    pub fn row(&self, register: Register) -> &[u32] {
        self.0[register.index()].row
    }

    /// A row to write. What it held is lost unless it varied or was filled.
    #[inline(always)]
    pub fn spoil(&mut self, register: Register) -> &mut [u32] {
        let state = &mut self.0[register.index()];
        state.spread = Spread::Varying;
        state.row
    }

    /// As [`Self::spoil`] for several rows, with all the others to read.
    #[inline(always)]
    pub fn write<const N: usize>(
        &mut self,
        registers: [Register; N],
        write: impl FnOnce([&mut [u32]; N], &Self),
    ) {
        let mut rows = registers.map(|it| std::mem::take(&mut self.0[it.index()].row));
        write(rows.each_mut().map(|row| &mut **row), self);
        for (register, row) in registers.into_iter().zip(rows) {
            let state = &mut self.0[register.index()];
            (state.row, state.spread) = (row, Spread::Varying);
        }
    }

    /// Copies the lanes in `span`, and may spoil the others.
    #[inline]
    pub fn copy(&mut self, to: Register, from: Register, span: &Range<usize>) {
        match self.uniform(from) {
            Some(word) => self.set_uniform(to, word),
            None => self.write([to], |[row], others| {
                row[span.clone()].copy_from_slice(&others.row(from)[span.clone()])
            }),
        }
    }

    /// The cheapest copy, for a register that is not read again: the two trade their rows.
    #[inline]
    pub fn take(&mut self, to: Register, from: Register) {
        match self.uniform(from) {
            Some(word) => self.set_uniform(to, word),
            None => self.0.swap(to.index(), from.index()),
        }
    }

    /// Copies these lanes, and keeps the others.
    pub fn blend(&mut self, to: Register, from: Register, lanes: &LaneSet) {
        if to == from || self.uniform(from).is_some_and(|word| self.uniform(to) == Some(word)) {
            return;
        }
        self.fill(to);
        self.fill(from);
        self.write([to], |[row], others| copy_lanes(row, others.row(from), lanes));
    }
}
