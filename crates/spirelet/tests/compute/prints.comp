#version 450
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(push_constant) uniform Push { int number; };
void main() {
    debugPrintfEXT("%d %lx %.1v2f\n", number, uint64_t(1) << 40, vec2(number, 0.5));
    debugPrintfEXT("\x1b[2J\n");
}
