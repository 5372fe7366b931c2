#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Scores { vec4 x[]; };
layout(binding = 1) buffer Shares { vec4 y[]; };
shared float peaks[64], totals[64];

void main() {
  vec4 own = x[gl_GlobalInvocationID.x];
  float peak = subgroupMax(max(max(own.x, own.y), max(own.z, own.w)));
  if (subgroupElect()) peaks[gl_SubgroupID] = peak;
  barrier();
  for (uint group = 0; group < gl_NumSubgroups; group++) peak = max(peak, peaks[group]);
  vec4 powers = exp(own - peak);
  float total = subgroupAdd(dot(powers, vec4(1)));
  if (subgroupElect()) totals[gl_SubgroupID] = total;
  barrier();
  total = 0;
  for (uint group = 0; group < gl_NumSubgroups; group++) total += totals[group];
  y[gl_GlobalInvocationID.x] = powers / total;
}
