// A scan whose loop swaps two workgroup buffers, and a buffer that `select` chooses.
// array: i4 [8] -2 6 7 3 -9 3 -5 6
// array: i4 [8] 0
// becomes: -2 0 11 0 5 0 3 0
// array: i4 [8] 0
// becomes: 0 4 0 14 0 8 0 9
gpu.module @kernels {
  gpu.func @chosen_memory(
      %x: memref<8xi32>,
      %even: memref<8xi32>,
      %odd: memref<8xi32>
  ) workgroup(%ping: memref<8xi32, 3>, %pong: memref<8xi32, 3>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %t = gpu.thread_id x
    %v = memref.load %x[%t] : memref<8xi32>
    memref.store %v, %ping[%t] : memref<8xi32, 3>
    %last:2 = scf.for %round = %c0 to %c3 step %c1 iter_args(%from = %ping, %to = %pong)
        -> (memref<8xi32, 3>, memref<8xi32, 3>) {
      gpu.barrier
      %reach = arith.shli %c1, %round : index
      %own = memref.load %from[%t] : memref<8xi32, 3>
      %has_left = arith.cmpi uge, %t, %reach : index
      %sum = scf.if %has_left -> i32 {
        %at = arith.subi %t, %reach : index
        %left = memref.load %from[%at] : memref<8xi32, 3>
        %both = arith.addi %own, %left : i32
        scf.yield %both : i32
      } else {
        scf.yield %own : i32
      }
      memref.store %sum, %to[%t] : memref<8xi32, 3>
      scf.yield %to, %from : memref<8xi32, 3>, memref<8xi32, 3>
    }
    %total = memref.load %last#0[%t] : memref<8xi32, 3>
    %is_odd = arith.index_cast %t : index to i1
    %out = arith.select %is_odd, %odd, %even : memref<8xi32>
    memref.store %total, %out[%t] : memref<8xi32>
    gpu.return
  }
}
