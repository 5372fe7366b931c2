#version 460
// Cooperative matrices whose sizes are specialization constants.
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shared_memory_block : require

layout(local_size_x = 32) in;
layout(constant_id = 0) const uint TILE = 16;
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Shape { uint depth; };
shared Words { uint words[64]; };
shared Halves { float16_t halves[128]; };

void main() {
    words[gl_LocalInvocationIndex] = depth;
    barrier();
    coopmat<float, gl_ScopeSubgroup, TILE, 16, gl_MatrixUseAccumulator> sum =
        coopmat<float, gl_ScopeSubgroup, TILE, 16, gl_MatrixUseAccumulator>(0.0);
    [[unroll]] for (uint k = 0; k < depth; k += 16) {
        coopmat<float16_t, gl_ScopeSubgroup, TILE, 16, gl_MatrixUseA> left;
        coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> right =
            coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>(1.0hf);
        coopMatLoad(left, a, k, depth, gl_CooperativeMatrixLayoutRowMajor);
        if (k > 0) coopMatLoad(right, b, k, depth, gl_CooperativeMatrixLayoutColumnMajor);
        sum = coopMatMulAdd(left * halves[k], right, sum);
    }
    for (int i = 0; i < sum.length(); ++i) sum[i] = max(sum[i], 0.0);
    coopMatStore(sum, c, gl_WorkGroupID.x * TILE, depth, gl_CooperativeMatrixLayoutRowMajor);
}
