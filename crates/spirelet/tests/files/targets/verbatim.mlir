// RUN: translate --no-implicit-module --serialize-spirv | import
// The binary lacks an offset that export would add, so import turns completion off.
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
  spirv.GlobalVariable @buffer bind(0, 0) : !spirv.ptr<!spirv.struct<(f32)>, StorageBuffer>
}
