// RUN: opt --split-input-file --map-memref-spirv-storage-class=client-api=opencl

func.func private @f(memref<f32>, memref<2xf32, 4>) -> memref<*xf32, 3>

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  func.func private @f(memref<f32>, memref<2xf32, 4>, memref<f32, #gpu.address_space<workgroup>>)
}

// -----

func.func private @f(memref<f32, 9>)
