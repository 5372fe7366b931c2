//! The registers of one batch.
//!
//! Many values are the same in every lane: constants, loop counters, what comes from push
//! constants. Such a register is *uniform*, and only its first word counts. A step on uniform inputs
//! is done once and gives a uniform output. The word is spread over its row only when a step needs
//! it beside one that varies.

use std::ops::Range;

use multiversion::multiversion;
use spirelet_dispatch::Result;

use super::lanes::VECTOR_LANES;
use crate::buffer::zeros;
use crate::routine::{Register, RegisterRole};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spread {
    Varying,
    Uniform,
    /// Uniform, and the whole row says so.
    Filled,
}

pub(super) struct RowFile {
    words: Box<[u32]>,
    /// Where the first row starts, which is on a cache line.
    start: usize,
    /// The length of a row.
    lanes: usize,
    spreads: Vec<Spread>,
}

/// All rows but one.
pub(super) struct OtherRows<'a> {
    before: &'a [u32],
    after: &'a [u32],
    missing: usize,
    lanes: usize,
}

impl<'a> OtherRows<'a> {
    #[inline(always)]
    pub fn row(&self, register: Register) -> &'a [u32] {
        match register.index().checked_sub(self.missing + 1) {
            Some(later) => &self.after[later * self.lanes..][..self.lanes],
            None => &self.before[register.index() * self.lanes..][..self.lanes],
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn repeat_first(row: &mut [u32]) {
    let word = row[0];
    row.fill(word);
}

impl RowFile {
    pub fn new(roles: &[RegisterRole], lanes: usize) -> Result<Self> {
        let lanes = lanes.next_multiple_of(VECTOR_LANES);
        let words: Box<[u32]> = zeros(roles.len() * lanes + VECTOR_LANES)?;
        let start = words.as_ptr().align_offset(4 * VECTOR_LANES) % VECTOR_LANES;
        let mut rows = Self { words, start, lanes, spreads: vec![Spread::Filled; roles.len()] };
        for (role, number) in roles.iter().zip(0..) {
            if let &RegisterRole::Constant(bits) = role {
                rows.set_uniform(Register(number), bits);
            }
        }
        Ok(rows)
    }

    #[inline(always)]
    fn place(&self, register: Register) -> usize {
        self.start + register.index() * self.lanes
    }

    /// The word of a uniform register.
    #[inline(always)]
    pub fn uniform(&self, register: Register) -> Option<u32> {
        (self.spreads[register.index()] != Spread::Varying)
            .then(|| self.words[self.place(register)])
    }

    #[inline(always)]
    pub fn set_uniform(&mut self, register: Register, word: u32) {
        // A row that is filled with this word already need not be filled again.
        if self.uniform(register) != Some(word) {
            self.words[self.place(register)] = word;
            self.spreads[register.index()] = Spread::Uniform;
        }
    }

    #[inline]
    pub fn get(&self, register: Register, lane: usize) -> u32 {
        let varies = self.spreads[register.index()] == Spread::Varying;
        self.words[self.place(register) + if varies { lane } else { 0 }]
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
        if self.spreads[register.index()] == Spread::Uniform {
            let (at, lanes) = (self.place(register), self.lanes);
            repeat_first(&mut self.words[at..][..lanes]);
            self.spreads[register.index()] = Spread::Filled;
        }
    }

    /// A row that varies or has been filled.
    #[inline(always)]
    pub fn row(&self, register: Register) -> &[u32] {
        &self.words[self.place(register)..][..self.lanes]
    }

    /// A row to write. What it held is lost unless it varied or was filled.
    #[inline(always)]
    pub fn spoil(&mut self, register: Register) -> &mut [u32] {
        self.split(register).0
    }

    /// As [`Self::spoil`], with the rows to read.
    #[inline(always)]
    pub fn split(&mut self, register: Register) -> (&mut [u32], OtherRows<'_>) {
        self.spreads[register.index()] = Spread::Varying;
        let (missing, lanes) = (register.index(), self.lanes);
        let (before, rest) = self.words[self.start..].split_at_mut(missing * lanes);
        let (row, after) = rest.split_at_mut(lanes);
        (row, OtherRows { before, after, missing, lanes })
    }

    /// Copies the lanes in `span`, and may spoil the others.
    #[inline]
    pub fn copy(&mut self, to: Register, from: Register, span: &Range<usize>) {
        match self.uniform(from) {
            Some(word) => self.set_uniform(to, word),
            None => {
                self.spreads[to.index()] = Spread::Varying;
                let (to, from) = (self.place(to), self.place(from));
                self.words.copy_within(from + span.start..from + span.end, to + span.start);
            }
        }
    }

    /// Copies these lanes, and keeps the others.
    pub fn blend(&mut self, to: Register, from: Register, runs: &[Range<usize>]) {
        let word = self.uniform(from);
        if word.is_some() && word == self.uniform(to) {
            return;
        }
        self.fill(to);
        let (row, others) = self.split(to);
        for run in runs {
            match word {
                Some(word) => row[run.clone()].fill(word),
                None if run.len() == 1 => row[run.start] = others.row(from)[run.start],
                None => row[run.clone()].copy_from_slice(&others.row(from)[run.clone()]),
            }
        }
    }
}
