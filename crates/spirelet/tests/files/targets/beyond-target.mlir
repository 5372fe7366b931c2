// RUN: export
spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @wide : !spirv.ptr<f64, Private>
  spirv.func @main() "None" {
    %first = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
