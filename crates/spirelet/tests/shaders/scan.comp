#version 460
// A prefix sum with subgroups, atomics and the Vulkan memory model.
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_null_initializer : require

layout(local_size_x_id = 0, local_size_y = 1) in;
layout(constant_id = 1) const int16_t BIAS = -3s;
struct Tile { uint sum; uint flags[2]; };
layout(binding = 0) restrict readonly buffer Input { uint values[]; };
layout(binding = 1) devicecoherent buffer State { uint64_t total; float mean; uint ticket; uint current[4]; uint previous[4]; Tile tiles[]; };
layout(binding = 2, rgba16f) workgroupcoherent uniform image2D picture;
shared uint partial[gl_WorkGroupSize.x / 4 + 1];
shared Tile own = {};

void main() {
    uint at = gl_GlobalInvocationID.x;
    uint value = at < values.length() ? values[at] + BIAS : 0;
    uint sum = subgroupInclusiveAdd(value);
    if (gl_SubgroupInvocationID == subgroupBallotFindMSB(subgroupBallot(true))) partial[gl_SubgroupID] = sum;
    memoryBarrierShared();
    barrier();
    for (uint i = 0; i < gl_SubgroupID; ++i) sum += partial[i];
    if (subgroupElect()) {
        for (int back = int(gl_WorkGroupID.x) - 1; back >= 0; --back) {
            while (atomicLoad(tiles[back].flags[0], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) == 0) {}
            own = tiles[back];
            sum += own.sum;
            if (own.flags[1] != 0) break;
        }
        previous = current;
        atomicCompSwap(ticket, 0, sum);
        atomicMax(total, 0x100000000ul + sum);
        atomicAdd(mean, float(sum));
    }
    uint carry, high, low;
    umulExtended(uaddCarry(sum, value, carry), bitfieldExtract(value, 3, 5), high, low);
    vec4 texel = imageLoad(picture, ivec2(at, high + carry));
    if (subgroupAny(isnan(texel.x))) texel = subgroupQuadSwapDiagonal(subgroupClusteredMax(texel, 4));
    imageStore(picture, ivec2(at, low), texel + unpackUnorm4x8(sum) + uintBitsToFloat(0x7FC00001u));
}
