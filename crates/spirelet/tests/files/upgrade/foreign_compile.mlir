// RUN: compile --allow-unregistered-dialect --strip-debug | import
other.executable @wrapped {
  gpu.module @kernels attributes {other.target = #other.target<"a">} {
    gpu.func @mark(%out: memref<1xi32>) kernel attributes {other.info = #other.info<1>, known_block_size = array<i32: 1, 1, 1>} {
      %c0 = arith.constant 0 : index
      %one = arith.constant {other.note} 1 : i32
      memref.store %one, %out[%c0] {config = #other.tiles<[1]>} : memref<1xi32>
      gpu.return
    }
  }
}
