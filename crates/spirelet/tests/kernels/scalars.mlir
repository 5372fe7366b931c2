// A scalar argument of each size.
// scalar: true
// scalar: -3
// scalar: 1099511627777
// scalar: 0.1
// scalar: 3.14
// scalar: 0.1
// array: f8 [6] 0
// becomes: 1 253 1099511627777 0.0999755859375 3.140625 0.1
gpu.module @kernels {
  gpu.func @scalars(
      %flag: i1,
      %byte: i8,
      %long: i64,
      %half: f16,
      %brain: bf16,
      %double: f64,
      %y: memref<6xf64>
  ) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %v0 = arith.uitofp %flag : i1 to f64
    %v1 = arith.uitofp %byte : i8 to f64
    %v2 = arith.sitofp %long : i64 to f64
    %v3 = arith.extf %half : f16 to f64
    %v4 = arith.extf %brain : bf16 to f64
    %all = vector.from_elements %v0, %v1, %v2, %v3, %v4, %double : vector<6xf64>
    vector.store %all, %y[%c0] : memref<6xf64>, vector<6xf64>
    gpu.return
  }
}
