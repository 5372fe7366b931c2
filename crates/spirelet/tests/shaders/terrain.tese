#version 450
// Displaces a patch by a height map.
layout(quads, fractional_odd_spacing, cw) in;
layout(binding = 0) uniform sampler2D heights;
layout(binding = 1) uniform Camera { dmat4 viewProjection; };
layout(location = 0) in vec2 uvIn[];
layout(location = 1) patch in float roughness;
layout(location = 0) out vec2 uv;

#define BILINEAR(a, b, c, d) mix(mix(a, b, gl_TessCoord.x), mix(d, c, gl_TessCoord.x), gl_TessCoord.y)

void main() {
    uv = BILINEAR(uvIn[0], uvIn[1], uvIn[2], uvIn[3]);
    vec4 position = BILINEAR(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position, gl_in[3].gl_Position);
    position.y += textureLod(heights, uv, roughness).r;
    gl_Position = vec4(viewProjection * dvec4(position) * 0.1lf);
}
