//! Which store a load reads, during a walk down the dominator tree.
//!
//! Memory is divided into areas that share no bytes: one for each confined variable, and one for
//! each kind of other memory. An area gets a new version at each write, and at each block where
//! writes meet. A version that a store made remembers that store and the version before it. A load
//! goes back past the stores that cannot touch its bytes, and ends at the store that wrote them or
//! at a version that names what it reads.

use spirelet_effects::MemorySet;
use spirelet_flat::{Arg, Args, Body, Label, Local};
use spirelet_grammar::{Decoration, Opcode as Op};
use spirelet_graph::DominatorTree;

use super::address::{Address, Overlap, constant_path, is_ordinary_access};
use super::variables::{Confined, owners};
use crate::facts::{Facts, Stability};
use crate::ssa::{Joins, Reaching};

/// How many stores a load looks past.
const STORES_SKIPPED: usize = 32;

/// One state of an area. The default is the state in which the function starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct AreaState(u32);

/// What a load gives.
pub(crate) enum Loaded {
    /// The value that was stored there.
    Value(Arg),
    /// A part of the value that was stored around it, as the arguments of an `OpCompositeExtract`.
    Part(Args),
    /// The same as any load through the same pointer from this version.
    From(AreaState),
    Unknown,
}

pub(crate) struct Versions {
    /// By local, the confined variable that it accesses. Their areas follow those of the kinds.
    owners: Vec<Option<u32>>,
    /// By block, the areas whose writes meet there.
    meeting: Vec<Vec<usize>>,
    current: Reaching<AreaState>,
    /// By version, the store that made it and the version before.
    origins: Vec<Option<(Local, AreaState)>>,
}

impl Versions {
    pub(crate) fn new(body: &Body, facts: &Facts<'_>, dominators: &DominatorTree) -> Self {
        let confined = Confined::all(body, facts);
        let count = MemorySet::KINDS + confined.len();
        let mut versions = Self {
            owners: owners(body, &confined),
            meeting: vec![Vec::new(); body.label_count()],
            current: Reaching::new(vec![AreaState::default(); count]),
            origins: vec![None],
        };
        let mut writers = vec![Vec::new(); count];
        for block in body.labels() {
            for local in body.code(block) {
                for area in versions.written_areas(body, facts, local) {
                    if writers[area].last() != Some(&block) {
                        writers[area].push(block);
                    }
                }
            }
        }
        let mut joins = Joins::new(dominators);
        for (area, blocks) in writers.iter().enumerate() {
            joins.of(blocks).into_iter().for_each(|join| versions.meeting[join.index()].push(area));
        }
        versions
    }

    fn areas(&self, access: Local, memory: MemorySet) -> impl Iterator<Item = usize> + use<> {
        let owner = self.owners.get(access.index()).copied().flatten();
        let kinds = if owner.is_some() { MemorySet::NOTHING } else { memory };
        kinds.kinds().chain(owner.map(|owner| MemorySet::KINDS + owner as usize))
    }

    fn written_areas(
        &self,
        body: &Body,
        facts: &Facts<'_>,
        local: Local,
    ) -> impl Iterator<Item = usize> + use<> {
        let effects = facts.effects(body, local);
        let memory = effects.map(|it| body.reached(facts.globals, local, it.writes));
        let memory = memory.filter(|&memory| memory != MemorySet::NOTHING);
        memory.map(|memory| self.areas(local, memory)).into_iter().flatten()
    }

    fn advance(&mut self, area: usize, store: Option<Local>) {
        self.origins.push(store.map(|store| (store, self.current.get(area))));
        self.current.set(area, AreaState(self.origins.len() as u32 - 1));
    }

    pub(crate) fn enter(&mut self, dominators: &DominatorTree, block: Label) {
        self.current.enter(dominators, block);
        for area in std::mem::take(&mut self.meeting[block.index()]) {
            self.advance(area, None);
        }
    }

    /// The version that each call, and each instruction with unknown effects, ends. Those can also
    /// change which invocations are active.
    pub(crate) fn since_unknown_effects(&self) -> AreaState {
        MemorySet::OTHER.kinds().map(|area| self.current.get(area)).next().unwrap_or_default()
    }

    /// Takes note of an instruction that may write memory.
    pub(crate) fn write(&mut self, body: &Body, facts: &Facts<'_>, local: Local) {
        let is_store = body.opcode(local) == Op::Store && is_ordinary_access(body, local);
        for area in self.written_areas(body, facts, local) {
            self.advance(area, is_store.then_some(local));
        }
    }

    pub(crate) fn load(&self, body: &Body, facts: &Facts<'_>, load: Local) -> Loaded {
        let (globals, pointer) = (facts.globals, body.arg(load, 0));
        let (address, memory) = (Address::of(body, pointer), body.memory_of(globals, pointer));
        let mut areas = self.areas(load, memory);
        let mut version = match (facts.stability(body, address.root), areas.next(), areas.next()) {
            _ if !is_ordinary_access(body, load) => return Loaded::Unknown,
            (Stability::ReadOnly, ..) | (Stability::Ordinary, None, _) => AreaState::default(),
            (Stability::Ordinary, Some(area), None) => self.current.get(area),
            _ => return Loaded::Unknown,
        };
        // A conversion with a rounding mode may only be stored.
        let is_rounded = |value: Arg| {
            let decorations = value.local().map(|it| body.tags(it).decorations);
            decorations.is_some_and(|it| globals.has_decoration(it, Decoration::FPRoundingMode))
        };
        for _ in 0..STORES_SKIPPED {
            let Some((store, before)) = self.origins[version.0 as usize] else { break };
            let (written, value) = (Address::of(body, body.arg(store, 0)), body.arg(store, 1));
            match written.overlap(&address, body, globals) {
                Overlap::None => version = before,
                // A store beyond the end of a buffer is dropped, and a load there gives zero.
                Overlap::Covers if memory != MemorySet::DEVICE && !is_rounded(value) => {
                    let (ty, rest) =
                        (body.type_of(globals, value), &address.path[written.path.len()..]);
                    let indices = constant_path(globals, ty, rest);
                    if rest.is_empty() && ty == body.ty(load) {
                        return Loaded::Value(value);
                    } else if !rest.is_empty() && indices.len() == rest.len() && facts.is_data(ty) {
                        return Loaded::Part([value].into_iter().chain(indices).collect());
                    }
                    break;
                }
                _ => break,
            }
        }
        Loaded::From(version)
    }
}
