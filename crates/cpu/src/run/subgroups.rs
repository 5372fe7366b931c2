//! The steps that let the lanes of a subgroup see each other's values.

use std::ops::Range;

use spirelet_eval::Operation;

use super::Stepped;
use super::worker::Worker;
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

impl Worker<'_> {
    /// The active lane that `lane` reads in a shuffle. SPIR-V leaves the result open if there is none.
    pub fn shuffle_source(&self, step: &RowStep, lane: usize) -> Option<usize> {
        let size = self.launch.routine.subgroup_size as usize;
        let wanted = self.rows.get(step.inputs[0], lane) as usize;
        (wanted < size)
            .then(|| (lane & !(size - 1)) + wanted)
            .filter(|&it| self.active.set.contains(it))
    }

    #[inline(never)]
    pub fn shuffle(&mut self, step: &RowStep) {
        for lane in self.active.iter() {
            let word =
                self.shuffle_source(step, lane).map_or(0, |it| self.rows.get(step.inputs[1], it));
            self.rows.set(step.outputs[0], lane, word);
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

    /// Values are combined from the first lane to the last.
    #[inline(never)]
    pub fn reduce(&mut self, step: &RowStep, reduction: &Reduction) {
        let (operation, set) = (&reduction.operation, self.active.set);
        let compiled = operation.row_loop();
        let combine = |a: u64, b: u64| match compiled {
            Some(run) => (run.one)(a as u32, b as u32, 0).into(),
            None => operation.apply([a, b, a]),
        };
        for cluster in self.clusters(reduction.cluster) {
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
