// Each op that makes a view, with offsets and strides known only at run time.
// scalar: 2
// array: f4 [4,6] 8 -4 -7 -4 -9 7 3 2 -5 -1 -6 5 0 -9 -5 4 0 -2 -5 -8 2 3 0 8
// array: f4 [3,5] 0
// becomes: 2 8 -9 -5 0 -1 2 -6 -6 -9 5 -5 0 0 -5
gpu.module @kernels {
  gpu.func @views(%step: index, %x: memref<?x6xf32>, %y: memref<3x5xf32>) kernel
      attributes {known_block_size = array<i32: 3, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c7 = arith.constant 7 : index
    %t = gpu.thread_id x
    %rows = memref.dim %x, %c0 : memref<?x6xf32>
    %odd = memref.subview %x[%c1, 1] [1, 3] [1, %step] : memref<?x6xf32> to memref<3xf32, strided<[?], offset: ?>>
    %v0 = memref.load %odd[%t] : memref<3xf32, strided<[?], offset: ?>>
    %flat = memref.collapse_shape %x [[0, 1]] : memref<?x6xf32> into memref<?xf32>
    %diagonal = arith.muli %t, %c7 : index
    %v1 = memref.load %flat[%diagonal] : memref<?xf32>
    %split = memref.expand_shape %x [[0], [1, 2]] output_shape [%rows, 2, 3] : memref<?x6xf32> into memref<?x2x3xf32>
    %v2 = memref.load %split[%t, %c1, %c1] : memref<?x2x3xf32>
    %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %x
        : memref<?x6xf32> -> memref<f32>, index, index, index, index, index
    %again = memref.reinterpret_cast %base to offset: [%step], sizes: [3, 2], strides: [%step, %strides#0]
        : memref<f32> to memref<3x2xf32, strided<[?, ?], offset: ?>>
    %v3 = memref.load %again[%t, %c1] : memref<3x2xf32, strided<[?, ?], offset: ?>>
    %turned = memref.transpose %x (i, j) -> (j, i) : memref<?x6xf32> to memref<6x?xf32, strided<[1, 6]>>
    %v4 = memref.load %turned[%t, %c2] : memref<6x?xf32, strided<[1, 6]>>
    %all = vector.from_elements %v0, %v1, %v2, %v3, %v4 : vector<5xf32>
    vector.store %all, %y[%t, %c0] : memref<3x5xf32>, vector<5xf32>
    gpu.return
  }
}
