#version 450
layout(local_size_x = 1, local_size_x_id = 0) in;
layout(constant_id = 0) const uint WIDTH = 2;
layout(set = 0, binding = 1) uniform Scale { vec2 scale; float bias; };
layout(set = 9, binding = 65534) buffer Out { float values[]; };
layout(set = 1, binding = 0) buffer Unused { uint unused[]; };
layout(push_constant) uniform Push { int base; uint count; vec2 add[2]; } push;
void main() {
    uint i = gl_LocalInvocationID.x;
    values[i] += scale[i % 2] * push.base + push.add[1][i % 2] + bias + WIDTH * push.count;
}
