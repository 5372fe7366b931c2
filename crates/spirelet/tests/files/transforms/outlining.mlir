// RUN: opt --gpu-launch-sink-index-computations --gpu-kernel-outlining
func.func @f(%a: memref<8xf32>, %x: f32) {
 %c1 = arith.constant 1 : index
 %c8 = arith.constant 8 : index
 %k = arith.constant 2.0 : f32
 gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) { 
  %y = func.call @g(%k) : (f32) -> f32
  memref.store %y, %a[%tx] : memref<8xf32>
  gpu.terminator }
 return }
func.func @g(%x: f32) -> f32 { return %x : f32 }
