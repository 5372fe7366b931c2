// RUN: export | import
// One block of an array can be passed to a function.
!Item = !spirv.struct<(f32, f32)>
!Items = !spirv.ptr<!spirv.array<2 x !Item>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @items bind(0, 0) : !Items
  spirv.func @visit(%item: !spirv.ptr<!Item, StorageBuffer>) "None" {
    spirv.Return
  }
  spirv.func @first() "None" {
    %items = spirv.mlir.addressof @items : !Items
    %0 = spirv.Constant 0 : i32
    %item = spirv.AccessChain %items[%0] : !Items, i32 -> !spirv.ptr<!Item, StorageBuffer>
    spirv.FunctionCall @visit(%item) : (!spirv.ptr<!Item, StorageBuffer>) -> ()
    spirv.Return
  }
}
