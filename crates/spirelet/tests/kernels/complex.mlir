// Complex arithmetic, with a divisor whose square overflows.
// array: c8 [3] 1 2 -0.5 1 2 -1
// becomes: -4.131205 6.471726 -0.4222901 -0.4896221 6.992324 -10.21768
// array: c8 [3] 3 -1 0 2 1e+20 1e+20
// becomes: 1.581139 -1.581139 -1 0.5 2.12132 -0.7071068
gpu.module @kernels {
  gpu.func @complex(%x: memref<3xcomplex<f32>>, %y: memref<3xcomplex<f32>>) kernel
      attributes {known_block_size = array<i32: 3, 1, 1>} {
    %t = gpu.thread_id x
    %a = memref.load %x[%t] : memref<3xcomplex<f32>>
    %b = memref.load %y[%t] : memref<3xcomplex<f32>>
    %square = complex.mul %a, %a : complex<f32>
    %power = complex.exp %a : complex<f32>
    %sum = complex.add %square, %power : complex<f32>
    memref.store %sum, %x[%t] : memref<3xcomplex<f32>>
    %mirrored = complex.conj %a : complex<f32>
    %quotient = complex.div %mirrored, %b : complex<f32>
    %size = complex.abs %b : complex<f32>
    %zero = arith.constant 0.0 : f32
    %real = complex.create %size, %zero : complex<f32>
    %scaled = complex.mul %quotient, %real : complex<f32>
    memref.store %scaled, %y[%t] : memref<3xcomplex<f32>>
    gpu.return
  }
}
