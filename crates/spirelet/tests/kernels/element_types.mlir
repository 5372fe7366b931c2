// Memrefs of vectors, of booleans and of unsigned bytes.
// array: f4 [5,3] 1 3 -6 -9 0 2 -7 8 0 9 1 4 5 0 -2
// becomes: -1 -3 6 -9 0 2 -7 8 0 -9 -1 -4 -5 -0 2
// array: b1 [5,3] 0
// becomes: 0 0 1 1 0 0 1 0 0 0 0 0 0 0 1
// array: b1 [5] 1 0 0 1 1
// becomes: 0 1 1 0 0
// array: i1 [5,4] 42 -124 29 6 -90 -76 -120 61 46 -29 115 -31 -50 103 -108 -28 -122 -40 57 -40
// array: i4 [5] 0
// becomes: 102597674 1032369318 -512498898 -460036146 -667297658
// array: u1 [5] 200 255 0 7 128
// becomes: 100 127 0 3 64
gpu.module @kernels {
  gpu.func @element_types(
      %x: memref<?xvector<3xf32>>,
      %signs: memref<5xvector<3xi1>>,
      %flags: memref<5xi1>,
      %bytes: memref<5xvector<4xi8>>,
      %words: memref<5xi32>,
      %u: memref<5xui8>
  ) kernel
      attributes {known_block_size = array<i32: 5, 1, 1>} {
    %t = gpu.thread_id x
    %v = memref.load %x[%t] : memref<?xvector<3xf32>>
    %zero = arith.constant 0.0 : f32
    %zeros = vector.broadcast %zero : f32 to vector<3xf32>
    %negative = arith.cmpf olt, %v, %zeros : vector<3xf32>
    memref.store %negative, %signs[%t] : memref<5xvector<3xi1>>
    %flag = memref.load %flags[%t] : memref<5xi1>
    %flipped = arith.negf %v : vector<3xf32>
    %chosen = arith.select %flag, %flipped, %v : vector<3xf32>
    vector.store %chosen, %x[%t] : memref<?xvector<3xf32>>, vector<3xf32>
    %true = arith.constant true
    %not = arith.xori %flag, %true : i1
    memref.store %not, %flags[%t] : memref<5xi1>
    %four = memref.load %bytes[%t] : memref<5xvector<4xi8>>
    %word = vector.bitcast %four : vector<4xi8> to vector<1xi32>
    vector.store %word, %words[%t] : memref<5xi32>, vector<1xi32>
    %unsigned = memref.load %u[%t] : memref<5xui8>
    %byte = builtin.unrealized_conversion_cast %unsigned : ui8 to i8
    %one = arith.constant 1 : i8
    %half = arith.shrui %byte, %one : i8
    %back = builtin.unrealized_conversion_cast %half : i8 to ui8
    memref.store %back, %u[%t] : memref<5xui8>
    gpu.return
  }
}
