// 64-bit integers in arguments, loops, tables and workgroup memory, on a target without Int64.
// scalar: -5000000000
// array: i8 [4] 1 -2 30000000000 4
// becomes: -4999999987 20000000013 -19999999987 9999999977
module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @long(%s: i64, %x: memref<?xi64>) kernel
        attributes {known_block_size = array<i32: 4, 1, 1>} {
      %t = gpu.thread_id x
      %v = memref.load %x[%t] : memref<?xi64>
      %total = gpu.all_reduce add %v uniform {} : (i64) -> i64
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      %end = arith.index_cast %t : index to i64
      %sum = scf.for %i = %zero to %end step %one iter_args(%so_far = %total) -> i64 : i64 {
        %more = arith.addi %so_far, %s : i64
        scf.yield %more : i64
      }
      %table = arith.constant dense<[-34999999990, -4999999990, -39999999990, -5000000026]> : tensor<4xi64>
      %offset = tensor.extract %table[%t] : tensor<4xi64>
      %result = arith.addi %sum, %offset : i64
      memref.store %result, %x[%t] : memref<?xi64>
      gpu.return
    }
  }
}
