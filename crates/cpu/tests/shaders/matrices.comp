#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#include "common.glsl"
layout(local_size_x = 128) in;

shared float16_t left[16 * 8];
shared f16vec4 right[8 * 8 / 4];
shared float product[16 * 8];
shared int8_t small[64];
shared int sums[64];

void main() {
    left[ID] = float16_t(int(ID % 7) - 3);
    if (ID < 64) right[ID / 4][ID % 4] = float16_t(ID % 5);
    if (ID < 64) small[ID] = int8_t(int(ID) * 3 - 100);
    barrier();
    if (gl_SubgroupID == 0) {
        coopmat<float16_t, gl_ScopeSubgroup, 16, 8, gl_MatrixUseA> a;
        coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> b;
        coopmat<float, gl_ScopeSubgroup, 16, 8, gl_MatrixUseAccumulator> c =
            coopmat<float, gl_ScopeSubgroup, 16, 8, gl_MatrixUseAccumulator>(1);
        coopMatLoad(a, left, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(b, right, 0, 2, gl_CooperativeMatrixLayoutColumnMajor);
        c = coopMatMulAdd(a, b, c) * 2.0;
        for (int at = 0; at < c.length(); at++) c[at] += 0.5;
        coopMatStore(c, product, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
    }
    if (gl_SubgroupID == 0 && gl_SubgroupSize <= 64) {
        coopmat<int8_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> a;
        coopmat<int8_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> b;
        coopMatLoad(a, small, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(b, small, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
        coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> c =
            coopMatMulAdd(a, b, coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(0));
        coopMatStore(c, sums, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
    }
    barrier();
    float real = 1;
    int whole = 0;
    for (uint k = 0; k < 8; k++) {
        real += float(left[ID / 8 * 8 + k]) * ((ID % 8 * 8 + k) % 5);
        whole += int(small[ID % 64 / 8 * 8 + k]) * int(small[k * 8 + ID % 8]);
    }
    EXPECT(product[ID] == 2 * real + 0.5);
    EXPECT(gl_SubgroupSize > 64 || sums[ID % 64] == whole);
}
