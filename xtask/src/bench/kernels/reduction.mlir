// The sums of 1,024 rows of 8,192. A workgroup takes a row.
!rows = memref<1024x8192xf32>
gpu.module @kernels {
  gpu.func @reduction(%x: !rows, %y: memref<1024xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %stride = arith.constant 256 : index
    %length = arith.constant 8192 : index
    %zeros = arith.constant dense<0.0> : vector<4xf32>
    %row = gpu.block_id x
    %thread = gpu.thread_id x
    %first = arith.muli %thread, %c4 : index
    %lanes = scf.for %at = %first to %length step %stride iter_args(%sums = %zeros) -> vector<4xf32> {
      %more = vector.load %x[%row, %at] : !rows, vector<4xf32>
      %next = arith.addf %sums, %more : vector<4xf32>
      scf.yield %next : vector<4xf32>
    }
    %own = vector.reduction <add>, %lanes fastmath<reassoc> : vector<4xf32> into f32
    %sum = gpu.all_reduce add %own uniform {} : (f32) -> f32
    %is_first = arith.cmpi eq, %thread, %c0 : index
    scf.if %is_first {
      memref.store %sum, %y[%row] : memref<1024xf32>
    }
    gpu.return
  }
}
