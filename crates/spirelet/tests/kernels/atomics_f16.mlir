// Atomics on halves that share their words.
// grid: 2
// array: f2 [12] 3 -2 1 5 -1 2 1 -3 1 1 -1 2
// array: f2 [7] 0 1 0 0 0 0 0
// becomes: 9 360 5 -3 5 -3 61
gpu.module @kernels {
  gpu.func @atomics_f16(%x: memref<12xf16>, %y: memref<7xf16>) kernel
      attributes {known_block_size = array<i32: 6, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %i = gpu.global_id x
    %v = memref.load %x[%i] : memref<12xf16>
    %addf = memref.atomic_rmw addf %v, %y[%c0] : (f16, memref<7xf16>) -> f16
    %mulf = memref.atomic_rmw mulf %v, %y[%c1] : (f16, memref<7xf16>) -> f16
    %maximumf = memref.atomic_rmw maximumf %v, %y[%c2] : (f16, memref<7xf16>) -> f16
    %minimumf = memref.atomic_rmw minimumf %v, %y[%c3] : (f16, memref<7xf16>) -> f16
    %maxnumf = memref.atomic_rmw maxnumf %v, %y[%c4] : (f16, memref<7xf16>) -> f16
    %minnumf = memref.atomic_rmw minnumf %v, %y[%c5] : (f16, memref<7xf16>) -> f16
    %generic = memref.generic_atomic_rmw %y[%c6] : memref<7xf16> {
  ^bb0(%old: f16):
      %square = arith.mulf %v, %v : f16
      %new = arith.addf %old, %square : f16
      memref.atomic_yield %new : f16
    }
    gpu.return
  }
}
