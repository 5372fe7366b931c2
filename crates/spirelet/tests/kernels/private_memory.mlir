// Memory for one thread, a copy into it, and constant tables.
// array: i1 [4,4] 1 3 1 0 2 3 2 1 3 1 1 0 0 2 3 1
// array: i4 [4] 0
// becomes: -2 9 107 1
gpu.module @kernels {
  memref.global "private" constant @table : memref<4xi8> = dense<[-7, 100, 3, -128]>

  gpu.func @private_memory(
      %x: memref<4x4xi8>,
      %y: memref<4xi32>
  ) private(%cell: memref<i32, 5>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c3 = arith.constant 3 : index
    %t = gpu.thread_id x
    %row = memref.subview %x[%t, 0] [1, 4] [1, 1] : memref<4x4xi8> to memref<4xi8, strided<[1], offset: ?>>
    %copy = memref.alloca() : memref<4xi8>
    memref.copy %row, %copy : memref<4xi8, strided<[1], offset: ?>> to memref<4xi8>
    %mirror = arith.subi %c3, %t : index
    %key = memref.load %copy[%mirror] : memref<4xi8>
    %at = arith.index_cast %key : i8 to index
    %table = memref.get_global @table : memref<4xi8>
    %entry = memref.load %table[%at] : memref<4xi8>
    %wide = arith.extsi %entry : i8 to i32
    memref.store %wide, %cell[] : memref<i32, 5>
    %extras = arith.constant dense<[5, 6, 7, 8]> : tensor<4xi32>
    %extra = tensor.extract %extras[%t] : tensor<4xi32>
    %old = memref.atomic_rmw addi %extra, %cell[] : (i32, memref<i32, 5>) -> i32
    %sum = memref.load %cell[] : memref<i32, 5>
    memref.store %sum, %y[%t] : memref<4xi32>
    gpu.return
  }
}
