//! Operations across a workgroup or a subgroup.

use spirelet_grammar::{AddressingModel, GroupOperation, Opcode as Op, Version};

use super::{Row, between, checked, row, scope};
use crate::report::{Verdict, ensure};
use crate::site::{Site, Slot};
use spirelet_typing::TypePattern::{Constant, Declared, Pointer};
use spirelet_typing::pattern::*;

const EVENT: TypePattern = Declared(Op::TypeEvent);

/// A row for instructions whose first operand is a scope that only the strict rules judge.
pub(super) const fn loosely_scoped(
    opcodes: &'static [Op],
    patterns: &'static [TypePattern],
) -> Row {
    row(opcodes, patterns).and(strict_scope)
}

pub(super) const ROWS: &[Row] = &[
    row(&[Op::GroupAsyncCopy], &[EVENT, ANY, POINTER, POINTER, INT, INT, EVENT]).and(async_copy),
    loosely_scoped(&[Op::GroupWaitEvents], &[ANY, ANY, I32, Pointer(&[], &EVENT)]),
    between(Op::GroupAll, Op::GroupSMax).and(strict_scope),
    checked(&[Op::GroupBroadcast], |site| {
        strict_scope(site).and(site.strictly(|| site.expect(3, &INTS.up_to(&[2, 3]))))
    }),
    between(Op::GroupIMulKHR, Op::GroupLogicalXorKHR).and(strict_scope).strict(),
    between(Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap)
        .and(|site| scope::execution(site, 1)),
    checked(&[Op::GroupNonUniformBroadcast, Op::GroupNonUniformQuadBroadcast], broadcast),
    checked(&[Op::GroupNonUniformRotateKHR], |site| {
        scope::execution(site, 1).and(cluster_size(site, 4))
    }),
    between(Op::GroupNonUniformIAdd, Op::GroupNonUniformLogicalXor).and(reduction),
    row(&[Op::GroupNonUniformQuadAllKHR, Op::GroupNonUniformQuadAnyKHR], &[]).strict(),
    row(
        &[Op::SubgroupAllKHR, Op::SubgroupAnyKHR, Op::SubgroupAllEqualKHR, Op::SubgroupBallotKHR],
        &[],
    )
    .strict(),
    row(&[Op::SubgroupFirstInvocationKHR, Op::SubgroupReadInvocationKHR], &[]).strict(),
    checked(&[Op::ReadClockKHR], |site| scope::any(site, 1).map(drop)),
];

fn strict_scope(site: &Site<'_>) -> Verdict {
    site.strictly(|| scope::execution(site, 1))
}

/// The count and the stride are as wide as an address.
fn async_copy(site: &Site<'_>) -> Verdict {
    let size = if site.addressing == AddressingModel::Physical64 { INT.bits(&[64]) } else { I32 };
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
