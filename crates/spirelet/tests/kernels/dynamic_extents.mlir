// Three dynamic extents, `memref.dim` of a computed axis, and a grid of blocks.
// grid: 2,1,2
// array: f4 [2,3,4] -1 -2 7 0 -2 -1 3 2 -6 5 5 9 5 -4 -3 3 3 4 7 -4 8 -9 -8 9
// array: f4 [4,3,2] 0
// becomes: -1 5 -2 3 -6 8 -2 -4 -1 4 5 -9 7 -3 3 7 5 -8 0 3 2 -4 9 9
// array: i8 [3] 0
// becomes: 2 3 4
gpu.module @kernels {
  gpu.func @dynamic_extents(
      %x: memref<?x?x?xf32>,
      %y: memref<?x3x?xf32>,
      %sizes: memref<3xindex>
  ) kernel
      attributes {known_block_size = array<i32: 2, 3, 1>} {
    %k = gpu.global_id x
    %j = gpu.thread_id y
    %i = gpu.block_id z
    %v = memref.load %x[%i, %j, %k] : memref<?x?x?xf32>
    memref.store %v, %y[%k, %j, %i] : memref<?x3x?xf32>
    %size = memref.dim %x, %j : memref<?x?x?xf32>
    memref.store %size, %sizes[%j] : memref<3xindex>
    gpu.return
  }
}
