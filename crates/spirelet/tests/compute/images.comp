#version 450
layout(local_size_x = 4, local_size_y = 1) in;
layout(binding = 0) uniform sampler2D photo;
layout(binding = 1) uniform texture2D mask;
layout(binding = 2) uniform sampler edges;
layout(binding = 3, rgba8) uniform writeonly image2D result;
layout(binding = 4, r32ui) uniform uimageBuffer counts;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec2 place = (vec2(at) + 0.5) / vec2(imageSize(result));
    float beyond = textureLod(sampler2D(mask, edges), vec2(1.25, 0.5), 0).r;
    imageStore(result, at, vec4(textureLod(photo, place, 0).rgb, beyond));
    imageAtomicAdd(counts, at.x % 2, at.x);
}
