// Arguments with layouts of their own, and one of rank 0.
// array: i2 [2,3] 8 -6 2 2 -5 -4
// array: i2 [2,3] 0 5 -4 4 3 -5
// becomes: 15 6 5 13 5 -2
// array: i2 [] 7
gpu.module @kernels {
  gpu.func @strided_arguments(
      %x: memref<2x3xi16, strided<[8, 2], offset: 5>>,
      %y: memref<?x?xi16, strided<[1, ?], offset: ?>>,
      %bias: memref<i16>
  ) kernel
      attributes {known_block_size = array<i32: 3, 2, 1>} {
    %t = gpu.thread_id x
    %i = gpu.thread_id y
    %a = memref.load %x[%i, %t] : memref<2x3xi16, strided<[8, 2], offset: 5>>
    %b = memref.load %y[%i, %t] : memref<?x?xi16, strided<[1, ?], offset: ?>>
    %k = memref.load %bias[] : memref<i16>
    %sum = arith.addi %a, %b : i16
    %biased = arith.addi %sum, %k : i16
    memref.store %biased, %y[%i, %t] : memref<?x?xi16, strided<[1, ?], offset: ?>>
    gpu.return
  }
}
