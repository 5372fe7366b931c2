#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"
// Workgroups that are small enough to run together, and that go different ways.
layout(local_size_x = 32) in;

layout(binding = 1) buffer Bytes { uint8_t bytes[]; };
shared uvec3 tile[32];
shared uint16_t halves[33];
shared uint leader;

void main() {
    uint group = gl_WorkGroupID.x, total = 0;
    if (group % 7 == 6) return;
    if (ID == group % 32) leader = group;
    for (uint round = 0; round <= group % 3; round++) {
        tile[ID] = uvec3(group, ID, round);
        halves[ID + 1] = uint16_t(group + ID);
        if (which == 1 && group == 37 && ID > 29) continue;
        barrier();
        EXPECT(tile[31 - ID] == uvec3(group, 31 - ID, round) && tile[5].x == leader);
        total += subgroupAdd(uint(halves[32 - ID]));
        barrier();
    }
    EXPECT(total == (group % 3 + 1) * (32 * group + 496));
    if (which == 2) tile[ID + uint(group == 37)].x = 0;
    if (ID % 9 != 8 && ID < 20) bytes[20 * group + ID] = uint8_t(group + ID);
}
