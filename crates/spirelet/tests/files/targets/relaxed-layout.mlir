// RUN: needs --target vulkan1.0
// An extension gives Vulkan 1.0 the relaxed layout.
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @light : !spirv.ptr<!spirv.struct<(f32 [0], vector<3xf32> [4])>, PushConstant>
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main
}
