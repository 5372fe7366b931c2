// RUN: export | import
// With no target, extensions keep the version low. An unbounded physical buffer becomes a block.
spirv.module PhysicalStorageBuffer64 GLSL450 {
  spirv.GlobalVariable @layer built_in("Layer") : !spirv.ptr<i32, Output>
  spirv.GlobalVariable @data : !spirv.ptr<!spirv.struct<(!spirv.ptr<!spirv.struct<(!spirv.rtarray<f32>)>, PhysicalStorageBuffer>)>, PushConstant>
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %layer = spirv.mlir.addressof @layer : !spirv.ptr<i32, Output>
    spirv.Store "Output" %layer, %zero : i32
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @data
}
