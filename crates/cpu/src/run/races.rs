//! Finds data races.
//!
//! Two accesses to one place race if different invocations make them, one of them writes, they are
//! not both atomic, and nothing orders them. Workgroups run one after the other here, and a clock
//! ticks at each barrier. Each place remembers two reads and two writes. A new access replaces one
//! that is ordered before it, so that those which stay are the ones that a later access can race with.
//!
//! A barrier orders its subgroup or its workgroup. A fence and then an atomic write *publish* what a
//! workgroup did before the fence, to each workgroup that makes an atomic access afterwards. That
//! does not ask whether the two atomics met at one place, so it can miss a race but invents none.

use hashbrown::HashMap;
use spirelet_dispatch::{Error, Resource};

use super::access::Aim;
use super::areas::{Area, Owner};
use super::lanes::ActiveLanes;
use super::worker::Worker;
use super::{Stepped, Underway};
use crate::routine::{Meeting, RowStep, Space, Work};

/// The places whose histories are allocated together.
const PAGE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Touch {
    Read,
    /// A write of these bits.
    Write(u32),
    AtomicRead,
    AtomicWrite,
}

impl Touch {
    pub fn verb(self) -> &'static str {
        verb(self.writes(), self.is_atomic())
    }

    fn writes(self) -> bool {
        matches!(self, Self::Write(_) | Self::AtomicWrite)
    }

    fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicRead | Self::AtomicWrite)
    }
}

fn verb(writes: bool, is_atomic: bool) -> &'static str {
    [["reads", "atomically reads"], ["writes", "atomically writes"]][usize::from(writes)]
        [usize::from(is_atomic)]
}

/// An access that was made. All zeros stand for none, as no instruction has the offset 0.
#[derive(Clone, Copy, Default)]
struct PastAccess {
    workgroup: u32,
    clock: u32,
    offset: u32,
    lane: u16,
    is_atomic: bool,
}

/// The reads and then the writes of one place.
type History = [[PastAccess; 2]; 2];

/// What orders the accesses of the workgroup that is running.
#[derive(Default)]
struct Clocks {
    workgroup: u32,
    now: u32,
    /// When the last barrier or fence of each kind was.
    barrier: u32,
    subgroup_barriers: Vec<u32>,
    fence: u32,
    subgroup_size: usize,
    /// By workgroup, the time before which its accesses are published.
    published: HashMap<u32, u32>,
    /// This workgroup's own entry there when it last made an atomic access, if it has made one.
    acquired: Option<u32>,
}

impl Clocks {
    fn is_ordered(&self, past: &PastAccess, lane: usize) -> bool {
        if past.offset == 0 {
            return true;
        }
        if past.workgroup != self.workgroup {
            let is_published =
                self.published.get(&past.workgroup).is_some_and(|&time| past.clock < time);
            return is_published && self.acquired.is_some();
        }
        let subgroup = lane / self.subgroup_size;
        let is_near = usize::from(past.lane) / self.subgroup_size == subgroup;
        let subgroup_barrier = if is_near { self.subgroup_barriers[subgroup] } else { 0 };
        usize::from(past.lane) == lane
            || past.clock < self.barrier.max(subgroup_barrier).max(self.acquired.unwrap_or(0))
    }
}

pub(super) struct RaceWatch {
    clocks: Clocks,
    /// The bytes in a place: the least that the kernel writes at once.
    grain: usize,
    /// By buffer, and then for workgroup memory, the pages of histories. Memory that the kernel
    /// cannot write has none.
    pages: Vec<Option<HashMap<usize, Box<[History; PAGE]>>>>,
}

impl RaceWatch {
    pub fn new(launch: &Underway<'_>) -> Self {
        let (routine, buffers) = (launch.routine, launch.dispatch.buffers.len());
        let narrowest = |step: &RowStep| match &step.work {
            Work::Store(it) if it.space != Space::Private => {
                it.pieces.iter().map(|it| it.bytes).min()
            }
            Work::Atomic(it) => Some(it.0.alignment),
            Work::Image(_) => Some(1),
            _ => None,
        };
        let mut pages = vec![routine.variables[0].is_written.then(HashMap::new); buffers];
        for (number, _) in routine.variables.iter().enumerate().filter(|it| it.1.is_written) {
            for resource in launch.reachable.descriptors(number) {
                if let &Resource::Buffer(index) = resource {
                    pages.get_mut(index).into_iter().for_each(|it| *it = Some(HashMap::new()));
                }
            }
        }
        pages.push(Some(HashMap::new()));
        let subgroup_size = routine.subgroup_size as usize;
        let subgroup_barriers = vec![0; routine.invocations().div_ceil(subgroup_size)];
        let grain = routine.steps().filter_map(narrowest).min().unwrap_or(4) as usize;
        Self {
            clocks: Clocks { subgroup_size, subgroup_barriers, ..Default::default() },
            grain,
            pages,
        }
    }

