// RUN: opt --split-input-file --convert-gpu-to-spirv

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @k(%m: memref<16xf32>, %x: f32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} {
      %block = gpu.block_id x
      %size = gpu.block_dim x
      %thread = gpu.thread_id x
      %start = arith.muli %block, %size : index
      %i = arith.addi %start, %thread : index
      memref.store %x, %m[%i] : memref<16xf32>
      gpu.barrier
      gpu.return
    }
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformClustered, GroupNonUniformArithmetic, GroupNonUniformShuffleRelative, GroupNonUniformRotateKHR], [SPV_KHR_subgroup_rotate]>, #spirv.resource_limits<subgroup_size = 16>>} {
  gpu.module @m {
    gpu.func @k(%x: f32, %n: i32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} {
      %width = arith.constant 16 : i32
      %down, %valid = gpu.shuffle down %x, %n, %width : f32
      %turned, %inside = gpu.rotate %down, 1, 8 : f32
      %sum = gpu.subgroup_reduce add %turned cluster(size = 4) : (f32) -> f32
      %most = gpu.subgroup_reduce maxui %n : (i32) -> i32
      gpu.return
    }
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Groups, Int8], []>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @k(%n: i32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} {
      %sum = gpu.all_reduce add %n uniform {} : (i32) -> i32
      gpu.printf "%d", %sum : i32
      gpu.return
    }
  }
}

// -----

!tile = !gpu.mma_matrix<8x8xf16, "COp">
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, Float16, StorageBuffer16BitAccess, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @k(%m: memref<8x8xf16>, %factor: f16, %i: index) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} {
      %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 8 : index, transpose} : memref<8x8xf16> -> !tile
      %splat = gpu.subgroup_mma_constant_matrix %factor : !tile
      %scaled = gpu.subgroup_mma_elementwise mulf %splat, %a : (!tile, !tile) -> !tile
      gpu.subgroup_mma_store_matrix %scaled, %m[%i, %i] {leadDimension = 8 : index} : !tile, memref<8x8xf16>
      gpu.return
    }
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} {
      // A NaN in any lane is the result, and a target without `Groups` takes the general op.
      %least = gpu.subgroup_reduce minimumf %x uniform : (f32) -> f32
      gpu.return
    }
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader, Float16, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @k(%m: memref<16x16xf16>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} {
      // Two halves share a word, so the index is 68 and the stride 8.
      %i = arith.constant 8 : index
      %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
      gpu.return
    }
  }
}
