#version 450

layout(set = 0, binding = 0) uniform Camera { mat4 viewProjection; float exposure; } camera;
layout(push_constant) uniform Object { mat4 model; } object;

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 texCoord;
layout(location = 0) out vec2 uv;

void main() {
    uv = texCoord;
    gl_Position = camera.viewProjection * object.model * vec4(position, 1.0);
}
