// RUN: needs --target vulkan1.3
// A mesh shader takes a feature that its capability does not stand for.
spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "MeshEXT" @main
  spirv.ExecutionMode @main "LocalSize", 32, 1, 1
  spirv.ExecutionMode @main "OutputPoints"
  spirv.ExecutionMode @main "OutputVertices", 3
  spirv.ExecutionMode @main "OutputPrimitivesEXT", 3
}
