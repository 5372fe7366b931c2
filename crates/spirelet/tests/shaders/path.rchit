#version 460
// Shades a triangle whose vertices are reached through the shader record.
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_nonuniform_qualifier : require
struct Hit { vec3 color; float distance; vec3 normal; };
struct Vertex { vec3 normal; vec2 uv; };
layout(buffer_reference, scalar) readonly buffer Vertices { Vertex at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) readonly buffer Triangle { uvec3 corners; };
layout(shaderRecordEXT, std430) buffer Record { Vertices vertices; uvec2 triangles; };
layout(set = 1, binding = 0) uniform sampler2D textures[];
layout(location = 0) rayPayloadInEXT Hit hit;
hitAttributeEXT vec2 weights;

Vertex blend(Vertices from, uvec3 corners) {
    Vertex a = from.at[corners.x], b = from.at[corners.y], c = from.at[corners.z];
    vec3 w = vec3(1.0 - weights.x - weights.y, weights);
    return Vertex(mat3(a.normal, b.normal, c.normal) * w, mat3x2(a.uv, b.uv, c.uv) * w);
}

void main() {
    Vertex vertex = blend(vertices, (Triangle(triangles) + gl_PrimitiveID).corners);
    vec3 color = textureLod(textures[nonuniformEXT(gl_InstanceCustomIndexEXT)], vertex.uv, 0).rgb;
    hit = Hit(color, gl_HitTEXT, normalize(vec3(vertex.normal * gl_WorldToObjectEXT)));
}
