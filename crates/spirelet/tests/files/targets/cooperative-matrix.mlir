// RUN: export | needs
// The element type of a cooperative matrix counts as arithmetic, and may need more.
spirv.module Logical Vulkan {
  spirv.func @ones() -> !spirv.coopmatrix<8x8xbf16, Subgroup, MatrixA> "None" {
    %ones = spirv.Constant dense<1.0> : !spirv.coopmatrix<8x8xbf16, Subgroup, MatrixA>
    spirv.ReturnValue %ones : !spirv.coopmatrix<8x8xbf16, Subgroup, MatrixA>
  }
}
