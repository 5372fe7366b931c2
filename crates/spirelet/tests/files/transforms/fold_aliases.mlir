// RUN: opt --fold-memref-alias-ops
func.func @f(%a: memref<12x32xf32>, %i: index, %j: index, %k: index, %b: memref<2x6x32xf32>) -> (f32,f32,f32, vector<4xf32>) {
  %0 = memref.subview %a[%i, %j][4, 4][2, 3] : memref<12x32xf32> to memref<4x4xf32, strided<[64, 3], offset: ?>>
  %1 = memref.load %0[%k, %i] : memref<4x4xf32, strided<[64, 3], offset: ?>>
  %2 = memref.expand_shape %a [[0, 1], [2]] output_shape [2, 6, 32] : memref<12x32xf32> into memref<2x6x32xf32>
  %3 = memref.load %2[%i, %j, %k] : memref<2x6x32xf32>
  %4 = memref.collapse_shape %b [[0, 1], [2]] : memref<2x6x32xf32> into memref<12x32xf32>
  %5 = memref.load %4[%i, %j] : memref<12x32xf32>
  %6 = memref.subview %a[%i, 4][1, 8][1, 1] : memref<12x32xf32> to memref<8xf32, strided<[1], offset: ?>>
  %7 = vector.load %6[%k] : memref<8xf32, strided<[1], offset: ?>>, vector<4xf32>
  return %1, %3, %5, %7 : f32, f32, f32, vector<4xf32>
}
