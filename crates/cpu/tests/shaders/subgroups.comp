#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#include "common.glsl"
// With some sizes, the last subgroup is not full.
layout(local_size_x = 132) in;

void main() {
    uint lane = gl_SubgroupInvocationID, first = gl_SubgroupID * gl_SubgroupSize;
    uint size = min(gl_SubgroupSize, 132 - first);
    EXPECT(first + lane == ID && gl_NumSubgroups == (131 + gl_SubgroupSize) / gl_SubgroupSize);
    EXPECT(subgroupAdd(1) == size && subgroupMax(vec2(ID, -1)) == vec2(first + size - 1, -1));
    EXPECT(subgroupInclusiveAdd(1ul << 32) == uint64_t(lane + 1) << 32);
    EXPECT(subgroupExclusiveMin(int(ID)) == (lane == 0 ? 0x7FFFFFFF : first));
    EXPECT(subgroupClusteredOr(1 << ID % 4, 2) == (ID % 4 < 2 ? 3 : 12));
    EXPECT(subgroupShuffleXor(ID, 3) == (ID ^ 3) && subgroupBroadcast(ID, 2) == first + 2);
    uint above = subgroupShuffleUp(ID, 1), below = subgroupShuffleDown(ID, 1);
    EXPECT((lane == 0 || above == ID - 1) && (lane == size - 1 || below == ID + 1));
    EXPECT(subgroupQuadSwapVertical(ID) == (ID ^ 2) && subgroupQuadBroadcast(ID, 1) == ID / 4 * 4 + 1);
    EXPECT(subgroupClusteredRotate(ID, 1, 4) == ID / 4 * 4 + (ID + 1) % 4);
    EXPECT(subgroupAllEqual(uvec2(first, 1)) && !subgroupAllEqual(lane));

    uvec4 odd = subgroupBallot(lane % 2 == 1);
    EXPECT(subgroupBallotBitCount(odd) == size / 2 && subgroupBallotExclusiveBitCount(odd) == lane / 2);
    EXPECT(subgroupBallotFindLSB(odd) == 1 && subgroupBallotFindMSB(odd) == size - 1);
    EXPECT(subgroupInverseBallot(odd) == (lane % 2 == 1) && subgroupBallotBitExtract(odd, size - 1));
    EXPECT(subgroupBallotFindLSB(gl_SubgroupEqMask) == lane && subgroupBallotBitCount(gl_SubgroupLeMask) == lane + 1);
    EXPECT(subgroupBallotBitCount(gl_SubgroupGtMask) == gl_SubgroupSize - 1 - lane);

    if (lane % 2 == 1) {
        EXPECT(subgroupElect() == (lane == 1));
        EXPECT(subgroupBroadcastFirst(ID) == first + 1 && subgroupBallot(true) == odd);
        EXPECT(subgroupAll(lane > 0) && !subgroupAny(lane == 0));
    }
    // Lanes that left a loop at different times meet again after it.
    for (uint turn = 0; turn < lane % 4; turn++) EXPECT(subgroupAdd(1) == size / 4 * (3 - turn));
    EXPECT(subgroupAdd(1) == size);
}
