//! Loads and stores.
//!
//! An access first tries to show, a row at a time, that all of its lanes stay within one area. It
//! is then a tight loop. If that fails, or the checks must follow it, it goes lane by lane.

use std::ops::Range;

use multiversion::multiversion;

use super::Stepped;
use super::places::{Area, Owner, read_shared, row_at, write_shared};
use super::strided::{Strided, gather, gather_narrow, scatter, scatter_narrow};
use super::worker::Worker;
use crate::routine::{Addressing, Fragment, Register, RowStep, Work};

/// A row of indices, and the bytes that each counts.
type Indices = (Register, u32);

/// An access that is known to be in bounds.
struct InBounds<'a> {
    area: Area<'a>,
    /// In bytes.
    base: usize,
    /// What differs between the lanes.
    indices: Option<Indices>,
}

/// How many of the first pieces are moved together: 4 or 2 neighbouring words, or else 1.
fn together(pieces: &[Fragment]) -> usize {
    let follows = |&(piece, at): &(&Fragment, u32)| {
        piece.bytes == 4 && piece.offset == pieces[0].offset + 4 * at
    };
    1 << pieces.iter().zip(0..4).take_while(follows).count().max(1).ilog2()
}

impl<'a> Worker<'a> {
    /// The lowest and the highest word that a register has in the active lanes.
    #[inline(always)]
    fn extremes(&self, register: Register) -> [u32; 2] {
        match self.rows.uniform(register) {
            Some(word) => [word; 2],
            None => extremes(self.rows.row(register), &self.active.runs),
        }
    }

