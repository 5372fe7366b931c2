//! Atomics and barriers.

use spirelet_grammar::{Capability, Opcode as Op, StorageClass as Class, Version};

use super::{Row, checked, row, scope};
use crate::entry::{EntryPoint, Stages};
use crate::pattern::Pattern::{Declared, Either, Pointer, Same};
use crate::pattern::*;
use crate::report::{Verdict, ensure};
use crate::site::{RESULT, Site, Slot};

const INTEGER_UPDATES: &[Op] = &[
    Op::AtomicIIncrement,
    Op::AtomicIDecrement,
    Op::AtomicIAdd,
    Op::AtomicISub,
    Op::AtomicSMin,
    Op::AtomicUMin,
    Op::AtomicSMax,
    Op::AtomicUMax,
    Op::AtomicAnd,
    Op::AtomicOr,
    Op::AtomicXor,
];
const TO_RESULT: Pattern = Pointer(&[], &SAME);
const TO_FLAG: Pattern = Pointer(&[], &I32);
const HALVES: Pattern = FLOATS.bits(&[16]).times(&[2, 4]);
const BARRIER: Pattern = Declared(Op::TypeNamedBarrier);

const fn atomic(opcodes: &'static [Op], patterns: &'static [Pattern]) -> Row {
    row(opcodes, patterns).and(access).per_entry(scope::exists_in_stage)
}

pub(super) const ROWS: &[Row] = &[
    atomic(&[Op::AtomicLoad], &[NUMBER, TO_RESULT]),
    atomic(&[Op::AtomicStore], &[ANY, Pointer(&[], &Same(4)), ANY, ANY, NUMBER]),
    atomic(&[Op::AtomicExchange], &[Either(&[NUMBER, HALVES]), TO_RESULT, ANY, ANY, SAME]),
    atomic(
        &[Op::AtomicCompareExchange, Op::AtomicCompareExchangeWeak],
        &[INT, TO_RESULT, ANY, ANY, ANY, SAME, SAME],
    ),
    atomic(INTEGER_UPDATES, &[INT, TO_RESULT, ANY, ANY, SAME]),
    atomic(
        &[Op::AtomicFAddEXT, Op::AtomicFMinEXT, Op::AtomicFMaxEXT],
        &[Either(&[FLOAT, HALVES]), TO_RESULT, ANY, ANY, SAME],
    ),
    atomic(&[Op::AtomicFlagTestAndSet], &[BOOL, TO_FLAG]),
    atomic(&[Op::AtomicFlagClear], &[ANY, TO_FLAG]),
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
        Class::Uniform | Class::StorageBuffer | Class::Workgroup | Class::Image => true,
        Class::PhysicalStorageBuffer | Class::TaskPayloadWorkgroupEXT | Class::NodePayloadAMDX => {
            true
        }
        Class::CrossWorkgroup | Class::Generic | Class::AtomicCounter => !site.is_vulkan(),
        Class::Function => !site.is_shader(),
        _ => false,
    };
    ensure!(is_allowed, "atomics cannot work on {class} storage here");
    let value = site.numeric(site.type_at(if site.opcode == Op::AtomicStore { 4 } else { RESULT }));
    let has_vectors = site.capabilities.contains(Capability::AtomicFloat16VectorNV);
    ensure!(
        !value.is_vector() || has_vectors,
        "atomics on vectors need the AtomicFloat16VectorNV capability"
    );
    ordering(site, 2)?;
    match site.opcode {
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => scope::semantics(site, 4),
        _ => Ok(()),
    }
}

fn control_barrier(site: &Site<'_>) -> Verdict {
    scope::execution(site, 1)?;
    ordering(site, 2)
}

fn barrier_stage(site: &Site<'_>, entry: &EntryPoint<'_>) -> Verdict {
    if site.version < Version::V1_3 {
        entry.expect(
            Stages::WORKGROUPS.and(Stages::TESSELLATION_CONTROL),
            "before SPIR-V 1.3, a control barrier",
        )?;
    }
    scope::exists_in_stage(site, entry)
}
