#version 460
// The sky.
#extension GL_EXT_ray_tracing : require
struct Hit { vec3 color; float distance; vec3 normal; };
layout(location = 0) rayPayloadInEXT Hit hit;

void main() {
    hit = Hit(mix(vec3(1), vec3(0.4, 0.6, 1), smoothstep(0.0, 1.0, gl_WorldRayDirectionEXT.y)), -1.0, vec3(0));
}
