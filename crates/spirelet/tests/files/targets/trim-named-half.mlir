// RUN: needs --trim | import
// The name of the half is valid only while Float16 stays.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, Float16, Int16, StorageInputOutput16], []> {
  spirv.GlobalVariable @tint {location = 0 : i32} : !spirv.ptr<f16, Input>
  spirv.func @read() "None" {
    %0 = spirv.mlir.addressof @tint : !spirv.ptr<f16, Input>
    %half = spirv.Load "Input" %0 : f16
    spirv.Return
  }
}
