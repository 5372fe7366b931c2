// Reductions over blocks whose size is no power of two, by name and by a body.
// grid: 2
// array: i1 [2,3,7] -64 50 -34 13 88 84 -5 -59 -50 70 17 -67 77 92 93 24 95 21 0 94 20 57 -33 57 94
//   -90 7 -27 -90 -84 -47 -62 43 -58 25 71 -1 -75 -87 -41 -18 -2
// array: i1 [2,4] 0
// becomes: 47 -67 -5 99 -105 -90 -1 75
gpu.module @kernels {
  gpu.func @all_reduce(%x: memref<2x3x7xi8>, %y: memref<2x4xi8>) kernel
      attributes {known_block_size = array<i32: 7, 3, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %b = gpu.block_id x
    %row = gpu.thread_id y
    %v = memref.load %x[%b, %row, %t] : memref<2x3x7xi8>
    %sum = gpu.all_reduce add %v uniform {} : (i8) -> i8
    %least = gpu.all_reduce minsi %v {} : (i8) -> i8
    %most = gpu.all_reduce maxui %v {} : (i8) -> i8
    %parity = gpu.all_reduce %v {
  ^bb0(%left: i8, %right: i8):
      %both = arith.xori %left, %right : i8
      gpu.yield %both : i8
    } : (i8) -> i8
    %all = vector.from_elements %sum, %least, %most, %parity : vector<4xi8>
    vector.store %all, %y[%b, %c0] : memref<2x4xi8>, vector<4xi8>
    gpu.return
  }
}
