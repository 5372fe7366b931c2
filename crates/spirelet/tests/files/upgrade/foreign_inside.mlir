// RUN: compile --allow-unregistered-dialect
// To skip an op in a kernel would change what the kernel does.
gpu.module @kernels {
  gpu.func @work() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    "other.work"() : () -> ()
    gpu.return
  }
}
