// Atomics on 64 bits.
// grid: 2
// array: i8 [12] 3 -2 1 5 -1 2 1 -3 1 1 -1 2
// array: i8 [5] 0 1 0 0 0
// becomes: 9 360 5 -3 61
gpu.module @kernels {
  gpu.func @atomics_i64(%x: memref<12xi64>, %y: memref<5xi64>) kernel
      attributes {known_block_size = array<i32: 6, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %i = gpu.global_id x
    %v = memref.load %x[%i] : memref<12xi64>
    %addi = memref.atomic_rmw addi %v, %y[%c0] : (i64, memref<5xi64>) -> i64
    %muli = memref.atomic_rmw muli %v, %y[%c1] : (i64, memref<5xi64>) -> i64
    %maxs = memref.atomic_rmw maxs %v, %y[%c2] : (i64, memref<5xi64>) -> i64
    %mins = memref.atomic_rmw mins %v, %y[%c3] : (i64, memref<5xi64>) -> i64
    %generic = memref.generic_atomic_rmw %y[%c4] : memref<5xi64> {
  ^bb0(%old: i64):
      %square = arith.muli %v, %v : i64
      %new = arith.addi %old, %square : i64
      memref.atomic_yield %new : i64
    }
    gpu.return
  }
}
