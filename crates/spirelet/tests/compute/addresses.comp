#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 2) in;
layout(buffer_reference) buffer Floats { float at[]; };
layout(binding = 0) uniform Inputs { Floats source; float factor; };
layout(push_constant) uniform Push { uint64_t target; };
void main() {
    uint i = gl_LocalInvocationID.x;
    Floats(target).at[i] = factor * source.at[i];
}
