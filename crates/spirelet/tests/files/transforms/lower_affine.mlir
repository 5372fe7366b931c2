// RUN: opt --lower-affine
#set = affine_set<(d0)[s0] : (d0 - 2 >= 0, s0 - d0 == 0)>
func.func @f(%a: memref<8x8xf32>, %n: index, %x: f32) -> (f32, index, index, f32) {
  %r = affine.for %i = max affine_map<(d0) -> (0, d0)>(%n) to min affine_map<(d0) -> (8, d0 + 1)>(%n) step 2 iter_args(%s = %x) -> f32 {
    %v = affine.load %a[%i mod 3, %i floordiv 2] : memref<8x8xf32>
    affine.if #set(%i)[%n] { affine.store %v, %a[%i ceildiv 4, %i * 2 - 1] : memref<8x8xf32> }
    affine.yield %v : f32
  }
  affine.for %i = 0 to 8 { %v = affine.vector_load %a[%i, 0] : memref<8x8xf32>, vector<4xf32>
   affine.vector_store %v, %a[%i, 4] : memref<8x8xf32>, vector<4xf32> }
  %p = affine.parallel (%i, %j) = (0, 0) to (8, %n) step (1, 2) reduce ("addf") -> f32 { affine.yield %x : f32 }
  %d:2 = affine.delinearize_index %n into (4, 5) : index, index
  %l = affine.linearize_index [%d#0, %d#1] by (4, 5) : index
  %m = affine.min affine_map<(d0) -> (d0, 4)>(%n)
  return %r, %l, %m, %p : f32, index, index, f32
}
