//! Loads and stores.
//!
//! An access first tries to show, a row at a time, that all of its lanes stay within one area. It
//! is then a tight loop. If that fails, or the routine is checked, it goes lane by lane.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use multiversion::multiversion;

use super::Stepped;
use super::access::{read_shared, row_at, write_shared};
use super::areas::{Area, Owner};
use super::worker::Worker;
use crate::routine::{Addressing, Fragment, Register, RowStep};

/// How many neighbouring lanes are searched for a pattern in what they read.
const GROUP: usize = 16;

/// An access that is known to be in bounds.
struct InBounds<'a> {
    area: Area<'a>,
    /// In bytes.
    base: usize,
    /// What differs between the lanes: a row of indices, and the bytes that each counts.
    indices: Option<(Register, usize)>,
}

impl<'a> Worker<'a> {
    /// The word that a register has in every active lane.
    fn common(&self, register: Register) -> Option<u32> {
        self.rows.uniform(register).or_else(|| {
            let (row, first) = (self.rows.row(register), self.active.first());
            self.active.iter().all(|lane| row[lane] == row[first]).then(|| row[first])
        })
    }

    #[inline(always)]
    fn prove_in_bounds(&mut self, step: &RowStep, addressing: &Addressing) -> Option<InBounds<'a>> {
        if self.taints.is_some() {
            return None;
        }
        let area = self.area(addressing.space, self.common(step.inputs[0])?)?;
        let (mut base, mut reach, mut strides, mut indices) = (addressing.offset, 0_i64, 0, None);
        for (&index, subscript) in step.inputs[1..].iter().zip(&addressing.subscripts) {
            let stride = i64::from(subscript.stride);
            if let Some(index) = self.rows.uniform(index) {
                subscript.length.is_none_or(|length| index < length).then_some(())?;
                base = base.checked_add(i64::from(index as i32) * stride)?;
                continue;
            }
            let row = self.rows.row(index);
            let highest = self.active.runs.iter().map(|run| highest(&row[run.clone()])).max()?;
            (highest < subscript.length.unwrap_or(1 << 31)).then_some(())?;
            (reach, strides) = (reach.checked_add(i64::from(highest) * stride)?, strides | stride);
            indices = Some(match indices {
                None => (index, subscript.stride),
                Some(earlier) => self.add_to_scratch(earlier, (index, subscript.stride)),
            });
        }
        let end = base.checked_add(reach)?.checked_add(addressing.extent.into())?;
        let is_aligned = (base | strides) & i64::from(addressing.alignment - 1) == 0;
        let indices = indices.map(|(row, stride)| (row, stride as usize));
        (base >= 0 && end <= area.bytes() as i64 && is_aligned).then_some(InBounds {
            area,
            base: base as usize,
            indices,
        })
    }

    /// Joins two rows of indices into one, which counts in the largest unit that both allow.
    fn add_to_scratch(&mut self, a: (Register, u32), b: (Register, u32)) -> (Register, u32) {
        let unit = 1 << (a.1 | b.1 | 4).trailing_zeros();
        let (span, (sums, others)) = (self.active.span.clone(), self.rows.split(Register::SCRATCH));
        let sums = &mut sums[span.clone()];
        if a.0 != Register::SCRATCH {
            sums.copy_from_slice(&others.row(a.0)[span.clone()]);
        }
        scale_and_add(sums, a.1 / unit, &others.row(b.0)[span], b.1 / unit);
        (Register::SCRATCH, unit)
    }

    #[inline(never)]
    pub fn load(&mut self, step: &RowStep, addressing: &Addressing) -> Stepped {
        let Some(InBounds { area, base, indices }) = self.prove_in_bounds(step, addressing) else {
            return self.load_by_lane(step, addressing);
        };
        for (&output, &Fragment { offset, bytes }) in step.outputs.iter().zip(&addressing.pieces) {
            let at = base + offset as usize;
            match (area, indices) {
                (Area::Words(words, _), None) => {
                    self.rows.set_uniform(output, read_shared(words, at, bytes))
                }
                (Area::Words(words, _), Some((indices, stride))) => {
                    let (row, others) = self.rows.split(output);
                    for run in &self.active.runs {
                        let (row, indices) =
                            (&mut row[run.clone()], &others.row(indices)[run.clone()]);
                        gather(row, indices, stride, words, at, bytes);
                    }
                }
                (Area::Rows { first, .. }, None) => {
                    self.rows.copy(output, row_at(first, at), &self.active.span)
                }
                (Area::Rows { first, .. }, Some((indices, stride))) => {
                    for lane in self.active.iter() {
                        let from =
                            row_at(first, at + self.rows.get(indices, lane) as usize * stride);
                        self.rows.set(output, lane, self.rows.get(from, lane));
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub fn store(&mut self, step: &RowStep, addressing: &Addressing) -> Stepped {
        let Some(InBounds { area, base, indices }) = self.prove_in_bounds(step, addressing) else {
            return self.store_by_lane(step, addressing);
        };
        for (&value, &Fragment { offset, bytes }) in
            addressing.values(step).iter().zip(&addressing.pieces)
        {
            let at = base + offset as usize;
            match (area, indices) {
                (Area::Words(words, owner), None) => {
                    let last = self.active.runs.last().map_or(0, |run| run.end - 1);
                    write_shared(words, owner, at, bytes, self.rows.get(value, last));
                }
                (Area::Words(words, owner), Some((indices, stride))) => {
                    self.rows.fill(value);
                    for run in &self.active.runs {
                        let [values, indices] =
                            [value, indices].map(|it| &self.rows.row(it)[run.clone()]);
                        scatter(values, indices, stride, (words, owner), at, bytes);
                    }
                }
                (Area::Rows { first, .. }, None) => self.keep(row_at(first, at), value),
                (Area::Rows { first, .. }, Some((indices, stride))) => {
                    for lane in self.active.iter() {
                        let to = row_at(first, at + self.rows.get(indices, lane) as usize * stride);
                        self.rows.set(to, lane, self.rows.get(value, lane));
                    }
                }
            }
        }
        Ok(())
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn highest(indices: &[u32]) -> u32 {
    indices.iter().fold(0, |highest, &index| highest.max(index))
}

#[multiversion(targets("x86_64+avx2"))]
fn scale_and_add(sums: &mut [u32], scale: u32, others: &[u32], other_scale: u32) {
    for (sum, &other) in sums.iter_mut().zip(others) {
        *sum = sum.wrapping_mul(scale).wrapping_add(other.wrapping_mul(other_scale));
    }
}

/// Whether each index is this much more than the one before it.
#[inline(always)]
fn steps_by(indices: &[u32; GROUP], step: u32) -> bool {
    let mut expected = [indices[0]; GROUP];
    for (at, index) in expected.iter_mut().enumerate() {
        *index = index.wrapping_add(at as u32 * step);
    }
    *indices == expected
}

/// Neighbouring lanes mostly read one word, or neighbouring words, and either is done faster.
#[multiversion(targets("x86_64+avx2"))]
fn gather(
    row: &mut [u32],
    indices: &[u32],
    stride: usize,
    words: &[AtomicU32],
    at: usize,
    bytes: u32,
) {
    if bytes < 4 {
        let lanes = row.iter_mut().zip(indices);
        return lanes.for_each(|(word, &index)| {
            *word = read_shared(words, at + index as usize * stride, bytes)
        });
    }
    let (words, stride) = (&words[at / 4..], stride / 4);
    let ((groups, row), (patterns, indices)) =
        (row.as_chunks_mut::<GROUP>(), indices.as_chunks::<GROUP>());
    for (group, indices) in groups.iter_mut().zip(patterns) {
        let first = indices[0] as usize * stride;
        if steps_by(indices, 0) {
            *group = [words[first].load(Relaxed); GROUP];
        } else if stride == 1 && steps_by(indices, 1) {
            group
                .iter_mut()
                .zip(&words[first..][..GROUP])
                .for_each(|(it, word)| *it = word.load(Relaxed));
        } else {
            group
                .iter_mut()
                .zip(indices)
                .for_each(|(it, &index)| *it = words[index as usize * stride].load(Relaxed));
        }
    }
    row.iter_mut()
        .zip(indices)
        .for_each(|(it, &index)| *it = words[index as usize * stride].load(Relaxed));
}

fn scatter(
    row: &[u32],
    indices: &[u32],
    stride: usize,
    (words, owner): (&[AtomicU32], Owner),
    at: usize,
    bytes: u32,
) {
    let lanes = row.iter().zip(indices);
    if bytes < 4 {
        return lanes.for_each(|(&word, &index)| {
            write_shared(words, owner, at + index as usize * stride, bytes, word)
        });
    }
    let (words, stride) = (&words[at / 4..], stride / 4);
    lanes.for_each(|(&word, &index)| words[index as usize * stride].store(word, Relaxed));
}
