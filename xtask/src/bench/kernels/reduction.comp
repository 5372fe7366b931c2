#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Rows { vec4 x[]; };
layout(binding = 1) buffer Sums { float y[]; };
shared float totals[64];

void main() {
  uint row = gl_WorkGroupID.x, thread = gl_LocalInvocationID.x;
  vec4 lanes = vec4(0);
  for (uint at = thread; at < 2048; at += 64) lanes += x[row * 2048 + at];
  float total = subgroupAdd(dot(lanes, vec4(1)));
  if (subgroupElect()) totals[gl_SubgroupID] = total;
  barrier();
  if (thread == 0) {
    for (uint group = 1; group < gl_NumSubgroups; group++) total += totals[group];
    y[row] = total;
  }
}
