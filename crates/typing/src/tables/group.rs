//! Operations across a workgroup or a subgroup. Most start with a scope.

use spirelet_grammar::Opcode as Op;

use crate::pattern::TypePattern::{Constant, Either};
use crate::pattern::*;
use crate::rule::{TypeRule, row};

const BALLOT: TypePattern = U32.times(&[4]);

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

pub(super) const ROWS: &[TypeRule] = &[
    row(&[Op::GroupAll, Op::GroupAny], &[BOOL, ANY, BOOL]),
    row(&[Op::GroupBroadcast], &[PLAIN_VALUES, ANY, SAME]),
    row(INTEGER_GROUP, &[INTS, ANY, ANY, SAME]),
    row(&[Op::GroupFAdd, Op::GroupFMin, Op::GroupFMax], &[FLOATS, ANY, ANY, SAME]),
    row(INTEGER_GROUP_KHR, &[INTS, ANY, ANY, SAME]),
    row(&[Op::GroupFMulKHR], &[FLOATS, ANY, ANY, SAME]),
    row(
        &[Op::GroupLogicalAndKHR, Op::GroupLogicalOrKHR, Op::GroupLogicalXorKHR],
        &[BOOLS, ANY, ANY, SAME],
    ),
    row(
        &[Op::GroupNonUniformElect, Op::GroupNonUniformAll, Op::GroupNonUniformAny],
        &[BOOL, ANY, BOOL],
    ),
    row(&[Op::GroupNonUniformAllEqual], &[BOOL, ANY, PLAIN_VALUES]),
    row(&[Op::GroupNonUniformBroadcastFirst], &[PLAIN_VALUES, ANY, SAME]),
    row(
        &[Op::GroupNonUniformBroadcast, Op::GroupNonUniformQuadBroadcast],
        &[PLAIN_VALUES, ANY, SAME, UINT],
    ),
    row(&[Op::GroupNonUniformQuadSwap], &[PLAIN_VALUES, ANY, SAME, Constant(&UINT)]),
    row(SHUFFLES, &[PLAIN_VALUES, ANY, SAME, UINT]),
    row(&[Op::GroupNonUniformRotateKHR], &[PLAIN_VALUES, ANY, SAME, UINT]),
    row(&[Op::GroupNonUniformBallot], &[BALLOT, ANY, BOOL]),
    row(
        &[Op::GroupNonUniformInverseBallot, Op::GroupNonUniformBallotBitExtract],
        &[BOOL, ANY, BALLOT, UINT],
    ),
    row(&[Op::GroupNonUniformBallotBitCount], &[UINT, ANY, ANY, BALLOT]),
    row(
        &[Op::GroupNonUniformBallotFindLSB, Op::GroupNonUniformBallotFindMSB],
        &[UINT, ANY, BALLOT],
    ),
    row(INTEGER_REDUCTIONS, &[INTS, ANY, ANY, SAME]),
    row(&[Op::GroupNonUniformUMin, Op::GroupNonUniformUMax], &[UINTS, ANY, ANY, SAME]),
    row(FLOAT_REDUCTIONS, &[FLOATS, ANY, ANY, SAME]),
    row(LOGICAL_REDUCTIONS, &[BOOLS, ANY, ANY, SAME]),
    row(
        &[
            Op::GroupNonUniformQuadAllKHR,
            Op::GroupNonUniformQuadAnyKHR,
            Op::SubgroupAllKHR,
            Op::SubgroupAnyKHR,
        ],
        &[BOOL, BOOL],
    ),
    row(&[Op::SubgroupAllEqualKHR], &[BOOL]),
    row(&[Op::SubgroupBallotKHR], &[I32.times(&[4]), BOOL]),
    row(
        &[Op::SubgroupFirstInvocationKHR, Op::SubgroupReadInvocationKHR],
        &[PLAIN_VALUES, SAME, INT],
    ),
    row(&[Op::ReadClockKHR], &[Either(&[UINT.bits(&[64]), U32.times(&[2])])]),
];
