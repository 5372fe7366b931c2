// A 512x512 product. Each thread keeps a 4x4 tile of sums.
#product = {
  indexing_maps = [affine_map<(i, j, p) -> (i, p)>, affine_map<(i, j, p) -> (p, j)>, affine_map<(i, j, p) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
!matrix = memref<512x512xf32>
!tile = vector<4x4xf32>
gpu.module @kernels {
  gpu.func @matmul(%a: !matrix, %b: !matrix, %c: !matrix) kernel
      attributes {known_block_size = array<i32: 8, 8, 1>} {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %size = arith.constant 512 : index
    %zeros = arith.constant dense<0.0> : !tile
    %x = gpu.global_id x
    %y = gpu.global_id y
    %row = arith.muli %y, %c4 : index
    %column = arith.muli %x, %c4 : index
    %total = scf.for %p = %c0 to %size step %c4 iter_args(%sums = %zeros) -> !tile {
      %left = vector.load %a[%row, %p] : !matrix, !tile
      %right = vector.load %b[%p, %column] : !matrix, !tile
      %next = vector.contract #product %left, %right, %sums : !tile, !tile into !tile
      scf.yield %next : !tile
    }
    vector.store %total, %c[%row, %column] : !matrix, !tile
    gpu.return
  }
}
