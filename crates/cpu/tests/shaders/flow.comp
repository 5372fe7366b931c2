#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 5, local_size_y = 2) in;

uint counted;
const uint PRIMES[6] = {2, 3, 5, 7, 11, 13};

uint first_factor(uint n) {
    counted++;
    for (uint i = 0; i < 6; i++) if (n % PRIMES[i] == 0) return PRIMES[i];
    return n;
}

void main() {
    uint id = gl_WorkGroupID.x * 10 + ID;
    EXPECT(ID == gl_LocalInvocationID.y * 5 + gl_LocalInvocationID.x);
    EXPECT(gl_GlobalInvocationID.xy == gl_WorkGroupID.xy * uvec2(5, 2) + gl_LocalInvocationID.xy);

    // Lanes leave at different times, and take along what they last computed.
    uint i = 0, square;
    do square = data[i] * i; while (i++ < ID);
    EXPECT(square == ID * ID && i == ID + 1);

    uint a = 1, b = 2, steps = 0;
    for (uint outer = 0; outer < ID; outer++) {
        if (outer == 1) continue;
        for (uint inner = 0;; inner++) {
            if (inner == outer) break;
            uint swapped = a;
            a = b;
            b = swapped;
            steps++;
        }
    }
    EXPECT(steps == ID * (ID - 1) / 2 - uint(ID > 1) && a == 1 + steps % 2);

    uint path = 0;
    switch (ID % 4) {
        case 3: path += 100;
        case 0: path += 10; break;
        default: path += 1;
        case 1: path += 2;
    }
    EXPECT(path == uvec4(10, 2, 3, 110)[ID % 4]);

    counted = 0;
    uint factor = ID % 2 == 0 ? first_factor(ID * 35 + 35) : first_factor(143) + first_factor(2);
    EXPECT(counted == 1 + ID % 2 && factor == (ID % 2 == 1 ? 13 : ID % 3 == 2 ? 3 : 5));

    uint own[10];
    for (uint at = 0; at < 10; at++) own[(at + ID) % 10] = at;
    EXPECT(own[ID] == 0 && own[0] == (10 - ID) % 10);
    if (ID > 6) return;
    atomicAdd(results[0], id);
}
