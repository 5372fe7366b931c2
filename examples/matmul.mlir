// c = a @ b, for matrices of any size. Each workgroup computes one 16x16 tile of c.
!matrix = memref<?x?xf32>
!tile = memref<16x16xf32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  // An element of a matrix, or zero beyond its edge.
  func.func @padded(%matrix: !matrix, %row: index, %column: index) -> f32 {
    %zero = arith.constant 0.0 : f32
    %padded = vector.transfer_read %matrix[%row, %column], %zero : !matrix, vector<1x1xf32>
    %element = vector.extract %padded[0, 0] : f32 from vector<1x1xf32>
    return %element : f32
  }

  gpu.func @matmul(%a: !matrix, %b: !matrix, %c: !matrix)
      workgroup(%a_tile: !tile, %b_tile: !tile) kernel
      attributes {known_block_size = array<i32: 16, 16, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %zero = arith.constant 0.0 : f32
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %column = gpu.global_id x
    %row = gpu.global_id y
    %depth = memref.dim %a, %c1 : !matrix

    %total = scf.for %start = %c0 to %depth step %c16 iter_args(%so_far = %zero) -> f32 {
      // Each thread fetches one element of each tile.
      %a_column = arith.addi %start, %x : index
      %b_row = arith.addi %start, %y : index
      %from_a = func.call @padded(%a, %row, %a_column) : (!matrix, index, index) -> f32
      %from_b = func.call @padded(%b, %b_row, %column) : (!matrix, index, index) -> f32
      memref.store %from_a, %a_tile[%y, %x] : !tile
      memref.store %from_b, %b_tile[%y, %x] : !tile
      gpu.barrier

      %more = scf.for %k = %c0 to %c16 step %c1 iter_args(%sum = %so_far) -> f32 {
        %left = memref.load %a_tile[%y, %k] : !tile
        %right = memref.load %b_tile[%k, %x] : !tile
        %next = math.fma %left, %right, %sum : f32
        scf.yield %next : f32
      }
      gpu.barrier
      scf.yield %more : f32
    }

    // A transfer skips what lies beyond the edge.
    %result = vector.broadcast %total : f32 to vector<1x1xf32>
    vector.transfer_write %result, %c[%row, %column] : vector<1x1xf32>, !matrix
    gpu.return
  }
}
