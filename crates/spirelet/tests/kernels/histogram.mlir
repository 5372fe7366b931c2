// Atomics in workgroup memory, and an exchange that returns the old value.
// array: i4 [16] 2 3 0 1 2 2 1 1 0 2 3 0 3 0 0 2
// array: f4 [4] 0
// becomes: 5 3 5 3
gpu.module @kernels {
  gpu.func @histogram(
      %x: memref<16xi32>,
      %y: memref<4xf32>
  ) workgroup(%bins: memref<16xf32, 3>) kernel
      attributes {known_block_size = array<i32: 16, 1, 1>} {
    %t = gpu.thread_id x
    %zero = arith.constant 0.0 : f32
    %one = arith.constant 1.0 : f32
    memref.store %zero, %bins[%t] : memref<16xf32, 3>
    gpu.barrier
    %v = memref.load %x[%t] : memref<16xi32>
    %bin = arith.index_cast %v : i32 to index
    %before = memref.atomic_rmw addf %one, %bins[%bin] : (f32, memref<16xf32, 3>) -> f32
    gpu.barrier
    %count = memref.atomic_rmw assign %zero, %bins[%bin] : (f32, memref<16xf32, 3>) -> f32
    %total = memref.atomic_rmw addf %count, %y[%bin] : (f32, memref<4xf32>) -> f32
    gpu.return
  }
}
