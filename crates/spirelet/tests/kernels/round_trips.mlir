// Conversions there and back round, although drivers like to drop the pair.
// array: i4 [2] 16777217 -33554435
// becomes: 16777216 -33554436
// array: f4 [2] 2049 0.1
// becomes: 2048 0.0999755859375
gpu.module @kernels {
  gpu.func @round_trips(%x: memref<2xi32>, %y: memref<2xf32>) kernel
      attributes {known_block_size = array<i32: 2, 1, 1>} {
    %t = gpu.thread_id x
    %whole = memref.load %x[%t] : memref<2xi32>
    %float = arith.sitofp %whole : i32 to f32
    %back = arith.fptosi %float : f32 to i32
    memref.store %back, %x[%t] : memref<2xi32>
    %single = memref.load %y[%t] : memref<2xf32>
    %half = arith.truncf %single : f32 to f16
    %wide = arith.extf %half : f16 to f32
    memref.store %wide, %y[%t] : memref<2xf32>
    gpu.return
  }
}
