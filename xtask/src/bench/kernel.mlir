// A matrix product, with every attribute that MLIR's own pipeline needs.
module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    gpu.func @product(%a: memref<128x128xf32>, %b: memref<128x128xf32>, %c: memref<128x128xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [16, 16, 1]>} {
      %first = arith.constant 0 : index
      %step = arith.constant 1 : index
      %size = arith.constant 128 : index
      %nothing = arith.constant 0.0 : f32
      %column = gpu.global_id x
      %row = gpu.global_id y
      %total = scf.for %k = %first to %size step %step iter_args(%so_far = %nothing) -> f32 {
        %left = memref.load %a[%row, %k] : memref<128x128xf32>
        %right = memref.load %b[%k, %column] : memref<128x128xf32>
        %term = arith.mulf %left, %right : f32
        %next = arith.addf %so_far, %term : f32
        scf.yield %next : f32
      }
      memref.store %total, %c[%row, %column] : memref<128x128xf32>
      gpu.return
    }
  }
}
