#version 450
// Picks tessellation levels by distance.
layout(vertices = 4) out;
layout(constant_id = 3) const int MAX_LEVEL = 32;
layout(push_constant) uniform View { vec3 eye; float detail; };
layout(location = 0) in vec2 uvIn[];
layout(location = 0) out vec2 uvOut[];
layout(location = 1) patch out float roughness;

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    uvOut[gl_InvocationID] = uvIn[gl_InvocationID];
    float away = distance(eye, gl_in[gl_InvocationID].gl_Position.xyz);
    gl_TessLevelOuter[gl_InvocationID] = clamp(detail / away, 1.0, float(MAX_LEVEL));
    barrier();
    if (gl_InvocationID == 0) {
        gl_TessLevelInner[0] = mix(gl_TessLevelOuter[0], gl_TessLevelOuter[3], 0.5);
        gl_TessLevelInner[1] = mix(gl_TessLevelOuter[2], gl_TessLevelOuter[1], 0.5);
        roughness = away / float(gl_PatchVerticesIn);
    }
}
