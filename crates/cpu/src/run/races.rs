//! Finds data races.
//!
//! Two accesses to one place race if different invocations make them, one of them writes, they are
//! not both atomic, and nothing orders them. Workgroups run one after the other here, and a clock
//! ticks at each barrier. Each place remembers two reads and two writes, and as many atomic ones. A
//! new access replaces one of its own kind that is ordered before it, so that those which stay are
//! the ones that a later access can race with.
//!
//! A barrier orders its subgroup or its workgroup. A fence and then an atomic write *publish* what a
//! workgroup did before the fence, to each workgroup that makes an atomic access afterwards. That
//! does not ask whether the two atomics met at one place, so it can miss a race but invents none.

use hashbrown::HashMap;
use spirelet_dispatch::Resource;

use super::Underway;
use super::lanes::ActiveLanes;
use super::places::{Aim, Area, Owner};
use crate::routine::{Home, Meeting};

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

pub(super) fn verb(writes: bool, is_atomic: bool) -> &'static str {
    [["reads", "atomically reads"], ["writes", "atomically writes"]][usize::from(writes)]
        [usize::from(is_atomic)]
}

/// An access that was made. All zeros stand for none, as no instruction has the offset 0.
#[derive(Clone, Copy, Default)]
pub(super) struct PastAccess {
    pub workgroup: u32,
    clock: u32,
    pub offset: u32,
    pub lane: u16,
    pub is_atomic: bool,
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

/// The histories of a buffer or of workgroup memory.
#[derive(Clone, Default)]
struct Histories {
    /// The bytes in a place: the least that the kernel writes at once. It is `None` for memory that
    /// the kernel cannot write, which needs no histories.
    grain: Option<u32>,
    /// Those of plain accesses, and then those of atomic ones.
    pages: [HashMap<usize, Box<[History; PAGE]>>; 2],
}

impl Histories {
    fn note_write(&mut self, bytes: Option<u32>) {
        self.grain = self.grain.into_iter().chain(bytes).min();
    }

    /// Records an access to the place with this number. Gives an earlier one that it races with,
    /// and whether that one wrote.
    fn record(
        &mut self,
        clocks: &Clocks,
        place: usize,
        now: PastAccess,
        writes: bool,
    ) -> Option<(PastAccess, bool)> {
        let is_ordered = |past: &PastAccess| clocks.is_ordered(past, now.lane.into());
        let rival_in = |[reads, past_writes]: &History| {
            let among = |pair: &[PastAccess; 2]| pair.iter().find(|it| !is_ordered(it)).copied();
            let read = || among(reads).filter(|_| writes).map(|it| (it, false));
            among(past_writes).map(|it| (it, true)).or_else(read)
        };
        let page = self.pages[usize::from(!now.is_atomic)].get(&(place / PAGE));
        let race = page.and_then(|page| rival_in(&page[place % PAGE]));
        let page = self.pages[usize::from(now.is_atomic)].entry(place / PAGE);
        let history =
            &mut page.or_insert_with(|| Box::new([History::default(); PAGE]))[place % PAGE];
        let race = if now.is_atomic { race } else { race.or_else(|| rival_in(history)) };
        let own = &mut history[usize::from(writes)];
        own[usize::from(!is_ordered(&own[0]))] = now;
        race
    }
}

pub(super) struct RaceWatch {
    clocks: Clocks,
    buffers: Vec<Histories>,
    workgroup: Histories,
}

impl RaceWatch {
    pub fn new(launch: &Underway<'_>) -> Self {
        let routine = launch.routine;
        let mut workgroup =
            Histories { grain: routine.variables[0].narrowest_write, ..Default::default() };
        let mut buffers = vec![workgroup.clone(); launch.dispatch.buffers.len()];
        for (number, variable) in routine.variables.iter().enumerate() {
            if let Home::Workgroup { .. } = variable.home {
                workgroup.note_write(variable.narrowest_write);
            }
            for &resource in launch.reachable.descriptors(number) {
                let (index, bytes) = match resource {
                    Resource::Buffer(index) => (index, variable.narrowest_write),
                    Resource::Image(texels) => {
                        let written =
                            variable.narrowest_write.or(routine.variables[0].narrowest_write);
                        let layout = written.and(launch.reachable.layout(texels));
                        (texels.buffer, layout.map(|it| it.bytes() as u32))
                    }
                    _ => continue,
                };
                buffers.get_mut(index).into_iter().for_each(|it| it.note_write(bytes));
            }
        }
        let subgroup_size = routine.subgroup_size as usize;
        let subgroup_barriers = vec![0; routine.invocations().div_ceil(subgroup_size)];
        let clocks = Clocks { subgroup_size, subgroup_barriers, ..Default::default() };
        Self { clocks, buffers, workgroup }
    }

    /// Whether the kernel may write this memory.
    pub fn watches(&self, owner: Owner) -> bool {
        match owner {
            Owner::Buffer(index) => self.buffers[index].grain.is_some(),
            Owner::Workgroup(_) => true,
            Owner::PushConstants => false,
        }
    }

    pub fn begin(&mut self, workgroup: u64) {
        let clocks = &mut self.clocks;
        (clocks.workgroup, clocks.acquired) = (workgroup as u32, None);
        (clocks.now, clocks.barrier, clocks.fence) = (0, 0, 0);
        clocks.subgroup_barriers.fill(0);
        self.workgroup.pages.iter_mut().for_each(HashMap::clear);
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

    /// Records the access that the instruction at `offset` makes to `bytes` bytes at `at`. Gives an
    /// earlier one that it races with, and whether that one wrote.
    #[inline]
    pub fn record(
        &mut self,
        offset: u32,
        aim: &Aim<'_>,
        (at, bytes): (usize, u32),
        touch: Touch,
    ) -> Option<(PastAccess, bool)> {
        let (memory, start) = match aim.area {
            Area::Words(_, Owner::Buffer(index)) => (&mut self.buffers[index], at),
            Area::Words(_, Owner::Workgroup(first)) => (&mut self.workgroup, 4 * first + at),
            _ => return None,
        };
        let clocks = &mut self.clocks;
        if touch == Touch::AtomicWrite && clocks.fence > 0 {
            clocks.published.insert(clocks.workgroup, clocks.fence);
        }
        if touch.is_atomic() {
            clocks.acquired = Some(clocks.published.get(&clocks.workgroup).copied().unwrap_or(0));
        }
        let (workgroup, lane) = (clocks.workgroup, aim.lane as u16);
        let now =
            PastAccess { workgroup, clock: clocks.now, offset, lane, is_atomic: touch.is_atomic() };
        let grain = memory.grain? as usize;
        let places = start / grain..=(start + bytes as usize - 1) / grain;
        places
            .fold(None, |found, place| found.or(memory.record(clocks, place, now, touch.writes())))
    }
}
