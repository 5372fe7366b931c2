//! The choice among steps, and those that need no file of their own.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use spirelet_dispatch::Error;
use spirelet_eval::{Lane, LaneType, Operation, PrintedValue, RowLoop, printf};

use super::Stepped;
use super::worker::Worker;
use crate::limits::PRINTED_BYTES;
use crate::routine::{Meeting, Register, RowStep, Work};

/// How many lanes of an operation that has no loop of its own are done together.
const CHUNK: usize = 32;

impl Worker<'_> {
    #[inline(always)]
    pub fn step(&mut self, step: &RowStep) -> Stepped {
        match &step.work {
            Work::Compute(run, _) => self.compute(step, *run),
            Work::Apply(operation) => self.apply(step, operation),
            Work::Copy => self.rows.copy(step.outputs[0], step.inputs[0], &self.active.span),
            Work::Move if self.waiting.is_empty() => {
                self.rows.take(step.outputs[0], step.inputs[0])
            }
            Work::Keep | Work::Move => self.keep(step.outputs[0], step.inputs[0]),
            Work::Undefined => self.rows.set_uniform(step.outputs[0], 0),
            Work::Load(addressing) => return self.load(step, addressing),
            Work::Store(addressing) => return self.store(step, addressing),
            Work::Atomic(atomic) => return self.atomic(step, &atomic.0, atomic.1),
            Work::BufferSize => return self.buffer_size(step),
            Work::Clock => self.set_uniform_scalar(&step.outputs, self.steps_run),
            Work::Forget(_) | Work::Zero(_) => {}
            Work::Barrier(meeting) => return self.barrier(step, *meeting),
            Work::Shuffle => self.shuffle(step),
            Work::Reduce(reduction) => self.reduce(step, reduction),
            Work::MultiplyMatrices(product) => return self.multiply_matrices(step, product),
            Work::Image(image) => return self.image(step, image),
            Work::Print(print) => return self.print(step, &print.0, &print.1),
            Work::Fail(message) => {
                return Err(self.fault(step.offset, self.active.first(), message));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn compute(&mut self, step: &RowStep, run: RowLoop) {
        let (&[a, b, c], &[output]) = (&step.inputs[..], &step.outputs[..]) else { return };
        if let (Some(a), Some(b), Some(c)) =
            (self.rows.uniform(a), self.rows.uniform(b), self.rows.uniform(c))
        {
            return self.rows.set_uniform(output, (run.one)(a, b, c));
        }
        self.rows.fill(a);
        self.rows.fill(b);
        self.rows.fill(c);
        let span = &self.active.span;
        self.rows.write([output], |[row], others| {
            let part = |register| &others.row(register)[span.clone()];
            (run.rows)(&mut row[span.clone()], part(a), part(b), part(c));
        });
    }

    fn set_uniform_scalar(&mut self, halves: &[Register], bits: u64) {
        let words = halves.iter().zip([bits as u32, (bits >> 32) as u32]);
        words.for_each(|(&half, word)| self.rows.set_uniform(half, word));
    }

    #[inline(never)]
    fn apply(&mut self, step: &RowStep, operation: &Operation) {
        let (operands, _) = step.inputs.as_chunks::<2>();
        if step.inputs.iter().all(|&input| self.rows.uniform(input).is_some()) {
            let bits = operation.apply([0, 1, 2].map(|at| self.rows.scalar(&operands[at], 0)));
            return self.set_uniform_scalar(&step.outputs, bits);
        }
        step.inputs.iter().for_each(|&input| self.rows.fill(input));
        let [mut values @ .., mut results] = [[0; CHUNK]; 4];
        for run in &self.active.runs {
            for lanes in run.clone().step_by(CHUNK).map(|start| start..run.end.min(start + CHUNK)) {
                for (values, halves) in values.iter_mut().zip(operands) {
                    let [low, high] = halves.map(|it| &self.rows.row(it)[lanes.clone()]);
                    for ((bits, &low), &high) in values.iter_mut().zip(low).zip(high) {
                        *bits = u64::from(low) | u64::from(high) << 32;
                    }
                }
                operation.apply_to_rows(
                    &mut results[..lanes.len()],
                    values.each_ref().map(|it| &it[..]),
                );
                for (&output, shift) in step.outputs.iter().zip([0, 32]) {
                    let row = &mut self.rows.spoil(output)[lanes.clone()];
                    row.iter_mut()
                        .zip(&results)
                        .for_each(|(word, bits)| *word = (bits >> shift) as u32);
                }
            }
        }
    }

    fn barrier(&mut self, step: &RowStep, meeting: Meeting) -> Stepped {
        let size = self.launch.routine.invocations();
        let mut edges = self.active.runs.iter().flat_map(|run| [run.start, run.end]);
        if meeting == Meeting::Workgroup
            && let Some(edge) = edges.find(|edge| !edge.is_multiple_of(size))
        {
            let workgroup = edge - edge % size..edge.next_multiple_of(size);
            let (present, absent): (Vec<_>, Vec<_>) =
                workgroup.partition(|&lane| self.active.set.contains(lane));
            let absent = absent[0];
            let is_waiting = self.waiting.iter().any(|it| it.1.contains(absent));
            let message = format!(
                "only {} of the {} invocations of a workgroup reach this barrier: {} does, but {} {}",
                present.len(),
                size,
                self.invocation(present[0]),
                self.invocation(absent),
                if is_waiting { "took another branch" } else { "has returned" },
            );
            return Err(Error::new(message).at(step.offset as usize).into());
        }
        if meeting == Meeting::Fence {
            fence(SeqCst);
        }
        self.races.iter_mut().for_each(|races| races.meet(meeting, &self.active));
        Ok(())
    }

    #[inline(never)]
    fn print(&mut self, step: &RowStep, format: &str, types: &[LaneType]) -> Stepped {
        for lane in self.active.detached() {
            let value = |(&ty, halves): (&LaneType, &[Register])| match (
                ty,
                self.rows.scalar(halves, lane),
            ) {
                (LaneType::Float(_), bits) => PrintedValue::Float(Lane { bits, ty }.f()),
                (LaneType::Int(width), bits) => PrintedValue::Int { bits, width },
                (LaneType::Bool, bits) => PrintedValue::Int { bits, width: 32 },
            };
            let text =
                printf(format, &Vec::from_iter(types.iter().zip(step.inputs.chunks(2)).map(value)));
            if !self.launch.has_room_for(&text) {
                let what =
                    format!("the kernel prints more than the limit of {PRINTED_BYTES} bytes");
                return Err(self.fault(step.offset, lane, what));
            }
            self.remarks.printed.push((self.workgroup_of(lane), text));
        }
        Ok(())
    }
}
