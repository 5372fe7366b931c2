#version 450
// A textured surface under point lights.

layout(constant_id = 0) const int LIGHT_COUNT = 4;

struct Light {
    vec3 position;
    float radius;
    vec3 color;
};

layout(set = 0, binding = 0) uniform Scene {
    vec3 eye;
    float ambient;
    Light lights[8];
} scene;

layout(set = 1, binding = 0) uniform sampler2D albedoMap;

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 fragColor;

void main() {
    vec4 albedo = texture(albedoMap, uv);
    if (albedo.a < 0.5) {
        discard;
    }
    vec3 normal = normalize(worldNormal);
    vec3 view = normalize(scene.eye - worldPosition);
    vec3 lit = albedo.rgb * scene.ambient;
    for (int i = 0; i < LIGHT_COUNT; i++) {
        vec3 toLight = scene.lights[i].position - worldPosition;
        float falloff = 1.0 - length(toLight) / scene.lights[i].radius;
        if (falloff <= 0.0) {
            continue;
        }
        vec3 direction = normalize(toLight);
        float diffuse = max(dot(normal, direction), 0.0);
        float specular = pow(max(dot(normal, normalize(direction + view)), 0.0), 32.0);
        lit += (albedo.rgb * diffuse + specular) * scene.lights[i].color * falloff;
    }
    fragColor = vec4(lit, albedo.a);
}
