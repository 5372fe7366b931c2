#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
// Its binary has values in place of variables, so `value` starts as an `OpUndef`.
layout(local_size_x = 8) in;

void main() {
    uint value;
    if (ID < 7) value = data[ID];
    if (ID < 7 + which) results[gl_GlobalInvocationID.x] = value + 1;
}
