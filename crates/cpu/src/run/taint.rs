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

use super::lanes::LaneSet;
use super::places::{Aim, Area, Owner, covered, row_at};
use crate::routine::{Register, Routine};

#[derive(Clone, Copy, Default)]
pub(super) struct Taint {
    pub bits: u64,
    /// The word offset of the load that first read these bits or of their `OpUndef`, or else 0.
    pub origin: u32,
}

impl Taint {
    pub const UNWRITTEN: Self = Self { bits: u32::MAX as u64, origin: 0 };

    pub fn with(self, bits: u64) -> Self {
        Self { bits, ..self }
    }

    /// The first that is tainted, with every bit set.
    pub fn any(taints: impl IntoIterator<Item = Self>) -> Self {
        taints
            .into_iter()
            .find(|it| it.bits != 0)
            .map_or_else(Self::default, |it| it.with(u64::MAX))
    }

    /// The taint of `compute`'s result.
    pub fn of_result(
        compute: impl Fn([u64; 3]) -> u64,
        values: [u64; 3],
        taints: [Self; 3],
    ) -> Self {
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
    /// By register, how many of its lanes are tainted.
    counts: Vec<u16>,
    lanes: usize,
    /// By word of workgroup memory.
    pub workgroup: Vec<Taint>,
    /// By the offset of a load, the variable that it found uninitialized.
    pub names: HashMap<u32, String>,
}

impl Taints {
    pub fn new(routine: &Routine) -> Self {
        let (rows, workgroup) = (
            vec![Vec::new(); routine.roles.len()],
            vec![Taint::UNWRITTEN; routine.workgroup_words],
        );
        Self {
            counts: vec![0; rows.len()],
            rows,
            lanes: routine.invocations(),
            workgroup,
            names: HashMap::new(),
        }
    }

    pub fn begin(&mut self) {
        self.workgroup.fill(Taint::UNWRITTEN);
    }

    pub fn is_clean(&self, registers: &[Register]) -> bool {
        registers.iter().all(|it| self.counts[it.index()] == 0)
    }

    /// The taint of the scalar in one or two registers.
    pub fn get(&self, halves: &[Register], lane: usize) -> Taint {
        let word = |half: &Register| self.rows[half.index()].get(lane).copied().unwrap_or_default();
        let bits = halves.iter().rev().fold(0, |high, half| high << 32 | word(half).bits);
        Taint::any(halves.iter().map(word)).with(bits)
    }

    pub fn set(&mut self, halves: &[Register], lane: usize, taint: Taint) {
        for (half, shift) in halves.iter().zip([0, 32]) {
            let (row, bits) =
                (&mut self.rows[half.index()], taint.bits >> shift & u64::from(u32::MAX));
            if bits != 0 || !row.is_empty() {
                row.resize(self.lanes, Taint::default());
                let (count, old) = (&mut self.counts[half.index()], row[lane].bits);
                *count = *count + u16::from(bits != 0) - u16::from(old != 0);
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

    pub fn in_memory(&self, aim: &Aim<'_>, (at, bytes): (usize, u32)) -> Taint {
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
    pub fn put_in_memory(
        &mut self,
        aim: &Aim<'_>,
        (at, bytes): (usize, u32),
        taint: Taint,
    ) -> bool {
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
