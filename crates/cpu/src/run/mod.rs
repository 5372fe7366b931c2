//! Runs a routine over a grid.
//!
//! The grid is cut into *batches*: one workgroup, or several small ones that do not wait for each
//! other. Each thread has a [`Worker`], which takes batches in rising order. How the grid
//! is cut does not depend on the number of threads, and what is reported is what the lowest batch
//! found, so neither does the outcome.

mod access;
mod areas;
mod atomics;
mod images;
mod lanes;
mod matrices;
mod memory;
mod places;
mod races;
mod rows;
mod sampling;
mod steps;
mod strided;
mod subgroups;
mod taint;
mod texels;
mod tracing;
mod worker;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::time::Instant;

use rayon::prelude::*;
use spirelet_dispatch::{Completion, Dispatch, Error, Result};

use self::areas::Reachable;
use self::rows::RowMemory;
use self::worker::Worker;
use crate::buffer::{CpuBuffer, zeros};
use crate::limits::PRINTED_BYTES;
use crate::routine::Routine;

/// Enough lanes to make the cost of choosing a step small, and few enough to stay in the cache.
const BATCH_LANES: usize = 256;
/// A kernel with large private arrays gets fewer lanes, so that its rows stay within this.
const BATCH_WORDS: usize = 1 << 22;
/// The workgroup memory of a batch stays within this, for the same reason as its lanes.
const BATCH_WORKGROUP_WORDS: usize = 1 << 14;
/// Small workgroups are not joined into fewer batches than this, so that threads have work.
const LEAST_BATCHES: u64 = 16;
/// Fewer steps on lanes than this are done sooner than threads start.
const WORTH_THREADS: u64 = 1 << 20;

/// The result of a step. The error is boxed to keep the usual result in a register.
type Stepped<T = ()> = std::result::Result<T, Box<Error>>;

/// What all threads of one launch share.
struct Underway<'a> {
    routine: &'a Routine,
    dispatch: &'a Dispatch<'a, CpuBuffer>,
    reachable: Reachable<'a>,
    workgroups: u64,
    /// The workgroups in a batch.
    batch: u64,
    start: Instant,
    /// The first workgroup that no thread has taken.
    next: AtomicU64,
    /// The first workgroup of the lowest batch that has failed.
    failed: AtomicU64,
    printed_bytes: AtomicUsize,
}

/// What one thread has to say, each with the workgroup that it is about.
#[derive(Default)]
struct Remarks {
    printed: Vec<(u64, String)>,
    warning: Option<(u64, Error)>,
    error: Option<(u64, Error)>,
}

pub(crate) fn run(routine: &Routine, dispatch: &Dispatch<'_, CpuBuffer>) -> Result<Completion> {
    let workgroups = dispatch.grid.iter().try_fold(1_u64, |all, &it| all.checked_mul(it.into()));
    let workgroups =
        workgroups.filter(|&it| it < 1 << 62).ok_or_else(|| Error::new("the grid is too large"))?;
    let lanes = BATCH_LANES.min(BATCH_WORDS / routine.roles.len());
    let room = (lanes / routine.invocations())
        .min(BATCH_WORKGROUP_WORDS / routine.workgroup_stride().max(1));
    let room = if routine.may_batch { room } else { 1 };
    let launch = Underway {
        routine,
        dispatch,
        reachable: Reachable::new(routine, dispatch)?,
        workgroups,
        batch: (workgroups / LEAST_BATCHES).min(room as u64).max(1),
        start: Instant::now(),
        next: AtomicU64::new(0),
        failed: AtomicU64::new(u64::MAX),
        printed_bytes: AtomicUsize::new(0),
    };
    let remarks: Result<Vec<Remarks>> = match launch.threads() {
        1 => launch.work(1).map(|it| vec![it]),
        threads => (0..threads).into_par_iter().map(|_| launch.work(threads)).collect(),
    };
    launch.conclude(remarks?)
}

impl Underway<'_> {
    fn threads(&self) -> usize {
        let Routine { blocks, is_checked, .. } = self.routine;
        let loops =
            blocks.iter().enumerate().any(|(at, it)| it.jumps.iter().any(|it| it.target <= at));
        let steps = (self.routine.steps().count() * self.routine.invocations()) as u64;
        let is_short = !loops && steps.saturating_mul(self.workgroups) < WORTH_THREADS;
        let batches = self.workgroups.div_ceil(self.batch);
        // The search for races keeps one history of all memory.
        if *is_checked || is_short || batches < 2 {
            return 1;
        }
        rayon::current_num_threads().min(batches.try_into().unwrap_or(usize::MAX))
    }

    fn work(&self, threads: usize) -> Result<Remarks> {
        let (routine, batch) = (self.routine, self.batch as usize);
        let workgroup_memory: Box<[AtomicU32]> = zeros(routine.workgroup_stride() * batch)?;
        let mut rows = RowMemory::new(routine.roles.len(), routine.invocations() * batch)?;
        let mut worker = Worker::new(self, &workgroup_memory, &mut rows);
        let helping =
            (self.workgroups / self.batch / (32 * threads as u64)).clamp(1, 64) * self.batch;
        loop {
            let first = self.next.fetch_add(helping, Relaxed);
            let end = self.workgroups.min(first + helping);
            if first >= end.min(self.failed.load(Relaxed)) {
                return Ok(worker.remarks);
            }
            for batch in (first..end).step_by(self.batch as usize) {
                if let Err(error) = worker.run(batch..end.min(batch + self.batch)) {
                    self.failed.fetch_min(batch, Relaxed);
                    return Ok(Remarks { error: Some((batch, *error)), ..worker.remarks });
                }
            }
            self.dispatch.progress.inspect(|progress| progress(end - first));
        }
    }

    fn conclude(&self, mut remarks: Vec<Remarks>) -> Result<Completion> {
        let time = self.start.elapsed();
        let mut printed = Vec::from_iter(remarks.iter_mut().flat_map(|it| it.printed.drain(..)));
        printed.sort_by_key(|it| it.0);
        // How far the batches after a failure came is up to chance.
        let end = self.failed.load(Relaxed).saturating_add(self.batch);
        printed.iter().filter(|it| it.0 < end).for_each(|(_, text)| (self.dispatch.print)(text));
        let mut lowest = |of: fn(&mut Remarks) -> Option<(u64, Error)>| {
            remarks.iter_mut().filter_map(of).min_by_key(|it| it.0).map(|it| it.1)
        };
        match lowest(|it| it.error.take()) {
            Some(error) => Err(error),
            None => Ok(Completion {
                time,
                warnings: lowest(|it| it.warning.take()).into_iter().collect(),
            }),
        }
    }

    /// Counts printed text against its limit.
    fn has_room_for(&self, text: &str) -> bool {
        let bytes = text.len() + size_of::<(u64, String)>();
        self.printed_bytes.fetch_add(bytes, Relaxed) + bytes <= PRINTED_BYTES
    }

    /// The place of a workgroup in the grid.
    fn workgroup_id(&self, number: u64) -> [u32; 3] {
        coordinates(number, self.dispatch.grid)
    }

    /// Names an invocation as its kernel knows it.
    fn invocation(&self, workgroup: u64, local: usize) -> String {
        let ([x, y, z], [u, v, w]) =
            (coordinates(local as u64, self.routine.block_size), self.workgroup_id(workgroup));
        format!("invocation ({x}, {y}, {z}) of workgroup ({u}, {v}, {w})")
    }
}

/// The place of the cell with this number in a box, where x runs fastest.
fn coordinates(number: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(u64::from);
    [number % width, number / width % height, number / width / height].map(|it| it as u32)
}
