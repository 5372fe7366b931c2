//! Runs the blocks of a routine for one batch at a time.
//!
//! Each lane is active, or waits at a later block, or has finished. The first block that any lane
//! waits at runs next, for all lanes that wait there. So the invocations of a workgroup advance
//! together, and a barrier has only to see that all of them are active.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use spirelet_dispatch::Error;

use super::lanes::{ActiveLanes, LaneSet};
use super::races::RaceWatch;
use super::rows::{RowFile, RowMemory};
use super::taint::Taints;
use super::{Remarks, Stepped, Underway, coordinates};
use crate::routine::{Handover, Jump, Register, RegisterRole, StepBlock};

/// How many steps run between two looks at the clock.
const STEPS_BETWEEN_LOOKS: usize = 1 << 13;

pub(super) struct Worker<'a> {
    pub launch: &'a Underway<'a>,
    pub workgroup_memory: &'a [AtomicU32],
    pub rows: RowFile<'a>,
    pub active: ActiveLanes,
    /// The blocks that lanes wait at, last first.
    pub waiting: Vec<(usize, LaneSet)>,
    /// Room for the partial results of a reduction.
    pub partial_results: [Vec<u32>; 3],
    /// The registers that private variables are made of.
    memory_rows: Vec<Register>,
    pub workgroups: Range<u64>,
    /// The steps of the blocks that this batch has finished.
    pub steps_run: u64,
    steps_since_look: usize,
    pub remarks: Remarks,
    /// These two are there when the routine is checked.
    pub races: Option<Box<RaceWatch>>,
    pub taints: Option<Box<Taints>>,
}

impl<'a> Worker<'a> {
    pub fn new(
        launch: &'a Underway<'a>,
        workgroup_memory: &'a [AtomicU32],
        rows: &'a mut RowMemory,
    ) -> Self {
        let (routine, invocations) = (launch.routine, launch.routine.invocations());
        let lanes = invocations * launch.batch as usize;
        let mut rows = RowFile::new(&routine.roles, rows);
        for lane in 0..lanes {
            let id = coordinates((lane % invocations) as u64, routine.block_size);
            rows.set(Register::LOCAL_INDEX, lane, (lane % invocations) as u32);
            rows.set(Register::PLACE_IN_BATCH, lane, (lane / invocations) as u32);
            (0..3).for_each(|axis| rows.set(Register::LOCAL_ID[axis], lane, id[axis]));
        }
        (0..3).for_each(|axis| rows.set_uniform(Register::GRID[axis], launch.dispatch.grid[axis]));
        let memory = routine.roles.iter().zip(0..).filter(|it| *it.0 == RegisterRole::Memory);
        Self {
            launch,
            workgroup_memory,
            rows,
            active: ActiveLanes::default(),
            waiting: Vec::new(),
            partial_results: [(); 3].map(|()| vec![0; lanes / 2]),
            memory_rows: memory.map(|(_, number)| Register(number)).collect(),
            workgroups: 0..0,
            steps_run: 0,
            steps_since_look: 0,
            remarks: Remarks::default(),
            races: routine.is_checked.then(|| RaceWatch::new(launch).into()),
            taints: routine.is_checked.then(|| Taints::new(routine).into()),
        }
    }

    /// Runs a batch to its end.
    pub fn run(&mut self, workgroups: Range<u64>) -> Stepped {
        self.begin(workgroups);
        let mut next = Some(0);
        while let Some(at) = next {
            let block = &self.launch.routine.blocks[at];
            for step in &block.steps {
                if self.taints.is_some() {
                    self.trace(step)?;
                }
                self.step(step)?;
            }
            self.steps_run += block.steps.len() as u64 + 1;
            self.steps_since_look += block.steps.len() + 1;
            if self.steps_since_look >= STEPS_BETWEEN_LOOKS {
                self.look_at_clock(block)?;
            }
            next = self.leave(block)?;
        }
        Ok(())
    }

    /// Nothing that one batch leaves may reach the next, or results would depend on the threads.
    fn begin(&mut self, workgroups: Range<u64>) {
        let (launch, invocations) = (self.launch, self.launch.routine.invocations());
        let count = (workgroups.end - workgroups.start) as usize;
        self.active.change_to(&LaneSet::first(count * invocations));
        self.memory_rows.iter().for_each(|&row| self.rows.set_uniform(row, 0));
        self.workgroup_memory.iter().for_each(|word| word.store(0, Relaxed));
        let first = launch.workgroup_id(workgroups.start);
        let is_one_row = first[0] as usize + count <= launch.dispatch.grid[0] as usize;
        for (axis, register) in Register::WORKGROUP_ID.into_iter().enumerate() {
            if count == 1 || (is_one_row && axis > 0) {
                self.rows.set_uniform(register, first[axis]);
                continue;
            }
            for (lanes, at) in
                self.rows.spoil(register).chunks_mut(invocations).zip(0..count as u32)
            {
                lanes.fill(match is_one_row {
                    true => first[0] + at,
                    false => launch.workgroup_id(workgroups.start + u64::from(at))[axis],
                });
            }
        }
        self.races.iter_mut().for_each(|races| races.begin(workgroups.start));
        self.taints.iter_mut().for_each(|taints| taints.begin());
        (self.workgroups, self.steps_run) = (workgroups, 0);
    }

