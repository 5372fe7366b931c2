// The softmax of 8,192 rows of 256. A workgroup takes a row, and a thread four of its numbers.
!rows = memref<8192x256xf32>
gpu.module @kernels {
  gpu.func @softmax(%x: !rows, %y: !rows) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c4 = arith.constant 4 : index
    %row = gpu.block_id x
    %thread = gpu.thread_id x
    %at = arith.muli %thread, %c4 : index
    %own = vector.load %x[%row, %at] : !rows, vector<4xf32>
    %own_top = vector.reduction <maxnumf>, %own : vector<4xf32> into f32
    %top = gpu.all_reduce maxnumf %own_top uniform {} : (f32) -> f32
    %tops = vector.broadcast %top : f32 to vector<4xf32>
    %lowered = arith.subf %own, %tops : vector<4xf32>
    %powers = math.exp %lowered fastmath<afn> : vector<4xf32>
    %own_sum = vector.reduction <add>, %powers fastmath<reassoc> : vector<4xf32> into f32
    %sum = gpu.all_reduce add %own_sum uniform {} : (f32) -> f32
    %sums = vector.broadcast %sum : f32 to vector<4xf32>
    %shares = arith.divf %powers, %sums : vector<4xf32>
    vector.store %shares, %y[%row, %at] : !rows, vector<4xf32>
    gpu.return
  }
}
