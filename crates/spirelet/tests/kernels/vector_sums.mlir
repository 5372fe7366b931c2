// Reductions of whole vectors over clusters, and of rows of -0, whose sums are given as bits.
// array: f4 [4,2] 1 2 4 8 16 32 64 128
// array: f4 [2,8] -0
// array: f4 [4,3,2] 0
// becomes: 5 10 17 34 64 128 5 10 68 136 64 128 80 160 17 34 64 128 80 160 68 136 64 128
// array: i4 [2] 0
// becomes: -2147483648
gpu.module @kernels {
  gpu.func @vector_sums(%x: memref<4xvector<2xf32>>, %zeros: memref<2x8xf32>, %y: memref<4x3xvector<2xf32>>,
      %bits: memref<2xi32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %t = gpu.thread_id x
    %v = memref.load %x[%t] : memref<4xvector<2xf32>>
    %near = gpu.subgroup_reduce add %v cluster(size = 2) : (vector<2xf32>) -> vector<2xf32>
    %far = gpu.subgroup_reduce add %v cluster(size = 2, stride = 2) : (vector<2xf32>) -> vector<2xf32>
    %most = gpu.subgroup_reduce maximumf %v : (vector<2xf32>) -> vector<2xf32>
    memref.store %near, %y[%t, %c0] : memref<4x3xvector<2xf32>>
    memref.store %far, %y[%t, %c1] : memref<4x3xvector<2xf32>>
    memref.store %most, %y[%t, %c2] : memref<4x3xvector<2xf32>>
    %is_first = arith.cmpi eq, %t, %c0 : index
    scf.if %is_first {
      %rows = vector.load %zeros[%c0, %c0] : memref<2x8xf32>, vector<2x8xf32>
      %start = vector.load %zeros[%c0, %c0] : memref<2x8xf32>, vector<2xf32>
      %sums = vector.multi_reduction <add>, %rows, %start [1] : vector<2x8xf32> to vector<2xf32>
      %words = arith.bitcast %sums : vector<2xf32> to vector<2xi32>
      vector.store %words, %bits[%c0] : memref<2xi32>, vector<2xi32>
    }
    gpu.return
  }
}
