// RUN: export | needs
// A storage capability does not cover OpCopyMemory.
spirv.module Logical GLSL450 {
  spirv.func @copy(%to: !spirv.ptr<f16, StorageBuffer>, %from: !spirv.ptr<f16, StorageBuffer>) "None" {
    spirv.CopyMemory "StorageBuffer" %to, "StorageBuffer" %from : f16
    spirv.Return
  }
}