    #[inline(always)]
    fn prove_in_bounds(&mut self, step: &RowStep, addressing: &Addressing) -> Option<InBounds<'a>> {
        let [region, last_region] = self.extremes(step.inputs[0]);
        if region != last_region {
            return None;
        }
        let area = self.area(addressing.space, region, 0)?;
        let (mut base, mut reach, mut strides, mut indices) = (addressing.offset, 0_i64, 0, None);
        for (&index, subscript) in step.inputs[1..].iter().zip(&addressing.subscripts) {
            let ([lowest, highest], stride) = (self.extremes(index), i64::from(subscript.stride));
            if lowest == highest {
                subscript.length.is_none_or(|length| highest < length).then_some(())?;
                base = base.checked_add(i64::from(highest as i32) * stride)?;
                continue;
            }
            (highest < subscript.length.unwrap_or(1 << 31)).then_some(())?;
            (reach, strides) = (reach.checked_add(i64::from(highest) * stride)?, strides | stride);
            indices = Some(self.joined(indices, (index, subscript.stride)));
        }
        let end = base.checked_add(reach)?.checked_add(addressing.extent.into())?;
        let is_aligned = (base | strides) & i64::from(addressing.alignment - 1) == 0;
        (base >= 0 && end <= area.bytes() as i64 && is_aligned).then_some(())?;
        let mut access = InBounds { area, base: base as usize, indices };
        if self.taints.is_some() && !self.settle_checks(step, addressing, &access) {
            return None;
        }
        // What holds in the first workgroup's memory holds in that of each other one in the batch.
        if let Area::Words(_, owner @ Owner::Workgroup(first)) = area {
            let stride = 4 * self.launch.routine.workgroup_stride();
            let [lowest, highest] = [self.active.first(), self.active.last()]
                .map(|lane| self.rows.get(Register::PLACE_IN_BATCH, lane));
            access.area = Area::Words(&self.workgroup_memory[first..], owner);
            if lowest == highest {
                access.base += lowest as usize * stride;
            } else {
                access.indices =
                    Some(self.joined(indices, (Register::PLACE_IN_BATCH, stride as u32)));
            }
        }
        Some(access)
    }

    /// Does for a whole access what the checks would do lane by lane, if it can neither race nor
    /// move unknown bits. Says whether it did.
    fn settle_checks(
        &mut self,
        step: &RowStep,
        addressing: &Addressing,
        access: &InBounds<'a>,
    ) -> bool {
        let (Some(taints), Some(races)) = (&mut self.taints, &self.races) else { return true };
        let is_load = matches!(step.work, Work::Load(_));
        match (access.area, access.indices) {
            (Area::Words(_, owner), _) => is_load && !races.watches(owner),
            (Area::Rows { first, .. }, None) => {
                let row = |it: &Fragment| row_at(first, access.base + it.offset as usize);
                let mut rows = addressing.pieces.iter().map(row);
                if is_load {
                    return rows.all(|row| taints.is_clean(&[row]));
                }
                let is_known = taints.is_clean(addressing.values(step));
                rows.filter(|_| is_known)
                    .for_each(|row| taints.copy(row, Register::ZERO, &self.active.set));
                is_known
            }
            (Area::Rows { .. }, Some(_)) => false,
        }
    }

    /// Joins two rows of indices into one, which counts in the largest unit that both allow.
    fn joined(&mut self, a: Option<Indices>, b: Indices) -> Indices {
        let Some(a) = a else { return b };
        let (shift, span) = ((a.1 | b.1 | 16).trailing_zeros(), &self.active.span);
        self.rows.write([Register::SCRATCH], |[sums], others| {
            let (sums, part) = (&mut sums[span.clone()], |it| &others.row(it)[span.clone()]);
            if a.0 != Register::SCRATCH {
                sums.copy_from_slice(part(a.0));
            }
            scale_and_add(sums, a.1 >> shift, part(b.0), b.1 >> shift);
        });
        (Register::SCRATCH, 1 << shift)
    }

    #[inline(never)]
    pub fn load(&mut self, step: &RowStep, addressing: &Addressing) -> Stepped {
        let Some(InBounds { area, base, indices }) = self.prove_in_bounds(step, addressing) else {
            return self.load_by_lane(step, addressing);
        };
        let (mut outputs, mut pieces) = (&step.outputs[..], &addressing.pieces[..]);
        while let (&[output, ..], &[Fragment { offset, bytes }, ..]) = (outputs, pieces) {
            let (start, mut count) = (base + offset as usize, 1);
            match (area, indices) {
                (Area::Words(words, _), None) => {
                    self.rows.set_uniform(output, read_shared(words, start, bytes))
                }
                (Area::Words(words, owner), Some((indices, stride))) => {
                    let (stride, runs) = (stride as usize, &self.active.runs[..]);
                    let from = Strided { words, owner, start, stride, indices: &[], runs };
                    count = together(pieces);
                    match outputs[..count] {
                        [a, b, c, d] => self.rows.write([a, b, c, d], |rows, others| {
                            gather(rows, &Strided { indices: others.row(indices), ..from })
                        }),
                        [a, b] => self.rows.write([a, b], |rows, others| {
                            gather(rows, &Strided { indices: others.row(indices), ..from })
                        }),
                        _ => self.rows.write([output], |[row], others| {
                            let from = &Strided { indices: others.row(indices), ..from };
                            match bytes {
                                4 => gather([row], from),
                                _ => gather_narrow(row, from, bytes),
                            }
                        }),
                    }
                }
                (Area::Rows { first, .. }, None) => {
                    self.rows.copy(output, row_at(first, start), &self.active.span)
                }
                (Area::Rows { first, .. }, Some((indices, stride))) => {
                    self.rows.write([output], |[row], others| {
                        let indices = others.row(indices);
                        self.active.iter().for_each(|lane| {
                            let at = start + indices[lane] as usize * stride as usize;
                            row[lane] = others.get(row_at(first, at), lane);
                        })
                    })
                }
            }
            (outputs, pieces) = (&outputs[count..], &pieces[count..]);
        }
        Ok(())
    }

    #[inline(never)]
    pub fn store(&mut self, step: &RowStep, addressing: &Addressing) -> Stepped {
        let Some(InBounds { area, base, indices }) = self.prove_in_bounds(step, addressing) else {
            return self.store_by_lane(step, addressing);
        };
        let (mut values, mut pieces) = (addressing.values(step), &addressing.pieces[..]);
        while let (&[value, ..], &[Fragment { offset, bytes }, ..]) = (values, pieces) {
            let (start, mut count) = (base + offset as usize, 1);
            match (area, indices) {
                (Area::Words(words, owner), None) => {
                    let word = self.rows.get(value, self.active.last());
                    write_shared(words, owner, start, bytes, word);
                }
                (Area::Words(words, owner), Some((indices, stride))) => {
                    count = together(pieces);
                    values[..count].iter().for_each(|&value| self.rows.fill(value));
                    let row = |register| self.rows.row(register);
                    let (stride, indices, runs) =
                        (stride as usize, row(indices), &self.active.runs);
                    let to = &Strided { words, owner, start, stride, indices, runs };
                    match values[..count] {
                        [a, b, c, d] => scatter([a, b, c, d].map(row), to),
                        [a, b] => scatter([a, b].map(row), to),
                        _ if bytes == 4 => scatter([row(value)], to),
                        _ => scatter_narrow(row(value), to, bytes),
                    }
                }
                (Area::Rows { first, .. }, None) => self.keep(row_at(first, start), value),
                (Area::Rows { first, .. }, Some((indices, stride))) => {
                    for lane in self.active.iter() {
                        let at = start + self.rows.get(indices, lane) as usize * stride as usize;
                        self.rows.set(row_at(first, at), lane, self.rows.get(value, lane));
                    }
                }
            }
            (values, pieces) = (&values[count..], &pieces[count..]);
        }
        Ok(())
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn extremes(row: &[u32], runs: &[Range<usize>]) -> [u32; 2] {
    let (mut lowest, mut highest) = (u32::MAX, 0);
    for run in runs {
        for &word in &row[run.clone()] {
            (lowest, highest) = (lowest.min(word), highest.max(word));
        }
    }
    [lowest, highest]
}

#[multiversion(targets("x86_64+avx2"))]
fn scale_and_add(sums: &mut [u32], scale: u32, others: &[u32], other_scale: u32) {
    for (sum, &other) in sums.iter_mut().zip(others) {
        *sum = sum.wrapping_mul(scale).wrapping_add(other.wrapping_mul(other_scale));
    }
}
