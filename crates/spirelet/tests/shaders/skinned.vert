#version 460
// Skinning with multiview, clip planes, push constants and transform feedback.
#extension GL_EXT_multiview : require

layout(constant_id = 0) const uint JOINTS = 64;
layout(constant_id = 1) const bool SKINNED = true;
layout(constant_id = 2) const float SCALE = 1.5;
const uint MATRICES = JOINTS * 2 + 1;
const mat3 FLIP = mat3(1, 0, 0, 0, -1, 0, 0, 0, 1);

layout(set = 0, binding = 0) uniform Camera {
    layout(row_major) mat4 viewProjection[2];
    vec4 clipPlanes[2];
};
layout(set = 1, binding = 0, std430) readonly buffer Skin { mat4 joints[MATRICES]; } skin;
layout(push_constant) uniform Draw { mat4x3 model; uint firstJoint; } draw;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uvec4 jointIndices;
layout(location = 3) in vec4 jointWeights;
layout(location = 0) out Surface {
    vec3 normal;
    flat int instance;
    noperspective centroid vec2 screen;
} surface;
layout(location = 3, component = 1, xfb_buffer = 0, xfb_offset = 0) out float height;
out gl_PerVertex { invariant vec4 gl_Position; float gl_ClipDistance[2]; };

void main() {
    mat4 pose = mat4(1.0);
    if (SKINNED) {
        pose = mat4(0.0);
        for (int i = 0; i < 4 && jointWeights[i] > 0.0; ++i)
            pose += jointWeights[i] * skin.joints[draw.firstJoint + jointIndices[i]];
    }
    precise vec3 world = draw.model * (pose * vec4(position * SCALE, 1.0)) + vec3(0.25);
    surface.normal = FLIP * transpose(inverse(mat3(pose))) * normal;
    surface.instance = gl_InstanceIndex - gl_BaseInstance + gl_DrawID;
    gl_Position = viewProjection[gl_ViewIndex] * vec4(world, 1.0);
    surface.screen = gl_Position.xy / gl_Position.w;
    height = world.y;
    for (int i = 0; i < 2; ++i) gl_ClipDistance[i] = dot(clipPlanes[i], vec4(world, 1.0));
}
