// A host program: it fills a buffer, squares it in place on the device, and prints it.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @square(%from: memref<2x4xi32>, %to: memref<2x4xi32>) kernel {
      %row = gpu.block_id x
      %column = gpu.thread_id x
      %value = memref.load %from[%row, %column] : memref<2x4xi32>
      %square = arith.muli %value, %value : i32
      memref.store %square, %to[%row, %column] : memref<2x4xi32>
      gpu.return
    }
  }

  func.func @main() {
    %numbers = memref.alloc() : memref<2x4xi32>
    affine.for %i = 0 to 8 {
      %number = arith.index_cast %i : index to i32
      affine.store %number, %numbers[%i floordiv 4, %i mod 4] : memref<2x4xi32>
    }
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    gpu.launch_func @kernels::@square blocks in (%c2, %c1, %c1) threads in (%c4, %c1, %c1)
        args(%numbers : memref<2x4xi32>, %numbers : memref<2x4xi32>)
    %unranked = memref.cast %numbers : memref<2x4xi32> to memref<*xi32>
    call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()
    return
  }

  func.func private @printMemrefI32(memref<*xi32>)
}
