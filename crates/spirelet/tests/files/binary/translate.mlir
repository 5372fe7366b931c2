// RUN: translate --no-implicit-module --test-spirv-roundtrip
// MLIR's shapes: a constant before each use, and a block of its own for each region.
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.GlobalVariable @data.1 bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0])>, Uniform>
  spirv.SpecConstant @n = 1 : i32
  spirv.func @pick(%flag: i1) -> i32 "None" {
    %n = spirv.mlir.referenceof @n : i32
    %two = spirv.Constant 2 : i32
    %scaled = spirv.SpecConstantOperation wraps "spirv.IMul"(%n, %two) : (i32, i32) -> i32
    spirv.mlir.selection {
      spirv.BranchConditional %flag, ^then, ^join
    ^then:
      spirv.ReturnValue %scaled : i32
    ^join:
      spirv.mlir.merge
    }
    %sum = spirv.IAdd %two, %two : i32
    spirv.ReturnValue %sum : i32
  }
}
