//! The loops that move words between rows and shared memory, once an access is known to be in bounds.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use multiversion::multiversion;
use wide::u32x8;

use super::places::{Owner, covered, read_shared, write_bits};

/// How many neighbouring lanes are searched for a pattern in their indices.
const GROUP: usize = 8;

/// A place in memory for each active lane.
#[derive(Clone, Copy)]
pub(super) struct Strided<'a> {
    pub words: &'a [AtomicU32],
    pub owner: Owner,
    /// The byte that the index 0 names.
    pub start: usize,
    /// The bytes that each index counts.
    pub stride: usize,
    pub indices: &'a [u32],
    pub runs: &'a [Range<usize>],
}

/// Whether each index is this much more than the one before it.
#[inline(always)]
fn steps_by(indices: &[u32; GROUP], step: u32) -> bool {
    let steps = u32x8::from([0, step, 2 * step, 3 * step, 4 * step, 5 * step, 6 * step, 7 * step]);
    u32x8::from(*indices) == u32x8::splat(indices[0]) + steps
}

/// Reads `N` neighbouring words for each lane. Neighbouring lanes mostly read the same words, or the
/// next ones, and either is done faster.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn gather<const N: usize>(mut rows: [&mut [u32]; N], from: &Strided<'_>) {
    let (words, stride) = (&from.words[from.start / 4..], from.stride / 4);
    let read = |index: u32| -> [u32; N] {
        let words = &words[index as usize * stride..][..N];
        std::array::from_fn(|at| words[at].load(Relaxed))
    };
    for run in from.runs {
        let (groups, rest) = from.indices[run.clone()].as_chunks::<GROUP>();
        let mut rows = rows.each_mut().map(|row| row[run.clone()].as_chunks_mut::<GROUP>());
        for (at, indices) in groups.iter().enumerate() {
            if steps_by(indices, 0) {
                for (row, word) in rows.iter_mut().zip(read(indices[0])) {
                    row.0[at] = u32x8::splat(word).to_array();
                }
            } else if stride == N && steps_by(indices, 1) {
                let words = &words[indices[0] as usize * N..][..N * GROUP];
                for (part, row) in rows.iter_mut().enumerate() {
                    for (lane, word) in row.0[at].iter_mut().enumerate() {
                        *word = words[lane * N + part].load(Relaxed);
                    }
                }
            } else {
                for (lane, &index) in indices.iter().enumerate() {
                    rows.iter_mut().zip(read(index)).for_each(|(row, it)| row.0[at][lane] = it);
                }
            }
        }
        for (lane, &index) in rest.iter().enumerate() {
            rows.iter_mut().zip(read(index)).for_each(|(row, it)| row.1[lane] = it);
        }
    }
}

/// Reads one or two bytes for each lane.
#[multiversion(targets("x86_64+avx2+bmi2"))]
pub(super) fn gather_narrow(row: &mut [u32], from: &Strided<'_>, bytes: u32) {
    let &Strided { words, start, stride, indices, runs, .. } = from;
    for run in runs {
        for (word, &index) in row[run.clone()].iter_mut().zip(&indices[run.clone()]) {
            *word = read_shared(words, start + index as usize * stride, bytes);
        }
    }
}

/// Writes `N` neighbouring words for each lane.
pub(super) fn scatter<const N: usize>(rows: [&[u32]; N], to: &Strided<'_>) {
    let (words, stride) = (&to.words[to.start / 4..], to.stride / 4);
    for run in to.runs {
        let rows = rows.map(|row| &row[run.clone()]);
        for (lane, &index) in to.indices[run.clone()].iter().enumerate() {
            let words = &words[index as usize * stride..][..N];
            words.iter().zip(rows).for_each(|(word, row)| word.store(row[lane], Relaxed));
        }
    }
}

/// Writes one or two bytes for each lane. Lanes that fill a word between them write it together,
/// since to change a part of one is slow.
pub(super) fn scatter_narrow(row: &[u32], to: &Strided<'_>, bytes: u32) {
    for run in to.runs {
        let place = |index: u32| to.start + index as usize * to.stride;
        let (mut word, mut mask, mut bits) = (place(to.indices[run.start]) / 4, 0, 0);
        for (&value, &index) in row[run.clone()].iter().zip(&to.indices[run.clone()]) {
            let at = place(index);
            if at / 4 != word {
                write_bits(&to.words[word], to.owner, mask, bits);
                (word, mask) = (at / 4, 0);
            }
            let own = covered(at, bytes);
            (mask, bits) = (mask | own, bits & !own | value << (at % 4 * 8) & own);
        }
        write_bits(&to.words[word], to.owner, mask, bits);
    }
}
