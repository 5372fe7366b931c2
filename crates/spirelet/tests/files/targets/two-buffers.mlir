// RUN: export | needs
// Choosing between two buffers takes more than choosing within one.
!Buffer = !spirv.ptr<!spirv.struct<(f32)>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @even bind(0, 0) : !Buffer
  spirv.GlobalVariable @odd bind(0, 1) : !Buffer
  spirv.func @pick(%is_even: i1) "None" {
    %even = spirv.mlir.addressof @even : !Buffer
    %odd = spirv.mlir.addressof @odd : !Buffer
    %chosen = spirv.Select %is_even, %even, %odd : i1, !Buffer
    spirv.Return
  }
}
