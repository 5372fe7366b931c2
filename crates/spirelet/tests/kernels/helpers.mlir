// Helpers that take memrefs, return several values, return early and call each other.
// array: f4 [4,3] 6 -8 -6 -5 -6 6 7 2 -9 -8 -3 -1
// array: f4 [4] 0
// becomes: -12 -11 -9 -4
gpu.module @kernels {
  func.func @size(%v: f32) -> f32 {
    %zero = arith.constant 0.0 : f32
    %is_negative = arith.cmpf olt, %v, %zero : f32
    cf.cond_br %is_negative, ^flip, ^keep
  ^flip:
    %flipped = arith.negf %v : f32
    return %flipped : f32
  ^keep:
    return %v : f32
  }

  func.func @measure(%row: memref<?xf32, strided<[?], offset: ?>>) -> (f32, f32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %n = memref.dim %row, %c0 : memref<?xf32, strided<[?], offset: ?>>
    %all:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero, %most = %zero) -> (f32, f32) {
      %v = memref.load %row[%i] : memref<?xf32, strided<[?], offset: ?>>
      %size = func.call @size(%v) : (f32) -> f32
      %more = arith.addf %sum, %size : f32
      %larger = arith.maximumf %most, %size : f32
      scf.yield %more, %larger : f32, f32
    }
    return %all#0, %all#1 : f32, f32
  }

  gpu.func @helpers(%x: memref<4x3xf32>, %y: memref<4xf32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %row = memref.subview %x[%t, 0] [1, 3] [1, 1] : memref<4x3xf32> to memref<3xf32, strided<[1], offset: ?>>
    %any = memref.cast %row : memref<3xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[?], offset: ?>>
    %sum, %most = func.call @measure(%any) : (memref<?xf32, strided<[?], offset: ?>>) -> (f32, f32)
    %rest = arith.subf %most, %sum : f32
    memref.store %rest, %y[%t] : memref<4xf32>
    gpu.return
  }
}
