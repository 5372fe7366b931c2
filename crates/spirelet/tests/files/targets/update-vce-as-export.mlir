// RUN: opt --spirv-update-vce | export | needs
// A stored half takes no Float16, a BufferBlock is a storage buffer, and a pointer argument varies.
!Half = !spirv.ptr<!spirv.struct<(f16 [0]), BufferBlock>, Uniform>
!Words = !spirv.ptr<!spirv.struct<(i32 [0]), Block>, StorageBuffer>
spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, Float16, StorageUniform16, VariablePointers], []>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @half bind(0, 0) : !Half
  spirv.GlobalVariable @words bind(0, 1) : !Words
  spirv.func @take(%words: !Words) "None" {
    spirv.Return
  }
  spirv.func @main() "None" {
    %half = spirv.mlir.addressof @half : !Half
    %zero = spirv.Constant 0 : i32
    %place = spirv.AccessChain %half[%zero] : !Half, i32 -> !spirv.ptr<f16, Uniform>
    %0 = spirv.Load "Uniform" %place : f16
    spirv.Store "Uniform" %place, %0 : f16
    %words = spirv.mlir.addressof @words : !Words
    spirv.FunctionCall @take(%words) : (!Words) -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
