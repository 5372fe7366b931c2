#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 4) in;

// The first three see `data`, as 4x4 texels on each layer. The last two see `results`.
layout(set = 1, binding = 0) uniform sampler2D linear_repeat;
layout(set = 1, binding = 1) uniform utexture2DArray layers;
layout(set = 1, binding = 2) uniform samplerCube cube;
layout(set = 1, binding = 3) uniform sampler nearest_border;
layout(set = 1, binding = 4, rgba8) uniform image2D colours;
layout(set = 1, binding = 5, r32ui) uniform uimage1D counters;

#define CLOSE(red, value) (abs((red) * 255 - (value)) < 1e-3)

void main() {
    EXPECT(textureSize(linear_repeat, 0) == ivec2(4) && imageSize(counters) == 8);
    EXPECT(CLOSE(texelFetch(linear_repeat, ivec2(ID, 1), 0).r, 4 + ID));
    EXPECT(CLOSE(textureLod(linear_repeat, vec2(0.25, 0.5), 0).r, 6.5));
    EXPECT(CLOSE(textureLod(linear_repeat, vec2(0, 1.125), 0).r, 1.5));
    EXPECT(CLOSE(textureLodOffset(linear_repeat, vec2(0.125), 0, ivec2(1, -1)).r, 13));
    EXPECT(round(textureGather(linear_repeat, vec2(0.25)) * 255) == vec4(4, 5, 1, 0));

    EXPECT(textureSize(usampler2DArray(layers, nearest_border), 0) == ivec3(4, 4, 3));
    uvec4 texel = textureLod(usampler2DArray(layers, nearest_border), vec3(0.3, 0.6, ID), 0);
    EXPECT(texel == uvec4(9 + 16 * min(ID, 2), 0, 0, 1));
    EXPECT(textureLod(usampler2DArray(layers, nearest_border), vec3(1.1, 0.6, 0), 0).r == 0);

    EXPECT(CLOSE(textureLod(cube, vec3(0, -2, 0), 0).r, 3 * 16 + 7.5));
    // On the edge between the faces +X and +Z, the filter mixes a texel of each.
    EXPECT(CLOSE(textureLod(cube, vec3(1, 0.25, 1), 0).r, (4 + 4 * 16 + 7) / 2.0));

    imageStore(colours, ivec2(ID % 2, ID / 2), vec4(2, -1, 0.2, ID / 255.0));
    EXPECT(CLOSE(imageLoad(colours, ivec2(ID % 2, ID / 2)).a, ID));
    imageAtomicAdd(counters, 4, ID);
}
