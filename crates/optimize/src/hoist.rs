//! Running an instruction earlier than it was written: when that is safe, and doing so for loops.
//!
//! An instruction is invariant in a loop if its arguments come from outside. It moves to the end of
//! the block that dominates the header of the outermost such loop. It may then run although the
//! loop would not have reached it, so only what can be speculated moves. Blocks are visited after
//! their dominators, so the arguments of an instruction have already moved as far as they can.

use spirelet_flat::{Body, Label, Local};
use spirelet_grammar::{Decoration, Opcode as Op, StorageClass};
use spirelet_graph::Loops;

use crate::facts::{Facts, Stability};
use crate::handles::gives_handle;
use crate::memory::address::{Address, is_ordinary_access};

/// Whether an instruction may run where it would not have, given that its arguments are there.
pub(crate) fn can_speculate(body: &Body, facts: &Facts<'_>, local: Local) -> bool {
    let globals = facts.globals;
    // A promise such as `NoSignedWrap` holds only where the instruction stands.
    let is_harmless = |it| matches!(it, Decoration::RelaxedPrecision | Decoration::NoContraction);
    // All the invocations of a scope must work on a cooperative matrix together.
    let is_cooperative = |ty| {
        matches!(globals.opcode(ty), Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
    };
    let divisors = || globals.lanes(body.arg(local, 1));
    let is_safe = match body.opcode(local) {
        Op::UDiv | Op::UMod => divisors().is_some_and(|it| !it.contains(&0)),
        Op::SDiv | Op::SRem | Op::SMod => {
            let width = globals.width(globals.scalar_type(body.ty(local))).unwrap_or(1);
            divisors().is_some_and(|it| it.iter().all(|&it| it != 0 && it >> (width - 1) == 0))
        }
        Op::Load => {
            let address = Address::of(body, body.arg(local, 0));
            let class = globals.storage_class(body.type_of(globals, address.root));
            matches!(class, Some(StorageClass::Input | StorageClass::PushConstant))
                && is_ordinary_access(body, local)
                && facts.stability(body, address.root) == Stability::ReadOnly
                && address.is_within_root(body, globals)
        }
        Op::AccessChain | Op::InBoundsAccessChain => {
            // An index into an array of descriptors must be uniform where it is applied.
            let address = Address::of(body, local.into());
            address.is_within_root(body, globals)
                || (body.opcode(local) == Op::AccessChain
                    && !address.picks_descriptor(body, globals))
        }
        _ => facts.effects(body, local).is_some_and(|effects| effects.can_speculate),
    };
    is_safe
        && facts.has_only(body.tags(local), is_harmless)
        && !gives_handle(body, facts, local)
        && !is_cooperative(body.ty(local))
        && !is_cooperative(body.type_of(globals, body.arg(local, 0)))
}

/// Roughly how many simple operations an instruction costs a device.
pub(crate) fn cost(body: &Body, local: Local) -> usize {
    match body.opcode(local) {
        Op::AccessChain | Op::InBoundsAccessChain | Op::Bitcast | Op::CopyObject => 0,
        Op::CompositeExtract | Op::CompositeInsert | Op::CompositeConstruct => 0,
        Op::VectorShuffle => 0,
        Op::ExtInst | Op::FDiv | Op::FMod | Op::FRem | Op::Dot => 3,
        Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix => 16,
        _ => 1,
    }
}

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    let dominators = body.dominators();
    let loops = Loops::compute(&dominators);
    let mut has_changed = false;
    for block in dominators.reverse_postorder().filter(|&it| loops.innermost(it).is_some()) {
        for local in Vec::from_iter(body.code(Label(block))) {
            let is_invariant_in = |&header: &u32| {
                let mut homes = body.args(local).iter().filter_map(|it| body.block_of(it.local()?));
                homes.all(|home| !dominators.dominates(header, home.0))
            };
            // The block above a header can lie in an earlier loop, which would be no gain.
            let above = |header| {
                dominators.parent(header).filter(|&it| loops.innermost(it) == loops.parent(header))
            };
            let target = loops.around(block).take_while(is_invariant_in).filter_map(above).last();
            if let Some(end) = target.and_then(|target| body.end_of(Label(target)))
                && can_speculate(body, facts, local)
            {
                body.move_before(local, end);
                has_changed = true;
            }
        }
    }
    has_changed
}
