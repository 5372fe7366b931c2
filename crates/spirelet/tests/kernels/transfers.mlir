// Transfers that run off the edge, transpose, broadcast and mask.
// array: f4 [3,3] -4 7 1 9 8 4 -9 -5 5
// array: f4 [3,2] 0
// becomes: -5 -1 5 -1 -1 -1
// array: f4 [2,2] 0
// becomes: 1 1 4 4
// array: f4 [3,3] 50
// becomes: 50 50 50 50 -4 50 50 9 8
gpu.module @kernels {
  gpu.func @transfers(
      %x: memref<?x3xf32>,
      %padded: memref<3x2xf32>,
      %spread: memref<2x2xf32>,
      %y: memref<3x3xf32>
  ) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %pad = arith.constant -1.0 : f32
    %edge = vector.transfer_read %x[%c2, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
        : memref<?x3xf32>, vector<3x2xf32>
    vector.store %edge, %padded[%c0, %c0] : memref<3x2xf32>, vector<3x2xf32>
    %column = vector.transfer_read %x[%c0, %c2], %pad
        {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<?x3xf32>, vector<2x2xf32>
    vector.transfer_write %column, %spread[%c0, %c0] : vector<2x2xf32>, memref<2x2xf32>
    %whole = vector.load %x[%c0, %c0] : memref<?x3xf32>, vector<2x3xf32>
    %mask = arith.constant dense<[[true, false, true], [true, true, true]]> : vector<2x3xi1>
    vector.transfer_write %whole, %y[%c1, %c1], %mask : vector<2x3xf32>, memref<3x3xf32>
    gpu.return
  }
}
