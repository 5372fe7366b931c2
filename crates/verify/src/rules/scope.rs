//! Scope and memory semantics operands.

use spirelet_grammar::{
    Capability, Class, Instruction, MemoryModel, MemorySemantics as Semantics, Opcode as Op,
    OperandKind, Scope, Version,
};

use crate::entry_point::{EntryPoint, Stages};
use crate::report::{Verdict, ensure};
use crate::site::{Site, Slot};
use spirelet_typing::pattern::I32;

const ORDERS: Semantics = Semantics(
    Semantics::Acquire.0
        | Semantics::Release.0
        | Semantics::AcquireRelease.0
        | Semantics::SequentiallyConsistent.0,
);
const VULKAN_STORAGE: Semantics = Semantics(
    Semantics::UniformMemory.0
        | Semantics::WorkgroupMemory.0
        | Semantics::ImageMemory.0
        | Semantics::OutputMemory.0,
);

/// The value of a scope or semantics operand, which only a kernel may leave open.
fn value(site: &Site<'_>, slot: Slot) -> Verdict<Option<u32>> {
    site.expect(slot, &I32)?;
    let value = site.constant_at(slot).map(|value| value as u32);
    if value.is_none() && site.is_shader() {
        let may_specialize = site
            .capabilities
            .contains_any(&[Capability::CooperativeMatrixNV, Capability::CooperativeMatrixKHR]);
        ensure!(
            may_specialize && site.is_constant(site.at(slot)),
            "{} must be an OpConstant in a shader",
            site.show_slot(slot)
        );
    }
    Ok(value)
}

/// Any scope.
pub(crate) fn any(site: &Site<'_>, slot: Slot) -> Verdict<Option<Scope>> {
    let scope = value(site, slot)?.map(Scope);
    if let Some(scope) = scope {
        ensure!(
            scope.name().is_some(),
            "{} is {scope}, which is not a scope",
            site.show_slot(slot)
        );
    }
    Ok(scope)
}

pub(crate) fn execution(site: &Site<'_>, slot: Slot) -> Verdict {
    let Some(scope) = any(site, slot)? else { return Ok(()) };
    let is_non_uniform = site.inst.grammar().map(Instruction::class) == Some(Class::NonUniform)
        || site.opcode == Op::GroupNonUniformRotateKHR;
    if site.is_vulkan() && is_non_uniform {
        ensure!(
            scope == Scope::Subgroup,
            "expected an execution scope of Subgroup in Vulkan, found {scope}"
        );
    } else if site.is_vulkan() || is_non_uniform {
        ensure!(
            matches!(scope, Scope::Subgroup | Scope::Workgroup),
            "expected an execution scope of Subgroup or Workgroup, found {scope}"
        );
    }
    Ok(())
}

pub(super) fn memory(site: &Site<'_>, slot: Slot) -> Verdict {
    let Some(scope) = any(site, slot)? else { return Ok(()) };
    ensure!(!site.is_vulkan() || scope != Scope::CrossDevice, "Vulkan has no {scope} memory scope");
    let subgroups = [Capability::SubgroupBallotKHR, Capability::SubgroupVoteKHR];
    ensure!(
        scope != Scope::Subgroup
            || site.vulkan != Some(Version::V1_0)
            || site.capabilities.contains_any(&subgroups),
        "Vulkan 1.0 has the Subgroup memory scope only with SubgroupBallotKHR or SubgroupVoteKHR"
    );
    Ok(())
}

pub(super) fn semantics(site: &Site<'_>, slot: Slot) -> Verdict {
    let Some(bits) = value(site, slot)?.map(Semantics) else { return Ok(()) };
    let order = Semantics(bits.0 & ORDERS.0);
    ensure!(order.0.count_ones() <= 1, "expected at most one memory order, found {order}");
    let acquires = matches!(order, Semantics::Acquire | Semantics::AcquireRelease);
    let releases = matches!(order, Semantics::Release | Semantics::AcquireRelease);
    let is_unequal = slot == 4;
    ensure!(
        !releases || !(site.opcode == Op::AtomicLoad || is_unequal),
        "an access that only reads cannot be {order}"
    );
    ensure!(
        !acquires || !matches!(site.opcode, Op::AtomicStore | Op::AtomicFlagClear),
        "an access that only writes cannot be {order}"
    );
    ensure!(
        releases || !bits.contains(Semantics::MakeAvailable),
        "MakeAvailable needs Release or AcquireRelease"
    );
    ensure!(
        acquires || !bits.contains(Semantics::MakeVisible),
        "MakeVisible needs Acquire or AcquireRelease"
    );
    let is_atomic = site.inst.grammar().map(Instruction::class) == Some(Class::Atomic);
    ensure!(is_atomic || !bits.contains(Semantics::Volatile), "only atomics can be Volatile");
    if site.memory_model == MemoryModel::Vulkan || site.is_vulkan() {
        ensure!(
            order.0 == 0 || bits.0 & VULKAN_STORAGE.0 != 0,
            "in Vulkan, {order} needs one of {VULKAN_STORAGE} to apply to"
        );
        ensure!(
            order != Semantics::SequentiallyConsistent,
            "Vulkan has no {order} order; use AcquireRelease"
        );
    }
    if site.is_vulkan() { in_vulkan(site, slot, order, bits) } else { Ok(()) }
}

fn in_vulkan(site: &Site<'_>, slot: Slot, order: Semantics, bits: Semantics) -> Verdict {
    let (is_ordered, has_storage) = (order.0 != 0, bits.0 & VULKAN_STORAGE.0 != 0);
    ensure!(
        is_ordered || site.opcode != Op::MemoryBarrier,
        "a memory barrier needs a memory order in Vulkan"
    );

    ensure!(is_ordered || !has_storage, "in Vulkan, {bits} needs a memory order");
    let is_private = slot < 4 && site.constant_at(slot - 1) == Some(Scope::Invocation.0.into());
    ensure!(
        !is_ordered || !is_private,
        "in Vulkan, the Invocation scope cannot have a memory order"
    );
    Ok(())
}

/// Vulkan has workgroups and shader calls only in some stages.
pub(super) fn exists_in_stage(site: &Site<'_>, entry: &EntryPoint<'_>) -> Verdict {
    let scopes = site
        .operands(site.inst)
        .into_iter()
        .filter(|operand| operand.kind == OperandKind::IdScope && site.is_vulkan());
    for scope in scopes.filter_map(|operand| site.int_constant(operand.word())) {
        match Scope(scope as u32) {
            Scope::Workgroup => entry.expect(
                Stages::WORKGROUPS.and(Stages::TESSELLATION_CONTROL),
                "the Workgroup scope",
            )?,
            Scope::ShaderCallKHR => entry.expect(Stages::RAY_TRACING, "the ShaderCallKHR scope")?,
            _ => {}
        }
    }
    Ok(())
}
