//! The steps that let the lanes of a subgroup see each other's values.

use std::ops::Range;

use multiversion::multiversion;
use spirelet_eval::RowLoop;

use super::lanes::LaneSet;
use super::worker::Worker;
use crate::routine::{Reduction, RowStep, Scan};

/// Gives each lane the total of its cluster. Neighbours are combined, and then their results, in all
/// clusters at once.
#[multiversion(targets("x86_64+avx2"))]
fn fold_clusters(
    run: RowLoop,
    size: usize,
    totals: &mut [u32],
    row: &[u32],
    room: &mut [Vec<u32>; 3],
) {
    let ([left, right, results], mut count) = (room, row.len());
    for level in 0..size.ilog2() {
        let pairs = if level == 0 { row } else { &results[..count] }.as_chunks::<2>().0;
        for ((left, right), &pair) in left.iter_mut().zip(right.iter_mut()).zip(pairs) {
            [*left, *right] = pair;
        }
        count /= 2;
        (run.rows)(&mut results[..count], left, right, left);
    }
    totals.chunks_mut(size).zip(results).for_each(|(cluster, total)| cluster.fill(*total));
}

/// The active lane that `lane` reads in a shuffle. SPIR-V leaves the result open if there is none.
#[inline]
pub(super) fn shuffle_source(
    active: &LaneSet,
    size: usize,
    lane: usize,
    wanted: u32,
) -> Option<usize> {
    let source = (lane & !(size - 1)) + wanted as usize;
    ((wanted as usize) < size && active.contains(source)).then_some(source)
}

impl Worker<'_> {
    #[inline(never)]
    pub fn shuffle(&mut self, step: &RowStep) {
        let (size, set) = (self.launch.routine.subgroup_size as usize, &self.active.set);
        step.inputs.iter().for_each(|&input| self.rows.fill(input));
        self.rows.write([step.outputs[0]], |[row], others| {
            let [wanted, words] = [0, 1].map(|at| others.row(step.inputs[at]));
            self.active.iter().for_each(|lane| {
                row[lane] = shuffle_source(set, size, lane, wanted[lane]).map_or(0, |it| words[it]);
            })
        });
    }

    /// The lanes of each cluster of this size that has an active one.
    pub fn clusters(&self, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let (set, span) = (self.active.set, &self.active.span);
        let clusters = (span.start & !(size - 1)..span.end)
            .step_by(size)
            .map(move |first| first..first + size);
        clusters.filter(move |cluster| cluster.clone().any(|lane| set.contains(lane)))
    }

    #[inline(never)]
    pub fn reduce(&mut self, step: &RowStep, reduction: &Reduction) {
        let (operation, set) = (&reduction.operation, self.active.set);
        let compiled = operation.row_loop();
        let combine = |a: u64, b: u64| match compiled {
            Some(run) => (run.one)(a as u32, b as u32, 0).into(),
            None => operation.apply([a, b, a]),
        };
        let (size, folding) = (reduction.cluster, compiled.filter(|_| reduction.scan == Scan::All));
        let folding = folding.filter(|_| size > 1);
        if let Some(run) = folding {
            self.rows.fill(step.inputs[0]);
            self.rows.write([step.outputs[0]], |[totals], others| {
                for lanes in &self.active.runs {
                    let whole = lanes.start.next_multiple_of(size)..lanes.end & !(size - 1);
                    if let Some(row) = others.row(step.inputs[0]).get(whole.clone()) {
                        fold_clusters(
                            run,
                            size,
                            &mut totals[whole],
                            row,
                            &mut self.partial_results,
                        );
                    }
                }
            });
        }
        for cluster in self.clusters(size) {
            if folding.is_some() && self.active.includes(&cluster) {
                continue;
            }
            let (lanes, mut total) = (cluster.filter(|&lane| set.contains(lane)), None);
            for lane in lanes.clone() {
                let (before, value) = (total, self.rows.scalar(&step.inputs, lane));
                total = Some(before.map_or(value, |before| combine(before, value)));
                if reduction.scan != Scan::All {
                    let result = if reduction.scan == Scan::Inclusive { total } else { before };
                    self.rows.set_scalar(&step.outputs, lane, result.unwrap_or(reduction.identity));
                }
            }
            if let (Scan::All, Some(total)) = (reduction.scan, total) {
                lanes.for_each(|lane| self.rows.set_scalar(&step.outputs, lane, total));
            }
        }
    }
}
