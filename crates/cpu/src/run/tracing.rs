//! Follows taints through each kind of step, and fails where one matters.
//!
//! Before a step runs, the inputs that must be known are checked: an address, a lane to read, a
//! printed value. Its outputs then get their taints lane by lane, from the inputs that each lane
//! reads. A step whose registers are all clean costs only that test. `taint` says what a taint is.

use spirelet_dispatch::Error;

use super::Stepped;
use super::lanes::LaneSet;
use super::places::{Aim, Area, Owner, row_at};
use super::subgroups::shuffle_source;
use super::taint::{Taint, Taints};
use super::worker::Worker;
use crate::routine::{
    Addressing, AtomicUpdate, Home, ImageTask, Jump, MatrixStep, Reduction, Register, RowStep,
    Scan, StepBlock, Work,
};

impl<'a> Worker<'a> {
    /// Fails if any of these registers is tainted in any of these lanes.
    pub fn require_known(
        &self,
        offset: u32,
        what: &str,
        registers: &[Register],
        lanes: impl Iterator<Item = usize>,
    ) -> Stepped {
        let Some(taints) = self.taints.as_ref().filter(|it| !it.is_clean(registers)) else {
            return Ok(());
        };
        for lane in lanes {
            let Taint { bits: 1.., origin } =
                Taint::any(registers.iter().map(|&it| taints.get(&[it], lane)))
            else {
                continue;
            };
            let Some(name) = taints.names.get(&origin) else {
                let error =
                    self.fault(offset, lane, format!("{what} depends on an undefined value"));
                let help = "a variable may be read before it is written: check the unoptimized shader to see which";
                return Err(error.with_help(help).into());
            };
            let error = self.fault(
                offset,
                lane,
                format!("{what} depends on uninitialized memory in {name}"),
            );
            let note =
                Error::new(format!("{name} is read here before it is written")).at(origin as usize);
            return Err(error.with_note(note).into());
        }
        Ok(())
    }

    pub fn trace_condition(&self, block: &StepBlock, jump: &Jump, lanes: &LaneSet) -> Stepped {
        let lanes = self.active.iter().filter(|&lane| lanes.contains(lane));
        self.require_known(
            block.offset,
            "the branch",
            jump.condition.map(|it| it.0).as_slice(),
            lanes,
        )
    }

    /// Follows a step that is about to run. An access reports each of its pieces itself.
    #[inline(never)]
    pub fn trace(&mut self, step: &RowStep) -> Stepped {
        let pointer = |addressing: &Addressing| &step.inputs[..=addressing.subscripts.len()];
        let (what, needed) = match &step.work {
            Work::Load(addressing) | Work::Store(addressing) => {
                ("the address", pointer(addressing))
            }
            Work::Atomic(atomic) => ("the address", pointer(&atomic.0)),
            // Of a texel to write, only the channels that its image has matter.
            Work::Image(it) if it.task == ImageTask::Write => ("an operand", &step.inputs[..6]),
            Work::Image(_) | Work::BufferSize => ("an operand", &step.inputs[..]),
            Work::Print(_) => ("the printed value", &step.inputs[..]),
            Work::Shuffle => ("the lane to read", &step.inputs[..1]),
            _ => ("", &[][..]),
        };
        self.require_known(step.offset, what, needed, self.active.iter())?;
        let Some(mut taints) = self.taints.take() else { return Ok(()) };
        match step.work {
            Work::Forget(variable) | Work::Zero(variable) => {
                match self.launch.routine.variables[variable].home {
                    Home::Rows { first, words } => {
                        for (word, lane) in
                            (0..words).flat_map(|word| self.active.iter().map(move |it| (word, it)))
                        {
                            taints.set(&[row_at(first, 4 * word)], lane, Taint::UNWRITTEN);
                        }
                    }
                    Home::Workgroup { first, words } => {
                        taints.workgroup[first..][..words].fill(Taint::default())
                    }
                    Home::Binding { .. } => {}
                }
            }
            Work::Undefined => {
                let unknown = Taint { origin: step.offset, ..Taint::UNWRITTEN };
                self.active.iter().for_each(|lane| taints.set(&step.outputs, lane, unknown));
            }
            _ if taints.is_clean(&step.inputs) && taints.is_clean(&step.outputs) => {}
            _ => self.active.iter().for_each(|lane| self.spread(&mut taints, step, lane)),
        }
        self.taints = Some(taints);
        Ok(())
    }

