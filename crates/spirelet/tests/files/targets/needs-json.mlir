// RUN: needs --json
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Float16], []> {
  spirv.GlobalVariable @wide : !spirv.ptr<f64, Private>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
