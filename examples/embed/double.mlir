gpu.module @kernels {
  gpu.func @double(%data: memref<64xf32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.thread_id x
    %old = memref.load %data[%i] : memref<64xf32>
    %new = arith.addf %old, %old : f32
    memref.store %new, %data[%i] : memref<64xf32>
    gpu.return
  }
}
