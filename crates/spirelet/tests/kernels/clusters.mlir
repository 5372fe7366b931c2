// Clusters in which some lanes are inactive, and one that the block ends inside.
// array: i4 [7] 3 -1 5 9 2 7 -4
// array: i4 [7,3] 0
// becomes: 3 8 -1 0 0 -1 14 8 -1 14 9 -1 9 2 -4 9 7 -4 0 0 -4
gpu.module @kernels {
  gpu.func @clusters(%x: memref<7xi32>, %y: memref<7x3xi32>) kernel
      attributes {known_block_size = array<i32: 7, 1, 1>} {
    %t = gpu.thread_id x
    %v = memref.load %x[%t] : memref<7xi32>
    %zero = arith.constant 0 : i32
    %is_on = arith.cmpi sgt, %v, %zero : i32
    %near, %apart = scf.if %is_on -> (i32, i32) {
      %a = gpu.subgroup_reduce add %v cluster(size = 2) : (i32) -> i32
      %b = gpu.subgroup_reduce add %v cluster(size = 2, stride = 2) : (i32) -> i32
      scf.yield %a, %b : i32, i32
    } else {
      scf.yield %zero, %zero : i32, i32
    }
    %least = gpu.subgroup_reduce minsi %v uniform cluster(size = 4) : (i32) -> i32
    %all = vector.from_elements %near, %apart, %least : vector<3xi32>
    %c0 = arith.constant 0 : index
    vector.store %all, %y[%t, %c0] : memref<7x3xi32>, vector<3xi32>
    gpu.return
  }
}
