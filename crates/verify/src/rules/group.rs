//! Operations across a workgroup or a subgroup.

use spirelet_grammar::{AddressingModel, GroupOperation, Opcode as Op, Version};

use super::{Row, row, scope};
use crate::pattern::Pattern::{Constant, Declared, Either, Pointer};
use crate::pattern::*;
use crate::report::{Verdict, ensure};
use crate::site::{Site, Slot};

const BALLOT: Pattern = U32.times(&[4]);
const EVENT: Pattern = Declared(Op::TypeEvent);

const INTEGER_GROUP: &[Op] =
    &[Op::GroupIAdd, Op::GroupUMin, Op::GroupSMin, Op::GroupUMax, Op::GroupSMax];
const INTEGER_GROUP_KHR: &[Op] =
    &[Op::GroupIMulKHR, Op::GroupBitwiseAndKHR, Op::GroupBitwiseOrKHR, Op::GroupBitwiseXorKHR];
const INTEGER_REDUCTIONS: &[Op] = &[
    Op::GroupNonUniformIAdd,
    Op::GroupNonUniformIMul,
    Op::GroupNonUniformSMin,
    Op::GroupNonUniformSMax,
    Op::GroupNonUniformBitwiseAnd,
    Op::GroupNonUniformBitwiseOr,
    Op::GroupNonUniformBitwiseXor,
];
const FLOAT_REDUCTIONS: &[Op] = &[
    Op::GroupNonUniformFAdd,
    Op::GroupNonUniformFMul,
    Op::GroupNonUniformFMin,
    Op::GroupNonUniformFMax,
];
const LOGICAL_REDUCTIONS: &[Op] =
    &[Op::GroupNonUniformLogicalAnd, Op::GroupNonUniformLogicalOr, Op::GroupNonUniformLogicalXor];
const SHUFFLES: &[Op] = &[
    Op::GroupNonUniformShuffle,
    Op::GroupNonUniformShuffleXor,
    Op::GroupNonUniformShuffleUp,
    Op::GroupNonUniformShuffleDown,
];

/// A row for instructions whose first operand is an execution scope.
const fn scoped(opcodes: &'static [Op], patterns: &'static [Pattern]) -> Row {
    row(opcodes, patterns).and(|site| scope::execution(site, 1))
}

/// The same, where Khronos's validator lets any scope pass.
pub(super) const fn loosely_scoped(opcodes: &'static [Op], patterns: &'static [Pattern]) -> Row {
    row(opcodes, patterns).and(strict_scope)
}

pub(super) const ROWS: &[Row] = &[
    row(&[Op::GroupAsyncCopy], &[EVENT, ANY, POINTER, POINTER, INT, INT, EVENT]).and(async_copy),
    loosely_scoped(&[Op::GroupWaitEvents], &[ANY, ANY, I32, Pointer(&[], &EVENT)]),
    loosely_scoped(&[Op::GroupAll, Op::GroupAny], &[BOOL, ANY, BOOL]),
    row(&[Op::GroupBroadcast], &[PLAIN_VALUES, ANY, SAME])
        .and(|site| strict_scope(site).and(site.strictly(|| site.expect(3, &INTS.up_to(&[2, 3]))))),
    loosely_scoped(INTEGER_GROUP, &[INTS, ANY, ANY, SAME]),
    loosely_scoped(&[Op::GroupFAdd, Op::GroupFMin, Op::GroupFMax], &[FLOATS, ANY, ANY, SAME]),
    scoped(INTEGER_GROUP_KHR, &[INTS, ANY, ANY, SAME]).strict(),
    scoped(&[Op::GroupFMulKHR], &[FLOATS, ANY, ANY, SAME]).strict(),
    scoped(
        &[Op::GroupLogicalAndKHR, Op::GroupLogicalOrKHR, Op::GroupLogicalXorKHR],
        &[BOOLS, ANY, ANY, SAME],
    )
    .strict(),
    scoped(
        &[Op::GroupNonUniformElect, Op::GroupNonUniformAll, Op::GroupNonUniformAny],
        &[BOOL, ANY, BOOL],
    ),
    scoped(&[Op::GroupNonUniformAllEqual], &[BOOL, ANY, PLAIN_VALUES]),
    scoped(&[Op::GroupNonUniformBroadcastFirst], &[PLAIN_VALUES, ANY, SAME]),
    row(
        &[Op::GroupNonUniformBroadcast, Op::GroupNonUniformQuadBroadcast],
        &[PLAIN_VALUES, ANY, SAME, UINT],
    )
    .and(broadcast),
    scoped(&[Op::GroupNonUniformQuadSwap], &[PLAIN_VALUES, ANY, SAME, Constant(&UINT)]),
    scoped(SHUFFLES, &[PLAIN_VALUES, ANY, SAME, UINT]),
    row(&[Op::GroupNonUniformRotateKHR], &[PLAIN_VALUES, ANY, SAME, UINT])
        .and(|site| scope::execution(site, 1).and(cluster_size(site, 4))),
    scoped(&[Op::GroupNonUniformBallot], &[BALLOT, ANY, BOOL]),
    scoped(
        &[Op::GroupNonUniformInverseBallot, Op::GroupNonUniformBallotBitExtract],
        &[BOOL, ANY, BALLOT, UINT],
    ),
    scoped(&[Op::GroupNonUniformBallotBitCount], &[UINT, ANY, ANY, BALLOT]),
    scoped(
        &[Op::GroupNonUniformBallotFindLSB, Op::GroupNonUniformBallotFindMSB],
        &[UINT, ANY, BALLOT],
    ),
    row(INTEGER_REDUCTIONS, &[INTS, ANY, ANY, SAME]).and(reduction),
    row(&[Op::GroupNonUniformUMin, Op::GroupNonUniformUMax], &[UINTS, ANY, ANY, SAME])
        .and(reduction),
    row(FLOAT_REDUCTIONS, &[FLOATS, ANY, ANY, SAME]).and(reduction),
    row(LOGICAL_REDUCTIONS, &[BOOLS, ANY, ANY, SAME]).and(reduction),
    row(
        &[
            Op::GroupNonUniformQuadAllKHR,
            Op::GroupNonUniformQuadAnyKHR,
            Op::SubgroupAllKHR,
            Op::SubgroupAnyKHR,
        ],
        &[BOOL, BOOL],
    )
    .strict(),
    row(&[Op::SubgroupAllEqualKHR], &[BOOL]).strict(),
    row(&[Op::SubgroupBallotKHR], &[I32.times(&[4]), BOOL]).strict(),
    row(
        &[Op::SubgroupFirstInvocationKHR, Op::SubgroupReadInvocationKHR],
        &[PLAIN_VALUES, SAME, INT],
    )
    .strict(),
    row(&[Op::ReadClockKHR], &[Either(&[UINT.bits(&[64]), U32.times(&[2])])])
        .and(|site| scope::any(site, 1).map(drop)),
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
