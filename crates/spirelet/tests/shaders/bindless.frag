#version 460
// Descriptor indexing, buffer references, ray queries and every way to read an image.
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_ray_query : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_EXT_debug_printf : require
#extension GL_ARB_sparse_texture2 : require

layout(early_fragment_tests) in;
layout(buffer_reference) buffer Layer;
layout(buffer_reference, scalar, buffer_reference_align = 8) readonly buffer Layer {
    Layer next;
    f16vec4 tint;
    uint16_t image;
    uint8_t blend;
};
layout(push_constant) uniform Material { Layer first; uint64_t fallback; vec3 sun; };
layout(set = 0, binding = 0) uniform texture2D textures[];
layout(set = 0, binding = 1) uniform sampler samplers[2];
layout(set = 1, binding = 0) uniform accelerationStructureEXT world;
layout(set = 1, binding = 1) uniform sampler2DArrayShadow cascades;
layout(set = 1, binding = 2) uniform samplerCube sky;
layout(set = 1, binding = 3) uniform sampler2DMS history;
layout(set = 1, binding = 4) uniform samplerBuffer palette;
layout(set = 1, binding = 5, r32ui) coherent uniform uimage2D overdraw;
layout(set = 1, binding = 6, input_attachment_index = 0) uniform subpassInput backdrop;

layout(location = 0) in vec3 position;
layout(location = 1) sample in vec2 uv;
layout(location = 2) pervertexEXT in vec3 corners[];
layout(location = 0, index = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 coverage;

const ivec2 TAPS[4] = ivec2[](ivec2(0), ivec2(1, 0), ivec2(0, -1), ivec2(-2, 3));

bool inShadow(vec3 origin) {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, world, gl_RayFlagsTerminateOnFirstHitEXT, 0xFF, origin, 0.01, sun, 1e4);
    while (rayQueryProceedEXT(query)) {
        if (rayQueryGetIntersectionTypeEXT(query, false) != gl_RayQueryCandidateIntersectionTriangleEXT) continue;
        if (rayQueryGetIntersectionBarycentricsEXT(query, false).x > 0.9) return true;
        rayQueryConfirmIntersectionEXT(query);
    }
    return rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
}

void main() {
    color = subpassLoad(backdrop);
    Layer layer = uint64_t(first) != 0 ? first : Layer(fallback);
    [[dont_unroll, dependency_length(2)]] do {
        uint index = uint(layer.image);
        vec4 texel = texture(nonuniformEXT(sampler2D(textures[index], samplers[index & 1])), uv, -0.5);
        switch (uint(layer.blend)) {
        case 0: color = texel; break;
        case 1: texel *= vec4(layer.tint);
        case 2: case 7: color += texel; break;
        case 3: if (texel.a < 0.1) { demote; break; } color *= texel; break;
        default: debugPrintfEXT("blend %u at \"%v2f\"\n", uint(layer.blend), uv); return;
        }
        layer = layer.next;
    } while (uint64_t(layer) != 0 && !helperInvocationEXT());
    vec4 resident;
    if (sparseTexelsResidentARB(sparseTextureLodARB(sampler2D(textures[0], samplers[0]), uv, 2.0, resident)))
        color += resident;
    [[flatten]] if (inShadow(position))
        color.rgb *= dot(textureGatherOffsets(cascades, position, 0.5, TAPS), vec4(0.25));
    color.rgb += textureGrad(sky, position, dFdxFine(position), dFdyCoarse(position)).rgb;
    coverage = texelFetch(history, ivec2(gl_FragCoord.xy), gl_SampleID)
        + texelFetch(palette, textureSize(textures[1], 0).x) + textureQueryLod(sky, position).xyxy;
    coverage.xy += interpolateAtOffset(uv, vec2(0.25)) + (corners[1] * gl_BaryCoordEXT).xy;
    imageAtomicAdd(overdraw, ivec2(gl_FragCoord.xy), 1u);
}
