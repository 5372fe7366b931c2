// Memrefs of `i4`, read and written as vectors and one by one, and as i8 arrays outside.
// array: u1 [2,4] 33 248 7 156 16 50 84 118
// becomes: 239 24 9 116 240 222 188 154
// array: u1 [1] 0
// becomes: 18
// array: i4 [2] 0
// becomes: -10 28
gpu.module @kernels {
  gpu.func @nibbles(%w: memref<?x8xi4>, %second: memref<2xi4>, %sums: memref<2xi32>) kernel
      attributes {known_block_size = array<i32: 2, 1, 1>} {
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = memref.load %w[%t, %c1] : memref<?x8xi4>
    memref.store %one, %second[%t] : memref<2xi4>
    %row = vector.load %w[%t, %c0] : memref<?x8xi4>, vector<8xi4>
    %wide = arith.extsi %row : vector<8xi4> to vector<8xi32>
    %sum = vector.reduction <add>, %wide : vector<8xi32> into i32
    memref.store %sum, %sums[%t] : memref<2xi32>
    %zeros = arith.constant dense<0> : vector<8xi4>
    %negated = arith.subi %zeros, %row : vector<8xi4>
    vector.store %negated, %w[%t, %c0] : memref<?x8xi4>, vector<8xi4>
    gpu.return
  }
}
