//! Scope and memory semantics operands.

use spirelet_grammar::{
    Capability, Class, Instruction, MemoryModel, MemorySemantics as Semantics, Opcode as Op,
    OperandKind, Scope, Version,
};

use crate::entry_point::{StageEntry, Stages};
use crate::report::{Cite, Verdict, ensure, fail};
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
            "None-04642" => "expected an execution scope of Subgroup in Vulkan, found {scope}"
        );
    } else if site.is_vulkan() || is_non_uniform {
        ensure!(
            matches!(scope, Scope::Subgroup | Scope::Workgroup),
            "None-04636" => "expected an execution scope of Subgroup or Workgroup, found {scope}"
        );
    }
    Ok(())
}

pub(super) fn memory(site: &Site<'_>, slot: Slot) -> Verdict {
    let Some(scope) = any(site, slot)? else { return Ok(()) };
    ensure!(!site.is_vulkan() || scope != Scope::CrossDevice, "None-04638" => "Vulkan has no {scope} memory scope");
    let subgroups = [Capability::SubgroupBallotKHR, Capability::SubgroupVoteKHR];
    ensure!(
        scope != Scope::Subgroup
            || site.vulkan != Some(Version::V1_0)
            || site.capabilities.contains_any(&subgroups),
        "SubgroupVoteKHR-07951" => "Vulkan 1.0 has the Subgroup memory scope only with SubgroupBallotKHR or SubgroupVoteKHR"
    );
    Ok(())
}

/// Whether Vulkan's rules for semantics apply, which come with its memory model too.
fn follows_vulkan(site: &Site<'_>) -> bool {
    site.is_vulkan() || site.memory_model == MemoryModel::Vulkan
}

fn acquires(bits: Semantics) -> bool {
    bits.0 & (Semantics::Acquire | Semantics::AcquireRelease).0 != 0
}

fn releases(bits: Semantics) -> bool {
    bits.0 & (Semantics::Release | Semantics::AcquireRelease).0 != 0
}

pub(super) fn semantics(site: &Site<'_>, slot: Slot) -> Verdict {
    let Some(bits) = value(site, slot)?.map(Semantics) else { return Ok(()) };
    let (order, opcode) = (Semantics(bits.0 & ORDERS.0), site.opcode);
    ensure!(order.0.count_ones() <= 1, "MemorySemantics-10865" => "expected at most one memory order, found {order}");
    ensure!(
        order != Semantics::SequentiallyConsistent || !follows_vulkan(site),
        "MemorySemantics-10866" => "Vulkan has no {order} order; use AcquireRelease"
    );
    ensure!(
        !acquires(order) || !matches!(opcode, Op::AtomicStore | Op::AtomicFlagClear),
        "MemorySemantics-10867" => "an access that only writes cannot be {order}"
    );
    ensure!(
        !releases(order) || opcode != Op::AtomicLoad,
        "MemorySemantics-10868" => "an access that only reads cannot be {order}"
    );
    if follows_vulkan(site) {
        let (is_ordered, has_storage) = (order.0 != 0, bits.0 & VULKAN_STORAGE.0 != 0);
        ensure!(is_ordered || opcode != Op::MemoryBarrier, "MemorySemantics-10869" => "a memory barrier needs a memory order in Vulkan");
        ensure!(!is_ordered || has_storage, "MemorySemantics-10870" => "in Vulkan, {order} needs one of {VULKAN_STORAGE} to apply to");
        ensure!(is_ordered || !has_storage, "MemorySemantics-10871" => "in Vulkan, {bits} needs a memory order");
    }
    ensure!(
        releases(order) || !bits.contains(Semantics::MakeAvailable),
        "MemorySemantics-10872" => "MakeAvailable needs Release or AcquireRelease"
    );
    ensure!(
        acquires(order) || !bits.contains(Semantics::MakeVisible),
        "MemorySemantics-10873" => "MakeVisible needs Acquire or AcquireRelease"
    );
    let is_atomic = site.inst.grammar().map(Instruction::class) == Some(Class::Atomic);
    ensure!(is_atomic || !bits.contains(Semantics::Volatile), "MemorySemantics-10874" => "only atomics can be Volatile");
    let is_private = slot < 4 && site.constant_at(slot - 1) == Some(Scope::Invocation.0.into());
    ensure!(order.0 == 0 || !is_private || !follows_vulkan(site), "None-04641" => "in Vulkan, the Invocation scope cannot have a memory order");
    Ok(())
}

/// A comparison that fails only reads, and can ask no more than one that succeeds.
pub(super) fn unequal_semantics(site: &Site<'_>) -> Verdict {
    let [equal, unequal] = [3, 4].map(|slot| site.constant_at(slot).map(|it| Semantics(it as u32)));
    let Some(unequal) = unequal else { return Ok(()) };
    ensure!(!releases(unequal), "UnequalMemorySemantics-10875" => "an access that only reads cannot be {unequal}");
    let Some(equal) = equal else { return Ok(()) };
    let more = Semantics(unequal.0 & !equal.0);
    let is_stronger = more.contains(Semantics::SequentiallyConsistent)
        || acquires(unequal) && equal.0 & ORDERS.0 == 0;
    let number = match more {
        _ if is_stronger => 10876,
        _ if !follows_vulkan(site) => return Ok(()),
        _ if more.0 & VULKAN_STORAGE.0 != 0 => 10877,
        _ if more.contains(Semantics::MakeVisible) => 10878,
        _ if (equal.0 ^ unequal.0) & Semantics::Volatile.0 != 0 => 10879,
        _ => return Ok(()),
    };
    fail!(
        format!("UnequalMemorySemantics-{number}") => "the semantics when unequal, {unequal}, do not go with those when equal, {equal}"
    )
}

/// Vulkan has workgroups and shader calls only in some stages.
pub(super) fn exists_in_stage(site: &Site<'_>, entry: &StageEntry<'_>) -> Verdict {
    if !site.is_vulkan() {
        return Ok(());
    }
    for operand in site.operands(site.inst).iter().filter(|it| it.kind == OperandKind::IdScope) {
        let is_memory = operand.name != "execution";
        match site.int_constant(operand.word()).map(|it| Scope(it as u32)) {
            Some(Scope::Workgroup) => {
                let stages = Stages::WORKGROUPS.and(Stages::TESSELLATION_CONTROL);
                entry.expect(stages, "the Workgroup scope").cite(if is_memory {
                    "None-07321"
                } else {
                    "None-04637"
                })?;
                ensure!(
                    !is_memory || !entry.is_in(Stages::TESSELLATION_CONTROL) || site.memory_model != MemoryModel::GLSL450,
                    "ExecutionModel-07320" => "{entry} has the Workgroup memory scope only with the Vulkan memory model"
                );
            }
            Some(Scope::ShaderCallKHR) => {
                entry.expect(Stages::RAY_TRACING, "the ShaderCallKHR scope").cite("None-04640")?
            }
            _ => {}
        }
    }
    Ok(())
}
