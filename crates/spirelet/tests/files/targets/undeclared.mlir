// RUN: export
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, StoragePushConstant16], [SPV_KHR_16bit_storage]> {
  spirv.GlobalVariable @buffer bind(0, 0) : !spirv.ptr<!spirv.struct<(f16)>, StorageBuffer>
  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i16
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
