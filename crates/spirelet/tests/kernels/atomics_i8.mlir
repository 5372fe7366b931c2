// Atomics on bytes that share their words.
// grid: 2
// array: i1 [12] 3 -2 1 5 -1 2 1 -3 1 1 -1 2
// array: i1 [10] 0 1 0 0 0 -1 -1 0 0 0
// becomes: 9 104 5 -3 -1 1 0 -1 5 61
gpu.module @kernels {
  gpu.func @atomics_i8(%x: memref<12xi8>, %y: memref<10xi8>) kernel
      attributes {known_block_size = array<i32: 6, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %c7 = arith.constant 7 : index
    %c8 = arith.constant 8 : index
    %c9 = arith.constant 9 : index
    %i = gpu.global_id x
    %v = memref.load %x[%i] : memref<12xi8>
    %addi = memref.atomic_rmw addi %v, %y[%c0] : (i8, memref<10xi8>) -> i8
    %muli = memref.atomic_rmw muli %v, %y[%c1] : (i8, memref<10xi8>) -> i8
    %maxs = memref.atomic_rmw maxs %v, %y[%c2] : (i8, memref<10xi8>) -> i8
    %mins = memref.atomic_rmw mins %v, %y[%c3] : (i8, memref<10xi8>) -> i8
    %maxu = memref.atomic_rmw maxu %v, %y[%c4] : (i8, memref<10xi8>) -> i8
    %minu = memref.atomic_rmw minu %v, %y[%c5] : (i8, memref<10xi8>) -> i8
    %andi = memref.atomic_rmw andi %v, %y[%c6] : (i8, memref<10xi8>) -> i8
    %ori = memref.atomic_rmw ori %v, %y[%c7] : (i8, memref<10xi8>) -> i8
    %xori = memref.atomic_rmw xori %v, %y[%c8] : (i8, memref<10xi8>) -> i8
    %generic = memref.generic_atomic_rmw %y[%c9] : memref<10xi8> {
  ^bb0(%old: i8):
      %square = arith.muli %v, %v : i8
      %new = arith.addi %old, %square : i8
      memref.atomic_yield %new : i8
    }
    gpu.return
  }
}
