// Twice a product with a transposed factor, plus one, on matrices that lanes share.
// array: f2 [8,4] 0 0 2 4 -4 -3 3 4 -2 -2 3 -1 -2 3 -2 -1 1 0 -4 -4 3 2 3 0 3 -2 0 3 -3 -2 -3 0
// array: f2 [8,4] 4 -3 -1 -1 4 -3 0 -2 -4 2 -4 -2 0 0 -3 4 2 4 -4 2 -2 0 4 -2 2 -3 -2 4 -1 0 -2 -3
// array: f4 [8,8] 0
// becomes: -10 -14 -30 22 2 2 26 -30 -26 -28 -18 16 -46 26 24 -26 -6 2 -10 -24 -50 38 -14 0 -26 -28
//   50 6 30 -2 -24 20 26 26 42 -6 22 -18 -10 40 8 14 -38 -16 6 14 -10 -16 32 26 -42 26 10 -22 50
//   -22 -4 -10 42 20 -2 -10 14 20
gpu.module @kernels {
  gpu.func @matrices(%a: memref<8x4xf16>, %b: memref<8x4xf16>, %c: memref<8x8xf32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1.0 : f32
    %left = gpu.subgroup_mma_load_matrix %a[%c0, %c0] {leadDimension = 4 : index}
        : memref<8x4xf16> -> !gpu.mma_matrix<8x4xf16, "AOp">
    %right = gpu.subgroup_mma_load_matrix %b[%c0, %c0] {leadDimension = 4 : index, transpose}
        : memref<8x4xf16> -> !gpu.mma_matrix<4x8xf16, "BOp">
    %ones = gpu.subgroup_mma_constant_matrix %one : !gpu.mma_matrix<8x8xf32, "COp">
    %sum = gpu.subgroup_mma_compute %left, %right, %ones
        : !gpu.mma_matrix<8x4xf16, "AOp">, !gpu.mma_matrix<4x8xf16, "BOp">
        -> !gpu.mma_matrix<8x8xf32, "COp">
    %twice = gpu.subgroup_mma_elementwise addf %sum, %sum
        : (!gpu.mma_matrix<8x8xf32, "COp">, !gpu.mma_matrix<8x8xf32, "COp">)
        -> !gpu.mma_matrix<8x8xf32, "COp">
    gpu.subgroup_mma_store_matrix %twice, %c[%c0, %c0] {leadDimension = 8 : index}
        : !gpu.mma_matrix<8x8xf32, "COp">, memref<8x8xf32>
    gpu.return
  }
}
