#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Left { vec4 a[]; };
layout(binding = 1) readonly buffer Right { vec4 b[]; };
layout(binding = 2) buffer Product { vec4 c[]; };
const uint ROW = 128;

void main() {
  uint x = gl_GlobalInvocationID.x, top = gl_GlobalInvocationID.y * 4 * ROW;
  mat4 sums = mat4(0);
  for (uint p = 0; p < ROW; p++) {
    uint i = top + p, j = p * 4 * ROW + x;
    mat4 left = mat4(a[i], a[i + ROW], a[i + 2 * ROW], a[i + 3 * ROW]);
    mat4 right = mat4(b[j], b[j + ROW], b[j + 2 * ROW], b[j + 3 * ROW]);
    sums += right * left;
  }
  c[top + x] = sums[0];
  c[top + x + ROW] = sums[1];
  c[top + x + 2 * ROW] = sums[2];
  c[top + x + 3 * ROW] = sums[3];
}
