//! Removes all code that no effect depends on, whole selections and loops included.
//!
//! Everything starts dead. An instruction is live if it has an effect, or if a live one uses it. A
//! store to a confined variable is live only once a load of that variable is. A construct is live
//! if it holds a live instruction or construct, a source of a live phi, or a break or a continue of
//! a live construct. The branches of a live construct are live. The header of a dead one is made to
//! go straight to its merge block. A loop that has a way out is assumed to take it in the end.

use spirelet_effects::{Reach, Transfer};
use spirelet_flat::{Arg, Args, Body, DebugRole, Label, Local};
use spirelet_grammar::{Capability, Opcode as Op};
use spirelet_graph::{Construct, Constructs};

use crate::facts::{Facts, Stability};
use crate::memory::address::{Address, is_ordinary_access};
use crate::memory::variables::{Confined, owners};

/// Whether an instruction can go once nothing uses its result.
fn is_removable(body: &Body, facts: &Facts<'_>, local: Local) -> bool {
    let Some(effects) = facts.effects(body, local) else { return body.opcode(local) == Op::Phi };
    let is_steady =
        |pointer| facts.stability(body, Address::of(body, pointer).root) != Stability::Volatile;
    // Under this memory model, volatility is an operand of each access.
    let has_volatile_operands = facts.globals.capabilities.contains(Capability::VulkanMemoryModel);
    effects.is_removable()
        && match effects.reads {
            Reach::Nothing => true,
            Reach::Operand(_) if body.opcode(local) == Op::Load => {
                is_ordinary_access(body, local) && is_steady(body.arg(local, 0))
            }
            _ => !facts.has_volatile_memory && !has_volatile_operands,
        }
}

/// Erases those of `values` that are now unused, and then what only they used.
pub(crate) fn erase_unused(body: &mut Body, facts: &Facts<'_>, values: &[Arg]) {
    let mut pending = Args::from_slice(values);
    while let Some(value) = pending.pop() {
        if let Some(local) = value.local()
            && body.uses(local).next().is_none()
            && body.block_of(local).is_some()
            && is_removable(body, facts, local)
        {
            pending.extend_from_slice(body.args(local));
            body.erase(local);
        }
    }
}

struct Liveness<'a> {
    body: &'a Body,
    constructs: Constructs,
    /// By header, the terminators of the blocks that lie directly in its construct.
    branches: Vec<Vec<Local>>,
    is_live: Vec<bool>,
    pending: Vec<Local>,
}

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    let is_live = find_live(body, facts);
    let is_live = |arg: &Arg| arg.local().is_none_or(|it| is_live[it.index()]);
    let mut has_changed = false;
    for local in Vec::from_iter(body.locals().filter(|&local| !is_live(&local.into()))) {
        let is_remark = body.operator(local).debug_role().is_some()
            || matches!(body.opcode(local), Op::LifetimeStart | Op::LifetimeStop);
        match (body.opcode(local), body.next(local), body.block_of(local)) {
            (Op::SelectionMerge | Op::LoopMerge, Some(branch), Some(header)) => {
                let merge = body.arg(local, 0);
                for target in Vec::from_iter(body.successors(header)) {
                    body.remove_incoming(header, target);
                }
                body.rewrite(branch, Op::Branch, &[merge]);
            }
            // The other branches of a dead construct go with their blocks.
            (_, None, _) => continue,
            _ if is_remark && body.args(local).iter().all(is_live) => continue,
            _ => {}
        }
        body.erase(local);
        has_changed = true;
    }
    if has_changed {
        body.prune(facts.globals);
    }
    has_changed
}

fn find_live(body: &Body, facts: &Facts<'_>) -> Vec<bool> {
    let mut confined = Confined::all(body, facts);
    let owners = owners(body, &confined);
    let mut liveness = Liveness {
        body,
        constructs: body.constructs(),
        branches: vec![Vec::new(); body.label_count()],
        is_live: vec![false; body.local_count()],
        pending: body.parameters.clone(),
    };
    for block in body.labels() {
        let header = liveness.header_at_end(block).filter(|_| facts.is_structured);
        for local in body.code(block) {
            let is_root = match (body.opcode(local), body.operator(local).effects().transfer) {
                (Op::Unreachable, _) | (_, Transfer::Branch) => {
                    header.inspect(|it| liveness.branches[it.index()].push(local)).is_none()
                }
                (Op::SelectionMerge | Op::LoopMerge, _) => {
                    let merge = body.merge_block(block).unwrap_or(block);
                    !facts.is_structured || body.predecessors(merge).next().is_none()
                }
                (Op::Store, _) => {
                    owners[local.index()].is_none() && !stores_undefined(body, facts, local)
                }
                (Op::Variable | Op::LifetimeStart | Op::LifetimeStop, _) => false,
                _ => match body.operator(local).debug_role() {
                    Some(role) => !matches!(role, DebugRole::Declare | DebugRole::Value),
                    None => !is_removable(body, facts, local),
                },
            };
            if is_root {
                liveness.pending.push(local);
            }
        }
    }
    while let Some(local) = liveness.pending.pop() {
        if !std::mem::replace(&mut liveness.is_live[local.index()], true) {
            liveness.spread(local);
            if let Some(owner) = owners[local.index()] {
                let stores = confined[owner as usize].stores.drain(..);
                liveness.pending.extend(stores.filter(|&it| !stores_undefined(body, facts, it)));
            }
        }
    }
    liveness.is_live
}

/// Whether a store writes an undefined value, which the old one may as well be.
fn stores_undefined(body: &Body, facts: &Facts<'_>, store: Local) -> bool {
    facts.globals.is_undef(body.arg(store, 1))
        && is_ordinary_access(body, store)
        && facts.stability(body, Address::of(body, body.arg(store, 0)).root) != Stability::Volatile
}

fn header_of(construct: Construct) -> Option<Label> {
    match construct {
        Construct::Function => None,
        Construct::Selection(header) | Construct::Case(header, _) => Some(Label(header)),
        Construct::Loop(header) | Construct::Continue(header) => Some(Label(header)),
    }
}

impl Liveness<'_> {
    fn header_at_end(&self, block: Label) -> Option<Label> {
        header_of(self.constructs.at_end(block.0).innermost)
    }

    /// Marks what a live instruction needs. A construct is live when its merge instruction is.
    fn spread(&mut self, local: Local) {
        let body = self.body;
        self.pending.extend(body.args(local).iter().filter_map(|arg| arg.local()));
        let Some(block) = body.block_of(local) else { return };
        let is_merge = body.is_merge(local);
        // The code of a loop's header is in the loop, but that of a selection's is before it.
        let is_inside =
            !is_merge && (body.next(local).is_none() || body.continue_target(block).is_some());
        let nesting = match is_inside {
            true => self.constructs.at_end(block.0),
            false => self.constructs.at_start(block.0),
        };
        self.pending.extend(header_of(nesting.innermost).and_then(|it| body.merge_instruction(it)));
        let named = body.args(local).iter().filter_map(|arg| arg.label());
        if is_merge {
            self.pending.append(&mut self.branches[block.index()]);
            let sources = named.flat_map(|target| body.predecessors(target));
            self.pending.extend(sources.filter_map(|source| body.last(source)));
        } else if body.opcode(local) == Op::Phi {
            self.pending.extend(named.filter_map(|source| body.last(source)));
        }
    }
}
