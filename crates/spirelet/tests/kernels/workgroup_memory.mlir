// A value goes round the block through each spelling of workgroup memory.
// array: f2 [4] 8 -1 9 5
// becomes: -1 9 5 8
gpu.module @kernels {
  memref.global "private" @tile : memref<4xf16, 3> = uninitialized

  gpu.func @workgroup_memory(%x: memref<4xf16>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %t = gpu.thread_id x
    %a = memref.alloc() : memref<4xf16, #gpu.address_space<workgroup>>
    %b = memref.alloca() : memref<4xf16, #spirv.storage_class<Workgroup>>
    %g = memref.get_global @tile : memref<4xf16, 3>
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %d = memref.view %bytes[%c16][] : memref<?xi8, #gpu.address_space<workgroup>>
        to memref<4xf16, #gpu.address_space<workgroup>>
    %e = memref.view %bytes[%c0][] : memref<?xi8, #gpu.address_space<workgroup>>
        to memref<4xf32, #gpu.address_space<workgroup>>
    %next = affine.apply affine_map<(t) -> ((t + 1) mod 4)>(%t)
    %v0 = memref.load %x[%t] : memref<4xf16>
    memref.store %v0, %a[%t] : memref<4xf16, #gpu.address_space<workgroup>>
    gpu.barrier
    %v1 = memref.load %a[%next] : memref<4xf16, #gpu.address_space<workgroup>>
    memref.store %v1, %b[%t] : memref<4xf16, #spirv.storage_class<Workgroup>>
    gpu.barrier
    %v2 = memref.load %b[%next] : memref<4xf16, #spirv.storage_class<Workgroup>>
    memref.store %v2, %g[%t] : memref<4xf16, 3>
    gpu.barrier
    %v3 = memref.load %g[%next] : memref<4xf16, 3>
    memref.store %v3, %d[%t] : memref<4xf16, #gpu.address_space<workgroup>>
    gpu.barrier
    %v4 = memref.load %d[%next] : memref<4xf16, #gpu.address_space<workgroup>>
    %wide = arith.extf %v4 : f16 to f32
    memref.store %wide, %e[%t] : memref<4xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %last = memref.load %e[%next] : memref<4xf32, #gpu.address_space<workgroup>>
    %v5 = arith.truncf %last : f32 to f16
    memref.store %v5, %x[%t] : memref<4xf16>
    memref.dealloc %a : memref<4xf16, #gpu.address_space<workgroup>>
    gpu.return
  }
}
