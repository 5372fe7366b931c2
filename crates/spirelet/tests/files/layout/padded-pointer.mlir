// RUN: export | import
// A pointer into an array steps by the array's stride, and not by the size of an element.
!Cell = !spirv.ptr<f32, StorageBuffer>
!Rows = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=32> [0]), Block>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @rows bind(0, 0) : !Rows
  spirv.func @third() -> f32 "None" {
    %rows = spirv.mlir.addressof @rows : !Rows
    %zero = spirv.Constant 0 : i32
    %two = spirv.Constant 2 : i32
    %first = spirv.AccessChain %rows[%zero, %zero] : !Rows, i32, i32 -> !Cell
    %third = "spirv.PtrAccessChain"(%first, %two) : (!Cell, i32) -> !Cell
    %value = spirv.Load "StorageBuffer" %third : f32
    spirv.ReturnValue %value : f32
  }
}
