// RUN: export
// No declaration can make up for the wrong memory model.
spirv.module Logical GLSL450 {
  spirv.func @same(%m: !spirv.coopmatrix<8x8xf32, Subgroup, MatrixA>) "None" {
    spirv.Return
  }
}
