// RUN: needs --target vulkan1.0
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @totals bind(0, 0) : !spirv.ptr<!spirv.struct<(i64, i8)>, StorageBuffer>
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %totals = spirv.mlir.addressof @totals : !spirv.ptr<!spirv.struct<(i64, i8)>, StorageBuffer>
    %sum = spirv.AccessChain %totals[%zero] : !spirv.ptr<!spirv.struct<(i64, i8)>, StorageBuffer>, i32 -> !spirv.ptr<i64, StorageBuffer>
    %old = spirv.AtomicIIncrement <Device> <None> %sum : !spirv.ptr<i64, StorageBuffer>
    %first = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
