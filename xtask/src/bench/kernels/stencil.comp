#version 450
// The mean of each inner cell of a 2048x2048 grid and its four neighbours.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Old { float old[]; };
layout(binding = 1) writeonly buffer New { float new_[]; };
const uint N = 2048;

void main() {
    uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y, at = y * N + x;
    if (x == 0 || y == 0 || x == N - 1 || y == N - 1) return;
    new_[at] = 0.2 * (old[at] + old[at - 1] + old[at + 1] + old[at - N] + old[at + N]);
}
