// RUN: opt --mlir-print-op-generic | opt
func.func @f(%m: vector<4xi1>, %v: vector<4xf32>, %b: memref<8xf32>, %i: index, %w: vector<2x4xf32>, %p: i1, %t: tensor<8xf32>, %bb: memref<2x4xf32>, %x: f32) {
  %0 = vector.mask %m { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %1 = vector.mask %m, %v { vector.transfer_read %b[%i], %x : memref<8xf32>, vector<4xf32> } {foo} : vector<4xi1> -> vector<4xf32>
  vector.mask %m { vector.transfer_write %v, %b[%i] : vector<4xf32>, memref<8xf32> } : vector<4xi1>
  %e = vector.mask %m { vector.yield %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %m { } : vector<4xi1>
  %2:2 = vector.scan <add>, %w, %v {inclusive = true, reduction_dim = 0 : i64} : vector<2x4xf32>, vector<4xf32>
  %3 = vector.type_cast %bb : memref<2x4xf32> to memref<vector<2x4xf32>>
  %4 = vector.expandload %b[%i], %m, %v : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %b[%i], %m, %v : memref<8xf32>, vector<4xi1>, vector<4xf32>
  %c = bufferization.clone %b : memref<8xf32> to memref<8xf32>
  scf.forall (%a, %d) in (2, %i) { } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  scf.forall (%a) = (1) to (%i) step (2) { memref.store %x, %b[%a] : memref<8xf32> }
  scf.parallel (%q) = (%i) to (%i) step (%i) { } {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
  %s = arith.constant 4 : i32
  %tok = gpu.wait async
  %t2 = gpu.launch async [%tok] blocks(%bx, %by, %bz) in (%gx = %i, %gy = %i, %gz = %i) threads(%tx, %ty, %tz) in (%sx = %i, %sy = %i, %sz = %i) dynamic_shared_memory_size %s module(@mm) function(@ff) workgroup(%l: memref<8xi32, 3>) private(%pp: memref<1xf32, 5>) {
    memref.store %x, %b[%sy] : memref<8xf32>
    gpu.terminator
  } {foo}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %i, %gy = %i, %gz = %i) threads(%tx, %ty, %tz) in (%sx = %i, %sy = %i, %sz = %i) { gpu.terminator }
  return
}
