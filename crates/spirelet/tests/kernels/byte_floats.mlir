// 8-bit floats: ties, subnormal numbers, overflow and a sum, with their bits in bytes.
// array: f4 [4] 1.0625 -0.003 500 57344
// becomes: 2 -0.0078125 nan nan
// array: u1 [4] 0
// becomes: 56 130 127 127
// array: u1 [4] 0
// becomes: 60 154 96 123
// array: u1 [4] 0
// becomes: 64 131 128 128
gpu.module @kernels {
  gpu.func @byte_floats(%x: memref<4xf32>, %a: memref<4xf8E4M3FN>, %b: memref<4xf8E5M2>, %c: memref<4xf8E4M3FNUZ>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %v = memref.load %x[%t] : memref<4xf32>
    %0 = arith.truncf %v : f32 to f8E4M3FN
    %1 = arith.truncf %v : f32 to f8E5M2
    %2 = arith.truncf %v : f32 to f8E4M3FNUZ
    memref.store %0, %a[%t] : memref<4xf8E4M3FN>
    memref.store %1, %b[%t] : memref<4xf8E5M2>
    memref.store %2, %c[%t] : memref<4xf8E4M3FNUZ>
    %twice = arith.addf %0, %0 : f8E4M3FN
    %wide = arith.extf %twice : f8E4M3FN to f32
    memref.store %wide, %x[%t] : memref<4xf32>
    gpu.return
  }
}
