#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer Result { uint rounds; uint result[]; };
void main() {
    result[0] = gl_LocalInvocationID.x;
    while (rounds == 1) {}
}
