//! SPIR-V wants an image or a sampler to be loaded, and combined, in the block that uses it.
//!
//! Passes do not move such instructions or reuse them in other blocks, but inlining splits blocks
//! and promotion carries values across them. So the last step of every plan repeats each of them
//! where it is needed.

use hashbrown::HashMap;
use spirelet_effects::MemorySet;
use spirelet_flat::{Args, Body, Label, Local};
use spirelet_grammar::Opcode as Op;

use crate::facts::Facts;

/// Whether an instruction gives an image or a sampler.
pub(crate) fn gives_handle(body: &Body, facts: &Facts<'_>, local: Local) -> bool {
    matches!(
        facts.globals.opcode(body.ty(local)),
        Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage
    )
}

pub(crate) fn keep_beside_users(body: &mut Body, facts: &Facts<'_>) {
    let can_repeat = |body: &Body, local: Local| {
        gives_handle(body, facts, local)
            && match body.opcode(local) {
                Op::Load => body.memory_of(facts.globals, body.arg(local, 0)) == MemorySet::NOTHING,
                opcode => matches!(opcode, Op::SampledImage | Op::Image | Op::CopyObject),
            }
    };
    let mut pending = Vec::from_iter(body.locals().filter(|&local| can_repeat(body, local)));
    let mut repeats = HashMap::new();
    while let Some(handle) = pending.pop() {
        let strays = body.uses(handle).filter(|usage| {
            body.block_of(usage.user) != body.block_of(handle) && body.opcode(usage.user) != Op::Phi
        });
        let strays = Vec::from_iter(strays);
        for usage in &strays {
            let Some(block) = body.block_of(usage.user) else { continue };
            let repeat = *repeats.entry((handle, block)).or_insert_with(|| {
                let args = Args::from_slice(body.args(handle));
                body.create(body.operator(handle), body.ty(handle), &args, body.tags(handle))
            });
            move_to_start(body, repeat, block);
            body.set_arg(usage.user, usage.index, repeat);
        }
        if !strays.is_empty() {
            let parts = body.args(handle).iter().filter_map(|arg| arg.local());
            pending.extend(parts.filter(|&part| can_repeat(body, part)));
            if body.uses(handle).next().is_none() {
                body.erase(handle);
            }
        }
    }
}

/// Moves a repeat to the start of its block. What it is made from either comes from another block,
/// or is a repeat too and then goes before it.
fn move_to_start(body: &mut Body, repeat: Local, block: Label) {
    let mut pending = vec![repeat];
    while let Some(repeat) = pending.pop() {
        let first = body.code(block).find(|&it| body.opcode(it) != Op::Phi);
        if let Some(first) = first.filter(|&first| first != repeat) {
            body.move_before(repeat, first);
        }
        let parts = body.args(repeat).iter().filter_map(|arg| arg.local());
        pending.extend(parts.filter(|&part| body.block_of(part) == Some(block)));
    }
}
