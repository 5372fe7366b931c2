// RUN: needs --target vulkan1.2
// An index that is not constant takes a feature, and one that is not uniform a capability too.
!Part = !spirv.struct<(i32 [0]), Block>
!Parts = !spirv.ptr<!spirv.array<3 x !Part>, Uniform>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @parts bind(0, 0) : !Parts
  spirv.GlobalVariable @lane built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.func @main() "None" {
    %address = spirv.mlir.addressof @lane : !spirv.ptr<i32, Input>
    %lane = spirv.Load "Input" %address : i32
    %parts = spirv.mlir.addressof @parts : !Parts
    %part = spirv.AccessChain %parts[%lane] {non_uniform} : !Parts, i32 -> !spirv.ptr<!Part, Uniform>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 3, 1, 1
}
