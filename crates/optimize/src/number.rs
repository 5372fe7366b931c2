//! Value numbering, with folding and the forwarding of loads, in one walk down the dominator tree.
//!
//! Each instruction is first folded as far as it goes. It is then looked up by its operator, type,
//! decorations and arguments, and for a load also by the version of memory that it reads. The table
//! holds only the latest instruction of each kind. That is enough, since the walk never comes back
//! under a block that it has left. If the one found does not dominate this one but is cheap and can
//! be speculated, it moves up to a block that dominates both.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use spirelet_effects::{Reach, is_commutative};
use spirelet_flat::{Arg, Args, Body, Label, Local};
use spirelet_grammar::Opcode as Op;
use spirelet_graph::DominatorTree;

use crate::dead::code::erase_unused;
use crate::facts::{Facts, Goal};
use crate::handles::gives_handle;
use crate::memory::versions::{AreaState, Loaded, Versions};
use crate::{fold, hoist};

/// How many levels of the dominator tree an instruction may move up to be shared.
const SHARING_DISTANCE: usize = 32;

struct Numbered {
    hash: u64,
    local: Local,
    version: AreaState,
}

struct Numbering<'a> {
    body: &'a mut Body,
    facts: &'a Facts<'a>,
    dominators: DominatorTree,
    versions: Versions,
    table: HashTable<Numbered>,
    has_changed: bool,
}

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    let dominators = body.dominators();
    let versions = Versions::new(body, facts, &dominators);
    let (order, table) = (dominators.preorder(), HashTable::new());
    let mut numbering = Numbering { body, facts, dominators, versions, table, has_changed: false };
    let mut code = Vec::new();
    for block in order.into_iter().map(Label) {
        numbering.versions.enter(&numbering.dominators, block);
        code.extend(numbering.body.code(block));
        for local in code.drain(..) {
            // Folding a phi can leave a later instruction unused, and erase it.
            if numbering.body.block_of(local).is_some() {
                numbering.visit(block, local);
            }
        }
    }
    numbering.has_changed
}

impl Numbering<'_> {
    fn visit(&mut self, block: Label, local: Local) {
        let mut version = AreaState::default();
        match self.body.opcode(local) {
            Op::Phi => {
                if let Some(value) = self.only_incoming(block, local) {
                    return self.replace(local, value);
                }
            }
            Op::Load => match self.versions.load(self.body, self.facts, local) {
                Loaded::Value(value) => return self.replace(local, value),
                Loaded::Part(args) => {
                    self.body.rewrite(local, Op::CompositeExtract, &args);
                    self.has_changed = true;
                    return self.visit(block, local);
                }
                Loaded::From(read) => version = read,
                Loaded::Unknown => return,
            },
            _ => {
                self.has_changed |= fold::apply(self.body, self.facts, local);
                let effects = self.body.block_of(local).and(self.facts.effects(self.body, local));
                let Some(effects) = effects else { return };
                if !effects.is_removable() {
                    return self.versions.write(self.body, self.facts, local);
                } else if effects.reads != Reach::Nothing {
                    return;
                } else if effects.is_convergent {
                    version = self.versions.since_unknown_effects();
                }
            }
        }
        self.look_up(block, local, version);
    }

    fn replace(&mut self, local: Local, value: Arg) {
        let args = Args::from_slice(self.body.args(local));
        if self.body.opcode(local) == Op::Phi {
            self.body.replace(local, value);
        } else {
            self.facts.replace(self.body, local, value);
        }
        erase_unused(self.body, self.facts, &args);
        self.has_changed = true;
    }

    /// The one value that a phi can have. An undefined one may be taken to be that too.
    fn only_incoming(&self, block: Label, phi: Local) -> Option<Arg> {
        let (body, globals) = (&*self.body, self.facts.globals);
        let others = || body.incoming(phi).map(|it| it.0).filter(|&it| it != phi.into());
        let Some(value) = others().find(|&it| !globals.is_undef(it)) else {
            return others().next();
        };
        let home = value.local().and_then(|local| body.block_of(local));
        let is_there =
            home.is_none_or(|it| it != block && self.dominators.dominates(it.0, block.0));
        let is_only = others().all(|it| it == value || globals.is_undef(it));
        (is_only && is_there && self.facts.is_plain(body, phi)).then_some(value)
    }

    fn look_up(&mut self, block: Label, local: Local, version: AreaState) {
        let body = &*self.body;
        let hash = hash(body, local, version);
        let Some(entry) = self.table.find_mut(hash, |it| it.hash == hash) else {
            self.table.insert_unique(hash, Numbered { hash, local, version }, |it| it.hash);
            return;
        };
        // An instruction that has changed since it was entered gives up its place, or such
        // entries would pile up under one hash.
        let is_same = entry.version == version && are_alike(body, entry.local, local);
        let Some(home) = body.block_of(entry.local).filter(|_| is_same) else {
            return *entry = Numbered { hash, local, version };
        };
        let earlier = entry.local;
        // Other invocations may be active in another block, even in one that this one dominates.
        let stays_in_block = self.facts.effects(body, local).is_none_or(|it| it.is_convergent)
            || gives_handle(body, self.facts, local);
        if home != block && stays_in_block {
            return entry.local = local;
        }
        if !self.dominators.dominates(home.0, block.0) {
            let above = std::iter::successors(Some(home.0), |&it| self.dominators.parent(it));
            let common =
                above.take(SHARING_DISTANCE).find(|&it| self.dominators.dominates(it, block.0));
            let is_cheap = self.facts.goal == Goal::Size || hoist::cost(body, local) <= 1;
            match common.and_then(|common| body.end_of(Label(common))) {
                Some(end) if is_cheap && hoist::can_speculate(body, self.facts, local) => {
                    self.body.move_before(earlier, end);
                }
                _ => return entry.local = local,
            }
        }
        self.body.replace(local, earlier);
        self.has_changed = true;
    }
}

fn can_swap(body: &Body, local: Local) -> bool {
    body.operator(local).instruction().is_some_and(is_commutative) && body.args(local).len() == 2
}

fn hash(body: &Body, local: Local, version: AreaState) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    (body.operator(local), body.ty(local), body.tags(local).decorations, version).hash(&mut hasher);
    match *body.args(local) {
        [left, right] if can_swap(body, local) => {
            (left.min(right), left.max(right)).hash(&mut hasher)
        }
        ref args => args.hash(&mut hasher),
    }
    hasher.finish()
}

fn are_alike(body: &Body, one: Local, other: Local) -> bool {
    let head = |local| (body.operator(local), body.ty(local), body.tags(local).decorations);
    let (args, other_args) = (body.args(one), body.args(other));
    head(one) == head(other)
        && (args == other_args || (can_swap(body, one) && args.iter().rev().eq(other_args)))
}
