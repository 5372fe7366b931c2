//! Atomics. The lanes of a batch take their turns in order.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Mutex, PoisonError};

use super::Stepped;
use super::places::{Area, Owner, covered};
use super::races::Touch;
use super::worker::Worker;
use crate::routine::{Addressing, AtomicUpdate, Fragment, RowStep};

/// A 64-bit atomic is two words, so it holds one of these, chosen by its place.
static WIDE_LOCKS: [Mutex<()>; 64] = [const { Mutex::new(()) }; 64];

impl AtomicUpdate {
    /// What memory holds afterwards.
    pub(super) fn apply(self, old: u64, value: u64, comparator: u64) -> u64 {
        match self {
            Self::Exchange => value,
            Self::CompareExchange if old == comparator => value,
            Self::Combine(operation) => operation.apply([old, value, old]),
            Self::Load | Self::CompareExchange => old,
        }
    }
}

/// Changes `bytes` bytes at `at` in one step, and gives what they were.
fn update_word(
    words: &[AtomicU32],
    owner: Owner,
    at: usize,
    bytes: u32,
    change: impl Fn(u64) -> u64,
) -> u64 {
    let (word, mask, shift) = (&words[at / 4], covered(at, bytes), at % 4 * 8);
    let part = |word: u32| u64::from((word & mask) >> shift);
    let changed = |word| word & !mask | (change(part(word)) as u32) << shift & mask;
    if let Owner::Workgroup(_) = owner {
        let old = word.load(Relaxed);
        word.store(changed(old), Relaxed);
        return part(old);
    }
    let (Ok(old) | Err(old)) =
        word.fetch_update(SeqCst, SeqCst, |old| Some(changed(old)).filter(|&new| new != old));
    part(old)
}

fn update_pair(words: &[AtomicU32], at: usize, change: impl Fn(u64) -> u64) -> u64 {
    let _held =
        WIDE_LOCKS[at / 8 % WIDE_LOCKS.len()].lock().unwrap_or_else(PoisonError::into_inner);
    let (low, high) = (&words[at / 4], &words[at / 4 + 1]);
    let old = u64::from(low.load(Relaxed)) | u64::from(high.load(Relaxed)) << 32;
    let new = change(old);
    low.store(new as u32, Relaxed);
    high.store((new >> 32) as u32, Relaxed);
    old
}

impl Worker<'_> {
    #[inline(never)]
    pub fn atomic(
        &mut self,
        step: &RowStep,
        addressing: &Addressing,
        update: AtomicUpdate,
    ) -> Stepped {
        let touch = if matches!(update, AtomicUpdate::Load) {
            Touch::AtomicRead
        } else {
            Touch::AtomicWrite
        };
        let (operands, whole) =
            (addressing.values(step), Fragment { offset: 0, bytes: addressing.extent });
        for lane in self.active.detached() {
            let aim = self.aim(step, addressing, lane)?;
            let [value, comparator] =
                [0, 2].map(|at| self.rows.scalar(&operands[at..at + 2], lane));
            let change = |old| update.apply(old, value, comparator);
            let at = self.admit(step, &aim, whole, touch)?;
            let old = match (aim.area, at) {
                (Area::Words(words, _), Some(at)) if whole.bytes == 8 => {
                    update_pair(words, at, change)
                }
                (Area::Words(words, owner), Some(at)) => {
                    update_word(words, owner, at, whole.bytes, change)
                }
                _ => 0,
            };
            self.rows.set_scalar(&step.outputs, lane, old);
            if let Some(at) = at.filter(|_| self.taints.is_some()) {
                self.trace_atomic(step, &aim, at, addressing, update)?;
            }
        }
        Ok(())
    }
}
