#version 450
layout(binding = 0) buffer Result { uint result; };
layout(push_constant) uniform Push { uint shared_at, private_at, pushed_at, table[2]; };
shared uint tile[16];
void main() {
    uint own[64];
    for (uint i = 0; i < 64; i++) own[i] = i;
    tile[shared_at] = 7;
    own[private_at] += 1;
    barrier();
    result = tile[shared_at] + own[private_at] + table[pushed_at];
}
