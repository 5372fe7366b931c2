#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_int64 : require
#include "common.glsl"
layout(local_size_x = 8) in;

struct Mixed { uint8_t a, b; uint16_t c; uvec3 d; uint64_t e; };
layout(binding = 0, scalar) readonly buffer AsMixed { Mixed mixed[]; };
layout(binding = 0, std140) readonly buffer AsMatrices { layout(row_major) mat2x3 rows; mat2x3 columns; };
layout(binding = 1) buffer AsBytes { uint64_t wide; float real; uint8_t bytes[]; };
layout(binding = 2) readonly buffer Either { uint words[]; } either[2];
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Word { uint value; };
shared f16vec2 halves[8];
shared uint most;

void main() {
    Mixed m = mixed[ID];
    uint first = 6 * ID;
    EXPECT(uint(m.a) == first && m.b == uint8_t(0) && m.d == first + uvec3(1, 2, 3));
    EXPECT(m.e == packUint2x32(first + uvec2(4, 5)));
    EXPECT(data.length() == 1024 && mixed.length() == 170);

    EXPECT(floatBitsToUint(rows[ID % 2]) == ID % 2 + uvec3(0, 4, 8));
    mat2x3 whole = columns;
    EXPECT(floatBitsToUint(whole[1][ID % 3]) == 16 + ID % 3);

    EXPECT(either[nonuniformEXT(ID % 2)].words[900] == (ID % 2 == 0 ? 900 : 0));
    EXPECT((Word(address) + ID * 3).value == ID * 3);

    halves[ID] = f16vec2(ID, 0.5);
    if (ID == 0) most = 0;
    barrier();
    atomicMax(most, uint(halves[7 - ID].x / halves[ID].y));
    barrier();
    EXPECT(most == 14);
    barrier();
    uint old = atomicCompSwap(most, 14 + ID, 15 + ID);
    EXPECT(old == 14 + ID);

    atomicAdd(wide, 0x40000000ul);
    atomicAdd(real, 0.25);
    bytes[gl_GlobalInvocationID.x] = uint8_t(gl_GlobalInvocationID.x + 1);
}
