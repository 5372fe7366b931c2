#version 310 es
// Relaxed precision everywhere, constant tables, and loops that end in every way.
precision mediump float;
precision mediump int;

struct Wave { vec2 direction; float speed; };
const Wave WAVES[3] = Wave[](Wave(vec2(1, 0), 0.5), Wave(vec2(0.6, 0.8), 1.25), Wave(vec2(0), 0.0));
const float KERNEL[2][3] = float[][](float[](0.25, 0.5, 0.25), float[](0.0, 1.0, 0.0));

layout(binding = 0) uniform lowp sampler2D scene;
layout(binding = 1) uniform Frame { highp float time; int steps; };
layout(location = 0) in vec2 uv;
layout(location = 0) out lowp vec4 color;
vec2 drift = vec2(0.01, -0.02);

float height(vec2 at, out vec2 slope) {
    float sum = 0.0;
    slope = vec2(0);
    for (int i = 0; i < 3; i++) {
        float phase = dot(WAVES[i].direction, at) + time * WAVES[i].speed;
        sum += sin(phase);
        slope += cos(phase) * WAVES[i].direction;
        if (sum > 1.5) return sum;
    }
    return sum;
}

void main() {
    vec2 at = uv, slope;
    int step = 0;
    while (true) {
        if (height(at, slope) < 0.0 || ++step >= steps) break;
        if (slope.x > 4.0) discard;
        at += slope * drift;
    }
    color = vec4(0);
    for (int y = 0; y < 2; y++)
        for (int x = 0; x < 3; x += step > 2 ? int(fract(at.x) * 2.0) + 1 : 1) {
            if (KERNEL[y][x] == 0.0) continue;
            color += KERNEL[y][x] * textureOffset(scene, at + vec2(x, y), ivec2(-1, 1));
        }
    do color.rgb *= 0.5; while (false);
    float whole;
    color.a = modf(color.a, whole) + whole;
}
