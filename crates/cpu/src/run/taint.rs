//! Finds results that depend on uninitialized memory.
//!
//! To read such memory is harmless, as when a struct is copied whole. So each bit of each register,
//! private variable and workgroup variable has a *taint* that says whether it is unknown. It is an
//! error only when a tainted bit decides a branch or an address, or leaves the kernel.
//!
//! The taint of a result comes from trying its operation with other values in the tainted bits of
//! its operands. A bit that then changes does depend on them. That needs no rule for each operation,
//! and it lets a mask or a `Select` discard what is unknown.

use hashbrown::HashMap;
use spirelet_dispatch::Error;

use super::Stepped;
use super::access::{Aim, covered, row_at};
use super::areas::{Area, Owner};
use super::lanes::LaneSet;
use super::worker::Worker;
use crate::routine::{
    Addressing, AtomicUpdate, Home, Jump, MatrixProduct, Reduction, Register, Routine, RowStep,
    Scan, StepBlock, Work,
};

#[derive(Clone, Copy, Default)]
struct Taint {
    bits: u64,
    /// The word offset of the load that first read these bits, or 0 if none has yet.
    origin: u32,
}

impl Taint {
    const UNWRITTEN: Self = Self { bits: u32::MAX as u64, origin: 0 };

    fn with(self, bits: u64) -> Self {
        Self { bits, ..self }
    }

    /// The first that is tainted, with every bit set.
    fn any(taints: impl IntoIterator<Item = Self>) -> Self {
        taints
            .into_iter()
            .find(|it| it.bits != 0)
            .map_or_else(Self::default, |it| it.with(u64::MAX))
    }

    /// The taint of `compute`'s result.
    fn of_result(compute: impl Fn([u64; 3]) -> u64, values: [u64; 3], taints: [Self; 3]) -> Self {
        let origin = Self::any(taints);
        if origin.bits == 0 {
            return origin;
        }
        // With the other operands among the trials, a comparison for equality shows its dependence.
        let trials =
            [0, u64::MAX, 0x5555_5555_5555_5555, 0x7B7B_7B7B_7B7B_7B7B, 0xCAAA_AAAA_CAAA_CAAA, 1];
        let (result, mut changed) = (compute(values), 0);
        for trial in trials.into_iter().chain(values) {
            for chosen in [0b001, 0b010, 0b100, 0b111] {
                let unknown = |at: usize| if chosen >> at & 1 == 1 { taints[at].bits } else { 0 };
                changed |= result
                    ^ compute([0, 1, 2].map(|at| values[at] & !unknown(at) | trial & unknown(at)));
            }
        }
        origin.with(changed)
    }
}

pub(super) struct Taints {
    /// By register and lane. A row that was never tainted is empty.
    rows: Vec<Vec<Taint>>,
    lanes: usize,
    /// By word of workgroup memory.
    workgroup: Vec<Taint>,
    /// By the offset of a load, the variable that it found uninitialized.
    names: HashMap<u32, String>,
}

impl Taints {
    pub fn new(routine: &Routine) -> Self {
        let (rows, workgroup) = (
            vec![Vec::new(); routine.roles.len()],
            vec![Taint::UNWRITTEN; routine.workgroup_words],
        );
        Self { rows, lanes: routine.invocations(), workgroup, names: HashMap::new() }
    }

    pub fn begin(&mut self) {
        self.workgroup.fill(Taint::UNWRITTEN);
    }

    fn is_clean(&self, registers: &[Register]) -> bool {
        registers.iter().all(|it| self.rows[it.index()].is_empty())
    }

    /// The taint of the scalar in one or two registers.
    fn get(&self, halves: &[Register], lane: usize) -> Taint {
        let word = |half: &Register| self.rows[half.index()].get(lane).copied().unwrap_or_default();
        let bits = halves.iter().rev().fold(0, |high, half| high << 32 | word(half).bits);
        Taint::any(halves.iter().map(word)).with(bits)
    }

    fn set(&mut self, halves: &[Register], lane: usize, taint: Taint) {
        for (half, shift) in halves.iter().zip([0, 32]) {
            let (row, bits) =
                (&mut self.rows[half.index()], taint.bits >> shift & u64::from(u32::MAX));
            if bits != 0 || !row.is_empty() {
                row.resize(self.lanes, Taint::default());
                row[lane] = taint.with(bits);
            }
        }
    }

    pub fn copy(&mut self, to: Register, from: Register, lanes: &LaneSet) {
        if !self.is_clean(&[to, from]) {
            lanes.for_each_run(|run| {
                run.for_each(|lane| self.set(&[to], lane, self.get(&[from], lane)))
            });
        }
    }

    fn in_memory(&self, aim: &Aim<'_>, (at, bytes): (usize, u32)) -> Taint {
        match aim.area {
            Area::Rows { first, .. } => self.get(&[row_at(first, at)], aim.lane),
            Area::Words(_, Owner::Workgroup(first)) => {
                let word = self.workgroup[first + at / 4];
                word.with((word.bits & u64::from(covered(at, bytes))) >> (at % 4 * 8))
            }
            Area::Words(..) => Taint::default(),
        }
    }

    /// Says whether the memory has taints. A buffer has none.
    fn put_in_memory(&mut self, aim: &Aim<'_>, (at, bytes): (usize, u32), taint: Taint) -> bool {
        match aim.area {
            Area::Rows { first, .. } => self.set(&[row_at(first, at)], aim.lane, taint),
            Area::Words(_, Owner::Workgroup(first)) => {
                let (word, mask) =
                    (&mut self.workgroup[first + at / 4], u64::from(covered(at, bytes)));
                let (kept, added) = (word.bits & !mask, taint.bits << (at % 4 * 8) & mask);
                *word = (if added == 0 { *word } else { taint }).with(kept | added);
            }
            Area::Words(..) => return false,
        }
        true
    }
}

impl<'a> Worker<'a> {
    /// Fails if any of these registers is tainted in any of these lanes.
    fn require_known(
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
            let name = taints.names.get(&origin).map_or("memory", |it| it);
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
            _ if taints.is_clean(&step.inputs) && taints.is_clean(&step.outputs) => {}
            _ => self.active.iter().for_each(|lane| self.spread(&mut taints, step, lane)),
        }
        self.taints = Some(taints);
        Ok(())
    }

    /// Gives the outputs of a step their taints in one lane.
    fn spread(&self, taints: &mut Taints, step: &RowStep, lane: usize) {
        let taint = match &step.work {
            Work::Compute(_, operation) | Work::Apply(operation) => {
                let size = step.inputs.len() / 3;
                let operands = [0, 1, 2].map(|at| &step.inputs[at * size..][..size]);
                let values = operands.map(|it| self.rows.scalar(it, lane));
                Taint::of_result(
                    |it| operation.apply(it),
                    values,
                    operands.map(|it| taints.get(it, lane)),
                )
            }
            Work::Copy | Work::Keep => taints.get(&step.inputs, lane),
            Work::Shuffle => self
                .shuffle_source(step, lane)
                .map(|it| taints.get(&step.inputs[1..], it))
                .unwrap_or_default(),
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
        product: &MatrixProduct,
        lane: usize,
    ) {
        let (size, &MatrixProduct { rows, columns, depth, .. }) =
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
