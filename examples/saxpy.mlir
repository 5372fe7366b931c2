// y = a * x + y, for arrays of any length. A grid of n runs 64 * n threads.
gpu.module @kernels {
  gpu.func @saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %axis = arith.constant 0 : index
    %length = memref.dim %y, %axis : memref<?xf32>
    %i = gpu.global_id x
    %has_work = arith.cmpi ult, %i, %length : index
    scf.if %has_work {
      %x_i = memref.load %x[%i] : memref<?xf32>
      %y_i = memref.load %y[%i] : memref<?xf32>
      %scaled = arith.mulf %a, %x_i : f32
      %sum = arith.addf %scaled, %y_i : f32
      memref.store %sum, %y[%i] : memref<?xf32>
    }
    gpu.return
  }
}
