#version 450

layout(constant_id = 0) const int LAYERS = 2;

layout(set = 0, binding = 0) uniform Camera { mat4 viewProjection; float exposure; } camera;
layout(set = 1, binding = 0) uniform sampler2D layers[LAYERS];

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(camera.exposure);
    for (int i = 0; i < LAYERS; i++) {
        color *= texture(layers[i], uv);
    }
}
