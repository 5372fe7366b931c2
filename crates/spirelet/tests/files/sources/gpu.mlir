// RUN: opt
!a = !gpu.mma_matrix<16x8xf16, "AOp">
!b = !gpu.mma_matrix<8x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf16, "COp">
module attributes {gpu.container_module} {
  gpu.module @empty [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] attributes {my.note} {
  }
  gpu.module @device {
    gpu.func @helper(%x: f32) -> f32 {
      gpu.return %x : f32
    }
    gpu.func @exchange(%x: f32, %i: i32)
        workgroup(%shared: memref<4xf32, #gpu.address_space<workgroup>> {my.note})
        private(%own: memref<1xf32, 5>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
      %0 = gpu.thread_id x
      %1 = gpu.grid_dim z upper_bound 64
      %2 = gpu.lane_id
      %3 = gpu.subgroup_size upper_bound 32 : index
      gpu.barrier
      %4 = gpu.all_reduce add %x uniform {} : (f32) -> f32
      %5 = gpu.all_reduce %i {
      ^combine(%a: i32, %b: i32):
        gpu.yield %a : i32
      } : (i32) -> i32
      %6 = gpu.subgroup_reduce minsi %i cluster(size = 4, stride = 2) : (i32) -> i32
      %7 = gpu.subgroup_reduce mul %x uniform : (f32) -> f32
      %8:2 = gpu.shuffle down %x, %i, %i : f32
      %9:2 = gpu.rotate %x, 1, 8 : f32
      %10 = gpu.subgroup_broadcast %x, specific_lane %i : f32
      %11 = gpu.subgroup_broadcast %x, first_active_lane : f32
      %12 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.printf "%d %f\n", %i, %x : i32, f32
      gpu.printf "plain"
      gpu.return
    }
    gpu.func @matrices(%m: memref<32x32xf16>, %n: index, %x: f16) kernel {
      %a = gpu.subgroup_mma_load_matrix %m[%n, %n] {leadDimension = 32 : index} : memref<32x32xf16> -> !a
      %b = gpu.subgroup_mma_load_matrix %m[%n, %n] {leadDimension = 32 : index, transpose} : memref<32x32xf16> -> !b
      %c = gpu.subgroup_mma_constant_matrix %x : !c
      %0 = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
      %1 = gpu.subgroup_mma_elementwise addf %0, %c : (!c, !c) -> !c
      %2 = gpu.subgroup_mma_extract_thread_local %1[%n] : !c -> f16
      %3 = gpu.subgroup_mma_insert_thread_local %2, %1[%n] : f16, !c -> !c
      gpu.subgroup_mma_store_matrix %3, %m[%n, %n] {leadDimension = 32 : index} : !c, memref<32x32xf16>
      gpu.return
    }
    gpu.func @nothing() kernel {
      gpu.return
    }
  }
  func.func @host(%n: index, %x: f32, %i: i32, %all: memref<*xf32>) {
    gpu.launch_func @device::@exchange blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : f32, %i : i32)
    %t = gpu.wait async
    %u = gpu.launch_func async [%t] @device::@nothing blocks in (%i, %i, %i) threads in (%i, %i, %i) : i32 dynamic_shared_memory_size %i
    %m, %v = gpu.alloc async [%t, %u] (%n) : memref<?xf32>
    %shared = gpu.alloc host_shared () : memref<4xf32>
    gpu.memset %m, %x : memref<?xf32>, f32
    %w = gpu.memcpy async %m, %m : memref<?xf32>, memref<?xf32>
    gpu.wait [%w]
    gpu.wait
    gpu.dealloc %m : memref<?xf32>
    gpu.host_register %all : memref<*xf32>
    return
  }
}
