//! Removes a store if a later one in its block overwrites it, and nothing between can read it.
//!
//! Each block is walked backwards, with a short list of the addresses that are about to be written.

use spirelet_effects::MemorySet;
use spirelet_flat::Body;
use spirelet_grammar::Opcode as Op;

use crate::facts::{Facts, Stability};
use crate::memory::address::{Address, Overlap, is_ordinary_access};

/// How many later stores are kept in mind.
const STORES_REMEMBERED: usize = 32;

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    let globals = facts.globals;
    let (mut dead, mut written) = (Vec::new(), Vec::<(Address, MemorySet)>::new());
    for block in body.labels() {
        written.clear();
        for local in std::iter::successors(body.last(block), |&local| body.previous(local)) {
            let opcode = body.opcode(local);
            if written.is_empty() && opcode != Op::Store {
                continue;
            }
            if !matches!(opcode, Op::Load | Op::Store) || !is_ordinary_access(body, local) {
                let Some(effects) = facts.effects(body, local) else { continue };
                let read = body.reached(globals, local, effects.reads);
                written.retain(|(_, memory)| !memory.overlaps(read));
                continue;
            }
            let pointer = body.arg(local, 0);
            let (address, memory) = (Address::of(body, pointer), body.memory_of(globals, pointer));
            let overlap = |later: &(Address, MemorySet)| match later.1.overlaps(memory) {
                true => later.0.overlap(&address, body, globals),
                false => Overlap::None,
            };
            if opcode == Op::Load {
                written.retain(|later| overlap(later) == Overlap::None);
            } else if facts.stability(body, address.root) == Stability::Volatile {
                written.clear();
            } else if written.iter().any(|later| overlap(later) == Overlap::Covers) {
                dead.push(local);
            } else if written.len() < STORES_REMEMBERED {
                written.push((address, memory));
            }
        }
    }
    dead.iter().for_each(|&store| body.erase(store));
    !dead.is_empty()
}
