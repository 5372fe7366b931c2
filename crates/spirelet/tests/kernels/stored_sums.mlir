// Reductions that only one thread uses. The first is stored after two more have reused the memory.
// array: i4 [32] 1 2 3 4
// array: i4 [3] 0
// becomes: 80 4 1
gpu.module @kernels {
  gpu.func @stored_sums(%x: memref<32xi32>, %y: memref<3xi32>) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %last = arith.constant 31 : index
    %t = gpu.thread_id x
    %v = memref.load %x[%t] : memref<32xi32>
    %sum = gpu.all_reduce add %v uniform {} : (i32) -> i32
    %most = gpu.all_reduce maxsi %v uniform {} : (i32) -> i32
    %least = gpu.all_reduce minsi %v uniform {} : (i32) -> i32
    %is_last = arith.cmpi eq, %t, %last : index
    scf.if %is_last {
      memref.store %sum, %y[%c0] : memref<3xi32>
      memref.store %most, %y[%c1] : memref<3xi32>
      memref.store %least, %y[%c2] : memref<3xi32>
    }
    gpu.return
  }
}
