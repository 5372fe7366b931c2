// RUN: opt --mlir-print-op-generic | opt
module {
  func.func @f(%arg0: memref<8xf32>, %arg1: memref<?xf32>, %arg2: index, %arg3: memref<2xindex>, %arg4: i1, %arg5: complex<f32>, %arg6: i32, %arg7: i64, %arg8: memref<?xi32>) {
    memref.prefetch %arg0[%arg2], read, locality<3>, data : memref<8xf32>
    affine.prefetch %arg0[%arg2 + 1], write, locality<1>, instr : memref<8xf32>
    %0:2 = memref.distinct_objects %arg0, %arg1 : memref<8xf32>, memref<?xf32>
    %1 = memref.realloc %arg0(%arg2) {alignment = 8 : i64} : memref<8xf32> to memref<?xf32>
    %2 = memref.realloc %arg1 : memref<?xf32> to memref<4xf32>
    %reshape = memref.reshape %arg0(%arg3) : (memref<8xf32>, memref<2xindex>) -> memref<?x2xf32>
    %reshape_0 = memref.reshape %arg0(%arg8) : (memref<8xf32>, memref<?xi32>) -> memref<*xf32>
    %3:2 = bufferization.dealloc (%arg0, %arg1 : memref<8xf32>, memref<?xf32>) if (%arg4, %arg4) retain (%1, %2 : memref<?xf32>, memref<4xf32>)
    bufferization.dealloc
    %4 = complex.powi %arg5, %arg6 : complex<f32>, i32
    %5 = complex.bitcast %arg5 : complex<f32> to i64
    %6 = complex.bitcast %arg7 : i64 to complex<f32>
    gpu.set_default_device %arg6
    %cluster_id_x = gpu.cluster_id x
    %cluster_dim_blocks_y = gpu.cluster_dim_blocks y
    %cluster_block_id_y = gpu.cluster_block_id y
    %7 = vector.step : vector<4xi32>
    %8 = gpu.initialize_named_barrier %arg6 : i32 -> !gpu.named_barrier
    gpu.barrier named(%8 : !gpu.named_barrier)
    gpu.barrier memfence [#gpu.address_space<workgroup>] scope <subgroup>
    return
  }
}

