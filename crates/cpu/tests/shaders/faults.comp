#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_shader_subgroup_shuffle : require
#include "common.glsl"
layout(local_size_x = 8) in;

layout(buffer_reference) buffer Word { uint value; };
shared uint tile[4][4];
shared uint counter;
layout(set = 1, binding = 0) uniform sampler2D picture;
struct Pair { uint set, unset; };

void main() {
    uint own[4];
    Pair pair, copied;
    switch (which) {
        case 0: tile[0][ID] = 1; break;
        case 1: results[0] = own[int(data[ID]) - 1]; break;
        case 2: if (ID != 3) barrier(); break;
        case 3: if (ID > 5) return; barrier(); break;
        case 4: results[gl_GlobalInvocationID.x] = data[1000 + gl_GlobalInvocationID.x] + 1; break;
        case 5: while (data[ID] < 100) results[ID]++; break;
        case 6: Word(address + (1ul << 60)).value = 1; break;
        case 7: tile[ID / 4][ID % 4] = ID; results[gl_GlobalInvocationID.x] = tile[1][ID % 4]; break;
        case 8: results[ID] = gl_WorkGroupID.x; break;
        case 9: results[0] = 7; break;
        case 10: results[gl_GlobalInvocationID.x] = tile[3][ID % 4] * 2; break;
        case 11: own[0] = 1; if (own[ID % 2] == 42) results[0] = 1; break;
        case 12: debugPrintfEXT("%u %.1v2f", gl_GlobalInvocationID.x, vec2(ID, 0.5)); break;
        // What is uninitialized may be copied, masked out and passed over.
        case 13:
            pair.set = ID;
            copied = pair;
            own[0] = subgroupShuffle(ID == 2 ? copied.set : copied.unset, 2);
            results[gl_GlobalInvocationID.x] = own[0] + (copied.unset << 8 | 1) % 256;
            break;
        // The last workgroup to arrive may read what the others published.
        case 14:
            if (ID != 0) break;
            results[1 + gl_WorkGroupID.x] = 1;
            memoryBarrierBuffer();
            if (atomicAdd(results[0], 1) == gl_NumWorkGroups.x - 1) {
                memoryBarrierBuffer();
                data[0] = results[1];
            }
            break;
        case 15: if (ID == 0) counter = 0; atomicAdd(counter, 1); break;
        // Workgroups may wait for each other.
        case 16:
            if (ID != 0) break;
            while (atomicCompSwap(results[0], 0, 1) != 0) {}
            memoryBarrierBuffer();
            results[1]++;
            memoryBarrierBuffer();
            atomicExchange(results[0], 0);
            break;
        case 17: results[0] = uint(255 * texelFetch(picture, ivec2(1, 0), 2).x); break;
    }
}
