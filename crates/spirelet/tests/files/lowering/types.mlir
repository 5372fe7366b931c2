// RUN: opt --split-input-file --convert-func-to-spirv

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, StorageBuffer16BitAccess], []>, #spirv.resource_limits<>>} {
  func.func private @scalars(i1, si8, ui16, i4, f16, index, vector<1xf32>, vector<3xi8>, complex<f32>)
  func.func private @tensors(tensor<2x3xf16>, tensor<i32>)
  func.func private @stored(memref<5xf16, #spirv.storage_class<StorageBuffer>>, memref<?xf32, #spirv.storage_class<StorageBuffer>>)
  func.func private @packed(memref<5xi8, #spirv.storage_class<Uniform>>, memref<9xi4, #spirv.storage_class<Workgroup>>, memref<5xi1, #spirv.storage_class<Private>>)
  func.func private @strided(memref<3x2xf32, strided<[8, 1], offset: 4>, #spirv.storage_class<StorageBuffer>>)
  func.func private @overlapping(memref<4x4xf32, strided<[1, 1]>, #spirv.storage_class<StorageBuffer>>)
  func.func private @three_lanes(memref<2xvector<3xf32>, #spirv.storage_class<StorageBuffer>>)
  func.func private @no_class(memref<4xf32>)
  func.func private @too_wide(i64)
  func.func private @empty(tensor<0xf32>)
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>} {
  func.func private @opencl(memref<2x2xf32, #spirv.storage_class<CrossWorkgroup>>, memref<?x2xf32, #spirv.storage_class<CrossWorkgroup>>)
}
