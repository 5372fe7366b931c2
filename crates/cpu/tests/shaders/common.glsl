// What every test shader has. `data` starts as 0, 1, 2 and so on, and `results` as zeros.
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) buffer Results { uint results[]; };
layout(push_constant) uniform Pushed { uint64_t address; uint which; };

#define EXPECT(condition) if (!(condition)) debugPrintfEXT("line %d fails", __LINE__)
#define ID gl_LocalInvocationIndex
