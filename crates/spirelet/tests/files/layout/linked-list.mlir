// RUN: export --target vulkan1.2 | import
// A struct that points to itself, and a pointer that is stepped along.
!Node = !spirv.struct<Node, (vector<3xf32>, !spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer>)>
!Link = !spirv.ptr<!Node, PhysicalStorageBuffer>
spirv.module PhysicalStorageBuffer64 GLSL450 {
  spirv.GlobalVariable @head : !spirv.ptr<!spirv.struct<(!Link)>, PushConstant>
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %head = spirv.mlir.addressof @head : !spirv.ptr<!spirv.struct<(!Link)>, PushConstant>
    %slot = spirv.AccessChain %head[%zero] : !spirv.ptr<!spirv.struct<(!Link)>, PushConstant>, i32 -> !spirv.ptr<!Link, PushConstant>
    %node = spirv.Load "PushConstant" %slot : !Link
    %link = spirv.PtrAccessChain %node[%one %one] : !Link, i32, i32 -> !spirv.ptr<!Link, PhysicalStorageBuffer>
    spirv.Store "PhysicalStorageBuffer" %link, %node ["Aligned", 8] : !Link
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
