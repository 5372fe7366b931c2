//! The product of cooperative matrices.

use spirelet_eval::Operation;

use super::Stepped;
use super::worker::Worker;
use crate::routine::{MatrixStep, Register, RowStep};

impl MatrixStep {
    /// The low and high registers of the elements of `A`, `B` and `C`.
    pub(super) fn operands<'a>(&self, step: &'a RowStep, size: usize) -> [&'a [[Register; 2]]; 3] {
        let (a, rest) = step.inputs.as_chunks().0.split_at((self.rows * self.depth).div_ceil(size));
        let (b, c) = rest.split_at((self.depth * self.columns).div_ceil(size));
        [a, b, c]
    }

    /// `A * B + C`, for elements that are listed row by row. `apply` runs either operation on rows.
    fn of<T: Copy + Default, Op>(
        &self,
        [a, b, c]: [Vec<T>; 3],
        (multiply_add, accumulate): (Op, Op),
        apply: impl Fn(&Op, &mut [T], [&[T]; 3]),
    ) -> Vec<T> {
        let &Self { rows, columns, depth, .. } = self;
        let [mut sums, mut next, mut left, mut right] =
            [(); 4].map(|()| vec![T::default(); rows * columns]);
        for k in 0..depth {
            for (row, (left, right)) in
                left.chunks_mut(columns).zip(right.chunks_mut(columns)).enumerate()
            {
                left.fill(a[row * depth + k]);
                right.copy_from_slice(&b[k * columns..][..columns]);
            }
            apply(&multiply_add, &mut next, [&left, &right, &sums]);
            std::mem::swap(&mut sums, &mut next);
        }
        apply(&accumulate, &mut next, [&sums, &c, &sums]);
        next
    }
}

impl Worker<'_> {
    #[inline(never)]
    pub fn multiply_matrices(&mut self, step: &RowStep, product: &MatrixStep) -> Stepped {
        let size = self.launch.routine.subgroup_size as usize;
        if let Some(lane) = self.clusters(size).flatten().find(|&it| !self.active.set.contains(it))
        {
            let what = "a matrix product is not reached by all of its subgroup";
            return Err(self.fault(step.offset, lane, what));
        }
        let operands = product.operands(step, size);
        let loops = product.multiply_add.row_loop().zip(product.accumulate.row_loop());
        step.inputs.iter().for_each(|&input| self.rows.fill(input));
        for lanes in self.clusters(size) {
            if let Some(loops) = loops {
                let share = |&[low, _]: &[Register; 2]| &self.rows.row(low)[lanes.clone()];
                let matrices = operands.map(|it| Vec::from_iter(it.iter().map(share)).concat());
                let sums = product
                    .of(matrices, loops, |run, results, [a, b, c]| (run.rows)(results, a, b, c));
                let mut elements = sums.iter().cycle();
                for &output in &step.outputs {
                    let row = &mut self.rows.spoil(output)[lanes.clone()];
                    row.iter_mut().zip(&mut elements).for_each(|(word, &sum)| *word = sum);
                }
                continue;
            }
            let matrices = operands.map(|matrix| {
                let places = matrix.iter().flat_map(|it| lanes.clone().map(move |lane| (it, lane)));
                Vec::from_iter(places.map(|(halves, lane)| self.rows.scalar(halves, lane)))
            });
            let operations = (product.multiply_add, product.accumulate);
            let sums = product.of(matrices, operations, Operation::apply_to_rows);
            let mut elements = sums.iter().cycle();
            for halves in step.outputs.chunks(step.outputs.len() / operands[2].len()) {
                for (lane, &bits) in lanes.clone().zip(&mut elements) {
                    self.rows.set_scalar(halves, lane, bits);
                }
            }
        }
        Ok(())
    }
}
