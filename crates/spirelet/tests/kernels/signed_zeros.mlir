// The sign of a zero, as bits, through reductions and against constants.
// array: f4 [4] 0 0 -0 0
// array: i4 [8] 7
// becomes: -2147483648 0 0 -2147483648 -2147483648 -2147483648 -2147483648 0
gpu.module @kernels {
  gpu.func @signed_zeros(%x: memref<4xf32>, %y: memref<8xi32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %zero = arith.constant 0.0 : f32
    %mixed = memref.load %x[%t] : memref<4xf32>
    %negative = memref.load %x[%c2] : memref<4xf32>
    %0 = gpu.subgroup_reduce minimumf %mixed : (f32) -> f32
    %1 = gpu.subgroup_reduce maximumf %mixed : (f32) -> f32
    %2 = gpu.subgroup_reduce add %mixed : (f32) -> f32
    %3 = gpu.subgroup_reduce add %negative : (f32) -> f32
    %4 = gpu.all_reduce add %negative uniform {} : (f32) -> f32
    %5 = gpu.all_reduce minimumf %mixed uniform {} : (f32) -> f32
    %6 = arith.minimumf %negative, %zero : f32
    %7 = arith.maximumf %negative, %zero : f32
    %all = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7 : vector<8xf32>
    %bits = arith.bitcast %all : vector<8xf32> to vector<8xi32>
    %is_first = arith.cmpi eq, %t, %c0 : index
    scf.if %is_first {
      vector.store %bits, %y[%c0] : memref<8xi32>, vector<8xi32>
    }
    gpu.return
  }
}