    pub fn begin(&mut self, workgroup: u64) {
        let clocks = &mut self.clocks;
        (clocks.workgroup, clocks.acquired) = (workgroup as u32, None);
        (clocks.now, clocks.barrier, clocks.fence) = (0, 0, 0);
        clocks.subgroup_barriers.fill(0);
        self.pages.last_mut().into_iter().flatten().for_each(HashMap::clear);
    }

    pub fn meet(&mut self, meeting: Meeting, active: &ActiveLanes) {
        let clocks = &mut self.clocks;
        clocks.now = clocks.now.saturating_add(1);
        match meeting {
            Meeting::Workgroup => clocks.barrier = clocks.now,
            Meeting::Fence => clocks.fence = clocks.now,
            Meeting::Subgroup => active.iter().for_each(|lane| {
                clocks.subgroup_barriers[lane / clocks.subgroup_size] = clocks.now
            }),
        }
    }

    /// Records an access to the place with this number. Gives an earlier one that it races with,
    /// and whether that one wrote.
    fn record(
        &mut self,
        memory: usize,
        place: usize,
        now: PastAccess,
        writes: bool,
    ) -> Option<(PastAccess, bool)> {
        let page = self.pages[memory].as_mut()?.entry(place / PAGE);
        let history =
            &mut page.or_insert_with(|| Box::new([History::default(); PAGE]))[place % PAGE];
        let is_ordered = |past: &PastAccess| self.clocks.is_ordered(past, now.lane.into());
        let rivals = history.iter().zip([false, true]).filter(|&(_, wrote)| wrote || writes);
        let mut rivals = rivals.flat_map(|(pair, wrote)| pair.map(|past| (past, wrote)));
        let race = rivals.find(|(past, _)| !(past.is_atomic && now.is_atomic) && !is_ordered(past));
        let own = &mut history[usize::from(writes)];
        own[usize::from(!is_ordered(&own[0]))] = now;
        race
    }
}

impl<'a> Worker<'a> {
    /// Fails if an access of `bytes` bytes at `at` races with an earlier one.
    pub fn watch(
        &mut self,
        step: &RowStep,
        aim: &Aim<'a>,
        (at, bytes): (usize, u32),
        touch: Touch,
    ) -> Stepped {
        let Some(races) = &mut self.races else { return Ok(()) };
        let (memory, start) = match aim.area {
            Area::Words(_, Owner::Buffer(index)) => (index, at),
            Area::Words(_, Owner::Workgroup(first)) => (races.pages.len() - 1, 4 * first + at),
            _ => return Ok(()),
        };
        let clocks = &mut races.clocks;
        if touch == Touch::AtomicWrite && clocks.fence > 0 {
            clocks.published.insert(clocks.workgroup, clocks.fence);
        }
        if touch.is_atomic() {
            clocks.acquired = Some(clocks.published.get(&clocks.workgroup).copied().unwrap_or(0));
        }
        let (workgroup, lane) = (clocks.workgroup, aim.lane as u16);
        let now = PastAccess {
            workgroup,
            clock: clocks.now,
            offset: step.offset,
            lane,
            is_atomic: touch.is_atomic(),
        };
        let places = start / races.grain..=(start + bytes as usize - 1) / races.grain;
        let race = places
            .fold(None, |found, place| found.or(races.record(memory, place, now, touch.writes())));
        let Some((past, wrote)) = race else { return Ok(()) };
        // Invocations that all write one value agree on the result, in whatever order they come.
        let is_harmless = wrote && touch == Touch::Write(self.read(aim, at, bytes.min(4)));
        if is_harmless && self.remarks.warning.is_some() {
            return Ok(());
        }
        let (own, other) = (
            self.invocation(aim.lane),
            self.launch.invocation(past.workgroup.into(), past.lane.into()),
        );
        let (name, other_verb) = (self.name_of(aim.space, aim.region), verb(wrote, past.is_atomic));
        let message = format!(
            "data race at byte {at} of {name}: {own} {} it, and {other} {other_verb} {}",
            touch.verb(),
            if is_harmless { "the same value" } else { "it with no barrier between them" },
        );
        let note = Error::new(format!("{other} {other_verb} it here")).at(past.offset as usize);
        let error = Error::new(message).at(step.offset as usize).with_note(note);
        if !is_harmless {
            return Err(error.into());
        }
        self.remarks.warning = Some((self.workgroups.start, error));
        Ok(())
    }
}
