// Buffers of `f16` whose numbers are computed in `f32`. The odd results lie between two `f16`s.
// array: f2 [2,4] 1 2 3 5 -1 -3 0.5 7
// array: f2 [2] 2048 -2048
// array: f2 [2,4] 0
// becomes: 2048 2050 2052 2052 -2048 -2052 -2048 -2041
gpu.module @kernels {
  gpu.func @stored_halves(%x: memref<2x4xf16>, %bias: memref<2xf16>, %y: memref<2x4xf16>) kernel
      attributes {known_block_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %row = vector.load %x[%t, %c0] : memref<2x4xf16>, vector<4xf16>
    %own = memref.load %bias[%t] : memref<2xf16>
    %wide_row = arith.extf %row : vector<4xf16> to vector<4xf32>
    %wide_own = arith.extf %own : f16 to f32
    %spread = vector.broadcast %wide_own : f32 to vector<4xf32>
    %sum = arith.addf %wide_row, %spread : vector<4xf32>
    %narrow = arith.truncf %sum : vector<4xf32> to vector<4xf16>
    vector.store %narrow, %y[%t, %c0] : memref<2x4xf16>, vector<4xf16>
    gpu.return
  }
}
