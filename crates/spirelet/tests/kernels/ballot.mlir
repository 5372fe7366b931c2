// The lanes with a positive number, as bits.
// array: i4 [4] 5 -1 2 8
// becomes: 13 13 13 13
gpu.module @kernels {
  gpu.func @ballot(%x: memref<4xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %v = memref.load %x[%t] : memref<4xi32>
    %zero = arith.constant 0 : i32
    %is_positive = arith.cmpi sgt, %v, %zero : i32
    %lanes = gpu.ballot %is_positive : i32
    memref.store %lanes, %x[%t] : memref<4xi32>
    gpu.return
  }
}
