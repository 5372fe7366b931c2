// RUN: export --target vulkan1.1 | import
// One named struct is a uniform block, a storage block, a member and a local.
!Item = !spirv.struct<Item, (f32, !spirv.array<2 x f32>)>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @from bind(0, 0) : !spirv.ptr<!Item, Uniform>
  spirv.GlobalVariable @to bind(0, 1) : !spirv.ptr<!Item, StorageBuffer>
  spirv.GlobalVariable @list bind(0, 2) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<!Item>)>, StorageBuffer>
  spirv.func @main() "None" {
    %local = spirv.Variable : !spirv.ptr<!Item, Function>
    %from = spirv.mlir.addressof @from : !spirv.ptr<!Item, Uniform>
    %to = spirv.mlir.addressof @to : !spirv.ptr<!Item, StorageBuffer>
    %list = spirv.mlir.addressof @list : !spirv.ptr<!spirv.struct<(!spirv.rtarray<!Item>)>, StorageBuffer>
    %zero = spirv.Constant 0 : i32
    %first = spirv.AccessChain %list[%zero, %zero] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<!Item>)>, StorageBuffer>, i32, i32 -> !spirv.ptr<!Item, StorageBuffer>
    %item = spirv.Load "Uniform" %from : !Item
    spirv.Store "Function" %local, %item : !Item
    spirv.CopyMemory "StorageBuffer" %first, "StorageBuffer" %to : !Item
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
