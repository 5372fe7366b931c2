//! The steps that let the lanes of a subgroup see each other's values.

use std::ops::Range;

use spirelet_eval::{Operation, RowLoop};

use super::Stepped;
use super::lanes::LaneSet;
use super::worker::Worker;
use crate::limits::LARGEST_SUBGROUP_SIZE;
use crate::routine::{MatrixProduct, Reduction, Register, RowStep, Scan};

impl MatrixProduct {
    /// The low and high registers of the elements of `A`, `B` and `C`.
    pub(super) fn operands<'a>(&self, step: &'a RowStep, size: usize) -> [&'a [[Register; 2]]; 3] {
        let (a, rest) = step.inputs.as_chunks().0.split_at((self.rows * self.depth).div_ceil(size));
        let (b, c) = rest.split_at((self.depth * self.columns).div_ceil(size));
        [a, b, c]
    }
}

/// Replaces each of `left` with the result of an operation on it and its peer in `right`.
fn combine_rows(operation: &Operation, left: &mut [u64], right: &[u64]) {
    const CHUNK: usize = 64;
    let Some(run) = operation.row_loop() else {
        return left.iter_mut().zip(right).for_each(|(a, &b)| *a = operation.apply([*a, b, *a]));
    };
    let [mut a, mut b, mut results] = [[0; CHUNK]; 3];
    for (left, right) in left.chunks_mut(CHUNK).zip(right.chunks(CHUNK)) {
        a.iter_mut().zip(&*left).for_each(|(word, &bits)| *word = bits as u32);
        b.iter_mut().zip(right).for_each(|(word, &bits)| *word = bits as u32);
        (run.rows)(&mut results[..left.len()], &a, &b, &a);
        left.iter_mut().zip(results).for_each(|(bits, word)| *bits = word.into());
    }
}

/// Combines the two halves of a row whose length is a power of two, until one word is left.
fn fold_in_halves(run: RowLoop, row: &[u32]) -> u32 {
    let mut room = [0; LARGEST_SUBGROUP_SIZE as usize];
    let (mut words, mut room) = (row, &mut room[..]);
    while words.len() > 1 {
        let (low, high) = words.split_at(words.len() / 2);
        let (results, rest) = room.split_at_mut(low.len());
        (run.rows)(results, low, high, low);
        (words, room) = (results, rest);
    }
    words[0]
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
        let (row, others) = self.rows.split(step.outputs[0]);
        let [wanted, words] = [0, 1].map(|at| others.row(step.inputs[at]));
        for run in &self.active.runs {
            for lane in run.clone() {
                row[lane] = shuffle_source(set, size, lane, wanted[lane]).map_or(0, |it| words[it]);
            }
        }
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
        self.rows.fill(step.inputs[0]);
        for cluster in self.clusters(reduction.cluster) {
            if let Some(run) = compiled
                && reduction.scan == Scan::All
                && self.active.includes(&cluster)
            {
                let total = fold_in_halves(run, &self.rows.row(step.inputs[0])[cluster.clone()]);
                self.rows.spoil(step.outputs[0])[cluster].fill(total);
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

    /// Fails unless each subgroup is active in all of its lanes or in none.
    fn require_full_subgroups(&self, step: &RowStep, size: usize) -> Stepped {
        match self.clusters(size).flatten().find(|&lane| !self.active.set.contains(lane)) {
            Some(lane) => Err(self.fault(
                step.offset,
                lane,
                "a matrix product is not reached by all of its subgroup",
            )),
            None => Ok(()),
        }
    }

    #[inline(never)]
    pub fn multiply_matrices(&mut self, step: &RowStep, product: &MatrixProduct) -> Stepped {
        let (size, &MatrixProduct { rows, columns, depth, .. }) =
            (self.launch.routine.subgroup_size as usize, product);
        self.require_full_subgroups(step, size)?;
        let operands = product.operands(step, size);
        for lanes in self.clusters(size) {
            let [a, b, c] = operands.map(|matrix| {
                let share = |halves: &[Register; 2]| {
                    Vec::from_iter(lanes.clone().map(|it| self.rows.scalar(halves, it)))
                };
                Vec::from_iter(matrix.iter().flat_map(share))
            });
            let [mut sums, mut left, mut right] = [(); 3].map(|()| vec![0; rows * columns]);
            for k in 0..depth {
                for (row, (left, right)) in
                    left.chunks_mut(columns).zip(right.chunks_mut(columns)).enumerate()
                {
                    left.fill(a[row * depth + k]);
                    right.copy_from_slice(&b[k * columns..][..columns]);
                }
                combine_rows(&product.multiply, &mut left, &right);
                combine_rows(&product.add, &mut sums, &left);
            }
            combine_rows(&product.accumulate, &mut sums, &c);
            let mut elements = sums.iter().cycle();
            for halves in step.outputs.chunks(step.outputs.len() / operands[2].len()) {
                lanes
                    .clone()
                    .zip(&mut elements)
                    .for_each(|(lane, &bits)| self.rows.set_scalar(halves, lane, bits));
            }
        }
        Ok(())
    }
}