    /// Gives the outputs of a step their taints in one lane.
    fn spread(&self, taints: &mut Taints, step: &RowStep, lane: usize) {
        let size = self.launch.routine.subgroup_size as usize;
        let taint = match &step.work {
            Work::Compute(_, operation) | Work::Apply(operation) => {
                let words = step.inputs.len() / 3;
                let operands = [0, 1, 2].map(|at| &step.inputs[at * words..][..words]);
                let values = operands.map(|it| self.rows.scalar(it, lane));
                Taint::of_result(
                    |it| operation.apply(it),
                    values,
                    operands.map(|it| taints.get(it, lane)),
                )
            }
            Work::Copy | Work::Keep | Work::Move => taints.get(&step.inputs, lane),
            Work::Shuffle => {
                shuffle_source(&self.active.set, size, lane, self.rows.get(step.inputs[0], lane))
                    .map(|it| taints.get(&step.inputs[1..], it))
                    .unwrap_or_default()
            }
            Work::Reduce(reduction) => {
                let Reduction { cluster, scan, .. } = **reduction;
                let first = lane - lane % cluster;
                let end = if scan == Scan::All {
                    first + cluster
                } else {
                    lane + usize::from(scan == Scan::Inclusive)
                };
                Taint::any(
                    (first..end)
                        .filter(|&it| self.active.set.contains(it))
                        .map(|it| taints.get(&step.inputs, it)),
                )
            }
            Work::MultiplyMatrices(product) => {
                return self.spread_in_product(taints, step, product, lane);
            }
            _ => {
                return step
                    .outputs
                    .iter()
                    .for_each(|&it| taints.set(&[it], lane, Taint::default()));
            }
        };
        taints.set(&step.outputs, lane, taint);
    }

    fn spread_in_product(
        &self,
        taints: &mut Taints,
        step: &RowStep,
        product: &MatrixStep,
        lane: usize,
    ) {
        let (size, &MatrixStep { rows, columns, depth, .. }) =
            (self.launch.routine.subgroup_size as usize, product);
        let [a, b, c] = product.operands(step, size);
        for (at, halves) in step.outputs.chunks(step.outputs.len() / c.len()).enumerate() {
            let number = (at * size + lane % size) % (rows * columns);
            let element = |matrix: &[[Register; 2]], n: usize| {
                taints.get(&matrix[n / size], lane - lane % size + n % size)
            };
            let factors = |k| {
                [
                    element(a, number / columns * depth + k),
                    element(b, k * columns + number % columns),
                ]
            };
            let taint = Taint::any((0..depth).flat_map(factors).chain([element(c, number)]));
            taints.set(halves, lane, taint);
        }
    }

    /// Gives `output` the taint of the piece that was loaded, if any was.
    pub fn trace_load(
        &mut self,
        step: &RowStep,
        aim: &Aim<'a>,
        piece: Option<(usize, u32)>,
        output: Register,
    ) {
        let Some(taints) = &self.taints else { return };
        let mut taint = piece.map(|piece| taints.in_memory(aim, piece)).unwrap_or_default();
        let is_first = taint.bits != 0 && taint.origin == 0;
        let name = (is_first && !taints.names.contains_key(&step.offset))
            .then(|| self.name_of(aim.space, aim.region));
        if is_first {
            taint.origin = step.offset;
        }
        if let Some(taints) = &mut self.taints {
            taints.names.extend(name.map(|name| (step.offset, name)));
            taints.set(&[output], aim.lane, taint);
        }
    }

    pub fn trace_store(
        &mut self,
        step: &RowStep,
        aim: &Aim<'a>,
        piece: (usize, u32),
        value: Register,
    ) -> Stepped {
        let Some(taints) = &mut self.taints else { return Ok(()) };
        if taints.put_in_memory(aim, piece, taints.get(&[value], aim.lane)) {
            return Ok(());
        }
        self.require_known(step.offset, "the stored value", &[value], aim.lane..aim.lane + 1)
    }

    /// Follows an atomic that has just put the old value in its outputs.
    pub fn trace_atomic(
        &mut self,
        step: &RowStep,
        aim: &Aim<'a>,
        at: usize,
        addressing: &Addressing,
        update: AtomicUpdate,
    ) -> Stepped {
        let (operands, lane) = (addressing.values(step), aim.lane);
        if let Area::Words(_, Owner::Buffer(_)) = aim.area {
            return self.require_known(step.offset, "the stored value", operands, lane..lane + 1);
        }
        let pieces = || addressing.pieces.iter().map(|it| (at + it.offset as usize, it.bytes));
        pieces()
            .zip(&step.outputs)
            .for_each(|(piece, &output)| self.trace_load(step, aim, Some(piece), output));
        let registers = [&step.outputs[..], &operands[..2], &operands[2..]];
        let values = registers.map(|it| self.rows.scalar(it, lane));
        let Some(taints) = &mut self.taints else { return Ok(()) };
        let compute = |[old, value, comparator]: [u64; 3]| update.apply(old, value, comparator);
        let new = Taint::of_result(compute, values, registers.map(|it| taints.get(it, lane)));
        pieces().zip([0, 32]).for_each(|(piece, shift)| {
            _ = taints.put_in_memory(aim, piece, new.with(new.bits >> shift))
        });
        Ok(())
    }
}
