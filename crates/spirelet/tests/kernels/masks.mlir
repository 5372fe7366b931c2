// Masked and indexed accesses at the ragged end of a buffer.
// array: f4 [6] 1 8 4 6 -9 -4
// array: f4 [6] 0
// becomes: 2 16 8 12 -18 -8
// array: f4 [8] 0
// becomes: 4 6 1 8 0 0 -9 -4
gpu.module @kernels {
  gpu.func @masks(%x: memref<?xf32>, %y: memref<6xf32>, %z: memref<8xf32>) kernel
      attributes {known_block_size = array<i32: 2, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %t = gpu.thread_id x
    %n = memref.dim %x, %c0 : memref<?xf32>
    %start = arith.muli %t, %c4 : index
    %left = arith.subi %n, %start : index
    %mask = vector.create_mask %left : vector<4xi1>
    %zeros = arith.constant dense<0.0> : vector<4xf32>
    %v = vector.maskedload %x[%start], %mask, %zeros : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    %steps = vector.step : vector<4xindex>
    %w = vector.gather %x[%start] [%steps], %mask, %zeros
        : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    %sum = arith.addf %v, %w : vector<4xf32>
    vector.maskedstore %y[%start], %mask, %sum : memref<6xf32>, vector<4xi1>, vector<4xf32>
    %places = arith.constant dense<[2, 3, 0, 1]> : vector<4xi32>
    vector.scatter %z[%start] [%places], %mask, %v : memref<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
    gpu.return
  }
}
