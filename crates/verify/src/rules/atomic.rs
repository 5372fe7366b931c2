//! Atomics and barriers.

use spirelet_grammar::{Capability, Opcode as Op, Scope, StorageClass as Class, Version};

use super::{RuleRow, between, checked, row, scope};
use crate::entry_point::{StageEntry, Stages};
use crate::report::{Verdict, each, ensure};
use crate::site::{RESULT, Site, Slot};
use spirelet_typing::TypePattern::Declared;
use spirelet_typing::pattern::*;

const BARRIER: TypePattern = Declared(Op::TypeNamedBarrier);

pub(super) const ROWS: &[RuleRow] = &[
    between(Op::AtomicLoad, Op::AtomicXor).and(access).per_entry(scope::exists_in_stage),
    checked(&[Op::AtomicFAddEXT, Op::AtomicFMinEXT, Op::AtomicFMaxEXT], access)
        .per_entry(scope::exists_in_stage),
    checked(&[Op::AtomicFlagTestAndSet, Op::AtomicFlagClear], |site| {
        site.require(1, site.pointer_at(1)?.1.is_some(), "a typed pointer")?;
        access(site)
    }),
    checked(
        &[Op::ControlBarrier, Op::ControlBarrierArriveINTEL, Op::ControlBarrierWaitINTEL],
        control_barrier,
    )
    .per_entry(barrier_stage),
    checked(&[Op::MemoryBarrier], |site| ordering(site, 1)).per_entry(scope::exists_in_stage),
    row(&[Op::NamedBarrierInitialize], &[BARRIER, I32]),
    row(&[Op::MemoryNamedBarrier], &[ANY, BARRIER]).and(|site| ordering(site, 2)),
];

/// Checks a memory scope and the semantics after it.
fn ordering(site: &Site<'_>, slot: Slot) -> Verdict {
    scope::memory(site, slot)?;
    scope::semantics(site, slot + 1)
}

fn access(site: &Site<'_>) -> Verdict {
    let class = site.pointer_at(1)?.0;
    let is_allowed = match class {
        Class::Workgroup => true,
        Class::CrossWorkgroup | Class::Generic => !site.is_vulkan(),
        Class::Function => !site.is_shader(),
        _ if site.is_opencl => false,
        Class::Uniform | Class::StorageBuffer | Class::Image | Class::PhysicalStorageBuffer => true,
        Class::TaskPayloadWorkgroupEXT | Class::NodePayloadAMDX => true,
        Class::AtomicCounter => !site.is_vulkan(),
        _ => false,
    };
    ensure!(is_allowed, "None-04686" => "atomics cannot work on {class} storage here");
    let value = site.numeric(site.type_at(if site.opcode == Op::AtomicStore { 4 } else { RESULT }));
    let has_vectors = site.declares(Capability::AtomicFloat16VectorNV);
    ensure!(
        !value.is_vector() || has_vectors,
        "atomics on vectors need the AtomicFloat16VectorNV capability"
    );
    ordering(site, 2)?;
    match site.opcode {
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
            scope::semantics(site, 4).and_then(|()| scope::unequal_semantics(site))
        }
        _ => Ok(()),
    }
}

fn control_barrier(site: &Site<'_>) -> Verdict {
    scope::execution(site, 1)?;
    ordering(site, 2)
}

fn barrier_stage(site: &Site<'_>, entry: &StageEntry<'_>) -> Verdict {
    let stages = Stages::WORKGROUPS.and(Stages::TESSELLATION_CONTROL);
    let by_version = match site.version < Version::V1_3 {
        true => entry.expect(stages, "before SPIR-V 1.3, a control barrier"),
        false => Ok(()),
    };
    let by_scope = || {
        let is_wide = site.constant_at(1).is_some_and(|it| it != u64::from(Scope::Subgroup.0));
        ensure!(
            entry.is_in(stages.and(Stages::CALLABLE)) || !is_wide || !site.is_vulkan(),
            "OpControlBarrier-04682" => "in Vulkan, a barrier in {entry} must have the Subgroup scope"
        );
        scope::exists_in_stage(site, entry)
    };
    each([by_version, by_scope()])
}
