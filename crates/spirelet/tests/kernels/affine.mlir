// Affine loops, conditions and maps, on negative numbers too.
// array: f4 [8] 2 0 -4 -6 4 4 -9 -7
// array: f4 [8] 0
// becomes: 0 4 4 -2 -9 -2 2 -6
// array: i8 [8] 0
// becomes: -192 -182 -101 -91 -80 0 11 21
gpu.module @kernels {
  gpu.func @affine(%x: memref<8xf32>, %y: memref<8xf32>, %z: memref<8xindex>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c5 = arith.constant 5 : index
    %t = gpu.thread_id x
    %zero = arith.constant 0.0 : f32
    %sum = affine.for %i = max affine_map<()[s] -> (0, s - 3)>()[%t]
        to min affine_map<()[s] -> (s + 2, 8)>()[%t] step 2 iter_args(%so_far = %zero) -> f32 {
      %term = affine.if affine_set<(d) : (d - 1 >= 0)>(%i) -> f32 {
        %v = affine.load %x[7 - %i] : memref<8xf32>
        affine.yield %v : f32
      } else {
        affine.yield %zero : f32
      }
      %more = arith.addf %so_far, %term : f32
      affine.yield %more : f32
    }
    affine.store %sum, %y[symbol(%t)] : memref<8xf32>
    %shifted = arith.subi %t, %c5 : index
    %mix = affine.apply affine_map<(d) -> (d floordiv 3 * 100 + d mod 3 * 10 + d ceildiv 2)>(%shifted)
    memref.store %mix, %z[%t] : memref<8xindex>
    gpu.return
  }
}
