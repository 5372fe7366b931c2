// RUN: needs --target vulkan1.1
// The report is of what `export` writes for this target: no extension stands in for SPIR-V 1.3.
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @size built_in("SubgroupSize") : !spirv.ptr<i32, Input>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @size
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
