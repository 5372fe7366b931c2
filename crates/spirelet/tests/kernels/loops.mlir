// Loops that swap their values, run zero times, count in a byte, reduce, and test first.
// array: i4 [8,4] 0
// becomes: 0 2 0 0 1 2 0 1 1 2 4 2 2 2 12 2 3 2 24 3 5 2 40 3 8 2 60 3 13 2 84 3
gpu.module @kernels {
  gpu.func @loops(%y: memref<8x4xindex>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %t = gpu.thread_id x
    %fib:2 = scf.for %i = %c0 to %t step %c1 iter_args(%a = %c0, %b = %c1) -> (index, index) {
      %sum = arith.addi %a, %b : index
      scf.yield %b, %sum : index, index
    }
    memref.store %fib#0, %y[%t, %c0] : memref<8x4xindex>
    %from = arith.constant 100 : i8
    %to = arith.constant 127 : i8
    %by = arith.constant 20 : i8
    %trips = scf.for %i = %from to %to step %by iter_args(%n = %c0) -> index : i8 {
      %more = arith.addi %n, %c1 : index
      scf.yield %more : index
    }
    memref.store %trips, %y[%t, %c1] : memref<8x4xindex>
    %total = scf.parallel (%i, %j) = (%c0, %c1) to (%t, %c4) step (%c1, %c2) init (%c0) -> index {
      %product = arith.muli %i, %j : index
      scf.reduce(%product : index) {
      ^bb0(%a: index, %b: index):
        %sum = arith.addi %a, %b : index
        scf.reduce.return %sum : index
      }
    }
    memref.store %total, %y[%t, %c2] : memref<8x4xindex>
    %bits:2 = scf.while (%rest = %t, %n = %c0) : (index, index) -> (index, index) {
      %goes_on = index.cmp ne(%rest, %c0)
      scf.condition(%goes_on) %n, %rest : index, index
    } do {
  ^bb0(%n: index, %rest: index):
      %half = index.shru %rest, %c1
      %more = index.add %n, %c1
      scf.yield %half, %more : index, index
    }
    memref.store %bits#0, %y[%t, %c3] : memref<8x4xindex>
    gpu.return
  }
}
