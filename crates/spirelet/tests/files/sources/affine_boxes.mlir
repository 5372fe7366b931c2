// RUN: opt --split-input-file
func.func @boxes(%m: memref<8x8xf32>, %t: index, %n: index) {
  %i:2 = affine.delinearize_index %t into (8, %n) : index, index
  %k:3 = affine.delinearize_index %t into (8, %n) {a.b} : index, index, index
  %j = affine.linearize_index disjoint [%i#1, %i#0] by (8, 8) : index
  %l = affine.linearize_index [%i#1, %i#0] by (%n) : index
  %v = affine.vector_load %m[%t, 0] : memref<8x8xf32>, vector<4xf32>
  affine.vector_store %v, %m[%t, 4] : memref<8x8xf32>, vector<4xf32>
  memref.alloca_scope {}
  %s = memref.alloca_scope -> index {
    memref.alloca_scope.return %t : index
  }
  %r = affine.parallel (%a, %b) = (0, max(%t, 1)) to (10, min(symbol(%n), %t + 4)) step (1, 2)
      reduce ("addf") -> f32 {
    %x = affine.load %m[%a, %b] : memref<8x8xf32>
    affine.yield %x : f32
  }
  affine.parallel (%a) = (0) to (%n) {}
  return
}
// -----
func.func @too_few_bounds() {
  affine.parallel (%a, %b) = (0, 0) to (4) {}
  return
}
// -----
func.func @wrong_reduction(%x: f32) {
  %r = affine.parallel (%a) = (0) to (4) reduce ("addi") -> f32 {
    affine.yield %x : f32
  }
  return
}
// -----
func.func @too_many_extents(%t: index) {
  %i = affine.delinearize_index %t into (2, 3) : index
  return
}
// -----
func.func @other_elements(%m: memref<8xf32>) {
  %v = affine.vector_load %m[0] : memref<8xf32>, vector<4xi32>
  return
}
