//! Removes the lanes of vectors, and the members of structs and arrays, that nothing reads.
//!
//! Each value gets a mask of the parts that are wanted of it. Most instructions want all of each
//! argument. Those that only move parts about, or that compute lane by lane, pass on what is wanted
//! of them. Masks only grow, so a worklist settles. An unwanted insert is then skipped, and an
//! unwanted argument becomes undefined, which leaves the code that computed it dead.

use smallvec::SmallVec;
use spirelet_flat::{Arg, Body, Local};
use spirelet_grammar::Opcode as Op;

use crate::facts::Facts;

const ALL: u64 = u64::MAX;

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    let builds = |local: &Local| {
        matches!(
            body.opcode(*local),
            Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle
        )
    };
    let builders = Vec::from_iter(body.locals().filter(builds));
    if builders.is_empty() {
        return false;
    }
    let mut wanted = vec![0; body.local_count()];
    let mut pending = Vec::new();
    for local in body.locals().filter(|&local| !passes_parts_on(body, facts, local)) {
        wanted[local.index()] = ALL;
        pending.push(local);
    }
    while let Some(local) = pending.pop() {
        let masks = wanted_of_args(body, facts, local, wanted[local.index()]);
        for (arg, mask) in
            body.args(local).iter().zip(masks.into_iter().chain(std::iter::repeat(ALL)))
        {
            if let Some(arg) = arg.local().filter(|it| mask & !wanted[it.index()] != 0) {
                wanted[arg.index()] |= mask;
                pending.push(arg);
            }
        }
    }
    let mut has_changed = false;
    for local in builders.into_iter().filter(|it| !matches!(wanted[it.index()], 0 | ALL)) {
        let masks = wanted_of_args(body, facts, local, wanted[local.index()]);
        match body.opcode(local) {
            Op::CompositeInsert if masks.first() == Some(&0) => {
                body.replace(local, body.arg(local, 1));
                has_changed = true;
            }
            // A shuffle of one vector names it twice.
            Op::VectorShuffle if body.arg(local, 0) == body.arg(local, 1) => {}
            _ => {
                for index in (0..masks.len()).filter(|&index| masks[index] == 0) {
                    if let Arg::Local(arg) = body.arg(local, index)
                        && facts.is_data(body.ty(arg))
                    {
                        body.set_arg(local, index, facts.globals.undef(body.ty(arg)));
                        has_changed = true;
                    }
                }
            }
        }
    }
    has_changed
}

/// Whether an instruction wants of its arguments only what is wanted of it.
#[rustfmt::skip]
fn passes_parts_on(body: &Body, facts: &Facts<'_>, local: Local) -> bool {
    // A divisor is left out, since an undefined lane there would be undefined behaviour.
    matches!(
        body.opcode(local),
        Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle | Op::Phi | Op::Select
            | Op::FAdd | Op::FSub | Op::FMul | Op::FNegate | Op::VectorTimesScalar | Op::FConvert
            | Op::ConvertSToF | Op::ConvertUToF | Op::IAdd | Op::ISub | Op::IMul
    ) && facts.globals.part_count(body.ty(local)).is_some_and(|count| count < u64::BITS)
        && facts.is_plain(body, local)
}

/// The parts that an instruction wants of its first arguments. It wants all of the rest.
fn wanted_of_args(body: &Body, facts: &Facts<'_>, local: Local, wanted: u64) -> SmallVec<[u64; 4]> {
    let (globals, args) = (facts.globals, body.args(local));
    let count = |arg| globals.part_count(body.type_of(globals, arg));
    let bit = |index: Arg| 1u64.checked_shl(index.literal()).unwrap_or(ALL);
    let all_if = |condition: bool| if condition { ALL } else { 0 };
    match (body.opcode(local), args) {
        (Op::CompositeExtract, &[_, index, ..]) => [bit(index)].into_iter().collect(),
        _ if !passes_parts_on(body, facts, local) => SmallVec::new(),
        (Op::CompositeInsert, &[_, _, index, ref deeper @ ..]) => {
            let overwritten = if deeper.is_empty() { bit(index) } else { 0 };
            let existing = (1 << globals.part_count(body.ty(local)).unwrap_or(0)) - 1;
            [all_if(wanted & bit(index) != 0), wanted & existing & !overwritten]
                .into_iter()
                .collect()
        }
        (Op::VectorShuffle, &[first, _, ref lanes @ ..]) => {
            let (mut masks, first_count) = ([0, 0], count(first).unwrap_or(0));
            let lanes = (0..).zip(lanes).filter(|(at, _)| wanted >> at & 1 == 1);
            for lane in lanes.map(|(_, lane)| lane.literal()).filter(|&lane| lane != u32::MAX) {
                let side = usize::from(lane >= first_count);
                masks[side] |= bit(Arg::Literal(lane - side as u32 * first_count));
            }
            masks.into_iter().collect()
        }
        (Op::CompositeConstruct, _) => {
            let is_vector = globals.opcode(body.ty(local)) == Op::TypeVector;
            let mut rest = wanted;
            let take = |&arg: &Arg| {
                let lanes = count(arg).filter(|_| is_vector);
                let own = rest & ((1 << lanes.unwrap_or(1)) - 1);
                rest >>= lanes.unwrap_or(1);
                if lanes.is_some() { own } else { all_if(own != 0) }
            };
            args.iter().map(take).collect()
        }
        _ => args.iter().map(|&arg| if count(arg).is_some() { wanted } else { ALL }).collect(),
    }
}
