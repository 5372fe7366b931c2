//! Operations across a workgroup or a subgroup.

use spirelet_grammar::{
    AddressingModel, GroupOperation, Opcode as Op, Scope, StorageClass as Class, Version,
};

use super::{RuleRow, between, checked, row, scope};
use crate::report::{Verdict, ensure, fail};
use crate::site::{Site, Slot};
use spirelet_typing::TypePattern::{Constant, Declared, Pointer};
use spirelet_typing::pattern::*;

const COPIED: TypePattern = Pointer(&[Class::Workgroup, Class::CrossWorkgroup], &NUMBERS);
const EVENT: TypePattern = Declared(Op::TypeEvent);

pub(super) const ROWS: &[RuleRow] = &[
    row(&[Op::GroupAsyncCopy], &[EVENT, ANY, COPIED, COPIED, INT, INT, EVENT]).and(async_copy),
    row(&[Op::GroupWaitEvents], &[ANY, ANY, I32, Pointer(&[], &EVENT)]).and(strict_scope),
    between(Op::GroupAll, Op::GroupSMax).and(strict_scope),
    checked(&[Op::GroupBroadcast], |site| {
        strict_scope(site).and(site.strictly(|| site.expect(3, &INTS.up_to(&[2, 3]))))
    }),
    between(Op::GroupIMulKHR, Op::GroupLogicalXorKHR).and(strict_scope).strict(),
    between(Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap)
        .and(|site| scope::execution(site, 1)),
    checked(&[Op::GroupNonUniformBroadcast, Op::GroupNonUniformQuadBroadcast], broadcast),
    checked(&[Op::GroupNonUniformRotateKHR], |site| {
        scope::execution(site, 1).and(cluster_size(site, 4))?;
        site.require(4, site.constant_at(4).is_none_or(u64::is_power_of_two), "a power of two")
    }),
    between(Op::GroupNonUniformIAdd, Op::GroupNonUniformLogicalXor).and(reduction),
    row(&[Op::GroupNonUniformQuadAllKHR, Op::GroupNonUniformQuadAnyKHR], &[]).strict(),
    row(
        &[Op::SubgroupAllKHR, Op::SubgroupAnyKHR, Op::SubgroupAllEqualKHR, Op::SubgroupBallotKHR],
        &[],
    )
    .strict(),
    row(&[Op::SubgroupFirstInvocationKHR, Op::SubgroupReadInvocationKHR], &[]).strict(),
    checked(&[Op::ReadClockKHR], clock),
    checked(&[Op::GroupNonUniformBallotBitCount], count_bits),
];

fn clock(site: &Site<'_>) -> Verdict {
    match scope::any(site, 1)? {
        None | Some(Scope::Subgroup | Scope::Device) => Ok(()),
        Some(Scope::Workgroup) if site.is_opencl => Ok(()),
        Some(scope) if site.is_vulkan() || site.is_opencl => {
            fail!("OpReadClockKHR-04652" => "the target has no clock of {scope} scope")
        }
        Some(_) => Ok(()),
    }
}

fn count_bits(site: &Site<'_>) -> Verdict {
    let operation = GroupOperation(site.at(2));
    ensure!(
        operation < GroupOperation::ClusteredReduce || !site.is_vulkan(),
        "OpGroupNonUniformBallotBitCount-04685" => "Vulkan cannot count bits by {operation}"
    );
    scope::execution(site, 1)
}

fn strict_scope(site: &Site<'_>) -> Verdict {
    site.strictly(|| scope::execution(site, 1))
}

/// The count and the stride are as wide as an address.
fn async_copy(site: &Site<'_>) -> Verdict {
    let size = if site.addressing == AddressingModel::Physical64 { INT.bits(&[64]) } else { I32 };
    let (target, source) = (site.pointer_at(2)?, site.pointer_at(3)?);
    site.require(2, target.1.is_some(), "a typed pointer")?;
    site.require(3, source.1 == target.1, "a pointer to the destination's type")?;
    ensure!(
        source.0 != target.0,
        "one side must be in Workgroup storage, and the other in CrossWorkgroup"
    );
    site.expect(4, &size)?;
    site.expect(5, &size)?;
    strict_scope(site)
}

fn broadcast(site: &Site<'_>) -> Verdict {
    ensure!(
        site.version >= Version::V1_5 || site.is_constant(site.at(3)),
        "{} must be a constant before SPIR-V 1.5",
        site.show_slot(3)
    );
    scope::execution(site, 1)
}

fn reduction(site: &Site<'_>) -> Verdict {
    scope::execution(site, 1)?;
    let operation = GroupOperation(site.at(2));
    ensure!(
        operation < GroupOperation::ClusteredReduce || site.has(4),
        "{operation} needs one more operand"
    );
    if operation > GroupOperation::ClusteredReduce {
        site.expect(4, &I32.times(&[4]))
    } else {
        cluster_size(site, 4)
    }
}

fn cluster_size(site: &Site<'_>, slot: Slot) -> Verdict {
    site.expect_rest(slot, &Constant(&UINT))
}