    /// The number of a lane's workgroup.
    pub fn workgroup_of(&self, lane: usize) -> u64 {
        self.workgroups.start + (lane / self.launch.routine.invocations()) as u64
    }

    pub fn invocation(&self, lane: usize) -> String {
        self.launch.invocation(self.workgroup_of(lane), lane % self.launch.routine.invocations())
    }

    /// An error that says what happened at an instruction, and to whom.
    #[cold]
    pub fn fault(&self, offset: u32, lane: usize, what: impl std::fmt::Display) -> Box<Error> {
        Error::new(format!("{what}, in {}", self.invocation(lane))).at(offset as usize).into()
    }

    #[cold]
    fn look_at_clock(&mut self, block: &StepBlock) -> Stepped {
        self.steps_since_look = 0;
        if self.launch.failed.load(Relaxed) < self.workgroups.start {
            return Err(Error::new("an earlier workgroup has failed").into());
        }
        let Some(limit) =
            self.launch.dispatch.timeout.filter(|&it| self.launch.start.elapsed() > it)
        else {
            return Ok(());
        };
        // Block 0 has no instruction of its own, and the next look comes at once.
        if block.offset == 0 {
            self.steps_since_look = STEPS_BETWEEN_LOOKS;
            return Ok(());
        }
        let what = format!("the kernel was still running here after its timeout of {limit:?}");
        let error = self.fault(block.offset, self.active.first(), what);
        Err(error.with_help("if it only needs more time, raise the timeout").into())
    }

    /// Copies the active lanes, and keeps those that wait.
    pub fn keep(&mut self, to: Register, from: Register) {
        match self.waiting.is_empty() {
            true => self.rows.copy(to, from, &self.active.span),
            false => self.rows.blend(to, from, &self.active.set),
        }
    }

    /// Makes a move that may spoil the other lanes. `is_last` says that no other jump is taken later.
    #[inline(always)]
    fn hand_over(&mut self, it: &Handover, is_last: bool) {
        match it.ends_source && is_last {
            true => self.rows.take(it.to, it.from),
            false => self.rows.copy(it.to, it.from, &self.active.span),
        }
    }

    /// Sends each active lane on its way, and gives the block that runs next.
    fn leave(&mut self, block: &StepBlock) -> Stepped<Option<usize>> {
        let is_taken = |jump: &&Jump| {
            jump.condition
                .is_none_or(|(it, wanted)| self.rows.uniform(it) != Some(u32::from(!wanted)))
        };
        // Most often all lanes go one way, and no others wait there or before.
        if let Some(jump) = block.jumps.iter().find(is_taken)
            && jump.condition.is_none_or(|(it, _)| self.rows.uniform(it).is_some())
            && self.waiting.last().is_none_or(|first| jump.target < first.0)
            && self.taints.is_none()
        {
            for it in &jump.moves {
                match it.keeps_others {
                    true => self.keep(it.to, it.from),
                    false => self.hand_over(it, true),
                }
            }
            return Ok(Some(jump.target));
        }
        let mut rest = self.active.set;
        for jump in &block.jumps {
            if self.taints.is_some() {
                self.trace_condition(block, jump, &rest)?;
            }
            let taken = match jump.condition.map(|(it, wanted)| (it, wanted, self.rows.uniform(it)))
            {
                Some((it, wanted, None)) => rest.split_off(self.rows.row(it), wanted),
                Some((_, wanted, Some(word))) if (word != 0) != wanted => continue,
                _ => std::mem::take(&mut rest),
            };
            if !taken.is_empty() {
                self.send(jump, &taken, rest.is_empty());
            }
            if rest.is_empty() {
                break;
            }
        }
        let Some((next, lanes)) = self.waiting.pop() else { return Ok(None) };
        self.active.change_to(&lanes);
        Ok(Some(next))
    }

    /// Makes the moves of a jump for these lanes, and lets them wait at its target.
    fn send(&mut self, jump: &Jump, lanes: &LaneSet, are_last: bool) {
        let are_all = are_last && self.waiting.is_empty();
        let place = self.waiting.binary_search_by(|it| jump.target.cmp(&it.0));
        for it in &jump.moves {
            if if it.keeps_others { are_all } else { place.is_err() } {
                self.hand_over(it, are_last);
            } else {
                self.rows.blend(it.to, it.from, lanes);
            }
            self.taints.iter_mut().for_each(|taints| taints.copy(it.to, it.from, lanes));
        }
        match place {
            Ok(at) => self.waiting[at].1.add(lanes),
            Err(at) => self.waiting.insert(at, (jump.target, *lanes)),
        }
    }
}
