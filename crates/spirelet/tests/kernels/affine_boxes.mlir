// Parallel affine loops, one of them empty, coordinates in a basis, and affine vector accesses.
// array: i4 [3,4] 3 -1 4 1 -5 9 2 6 5 3 -5 8
// array: i4 [3,4] 0
// becomes: -3 250 5 -5 0 -25 5 -5 0 1 -2147483648 2147483647
// array: i4 [3,4] 0
// becomes: 5 3 -5 8 -5 9 2 6 3 -1 4 1
// array: i8 [3] 0
// becomes: -89 100 213
// scalar: 3
gpu.module @kernels {
  gpu.func @boxes(%x: memref<3x4xi32>, %totals: memref<3x4xi32>, %flipped: memref<3x4xi32>,
      %digits: memref<3xindex>, %n: index) kernel
      attributes {known_block_size = array<i32: 3, 1, 1>} {
    %t = gpu.thread_id x
    %r:4 = affine.parallel (%i, %j) = (max(%t + 1, 0), 0) to (min(symbol(%n), 7), 4) step (1, 2)
        reduce ("addi", "muli", "maxs", "mins") -> (i32, i32, i32, i32) {
      %v = affine.load %x[%i, %j] : memref<3x4xi32>
      affine.yield %v, %v, %v, %v : i32, i32, i32, i32
    }
    %all = vector.from_elements %r#0, %r#1, %r#2, %r#3 : vector<4xi32>
    affine.vector_store %all, %totals[%t, 0] : memref<3x4xi32>, vector<4xi32>
    %row = memref.alloca_scope -> vector<4xi32> {
      %loaded = affine.vector_load %x[2 - %t, 0] : memref<3x4xi32>, vector<4xi32>
      memref.alloca_scope.return %loaded : vector<4xi32>
    }
    affine.vector_store %row, %flipped[%t, 0] : memref<3x4xi32>, vector<4xi32>
    %linear = affine.apply affine_map<(d) -> (d * 19 - 7)>(%t)
    %at:3 = affine.delinearize_index %linear into (%n, 4) : index, index, index
    %decimal = affine.linearize_index [%at#0, %at#1, %at#2] by (5, 10, 10) : index
    memref.store %decimal, %digits[%t] : memref<3xindex>
    gpu.return
  }
}
