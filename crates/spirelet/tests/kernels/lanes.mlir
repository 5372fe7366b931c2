// The ops that rearrange and combine the lanes of vectors.
// scalar: 1
// array: i4 [2,3] 3 3 -3 -6 2 -8
// array: i4 [3,2] 3 6 3 -8 0 -4
// array: i4 [31] 0
// becomes: 27 -18 6 -68 -9 7 -19 3 -6 3 2 -3 -8 3 3 -3 -6 0 -4 -8 3 3 3 3 6 -8 -6 2 3 0 6
gpu.module @kernels {
  gpu.func @lanes(%k: index, %x: memref<2x3xi32>, %y: memref<3x2xi32>, %z: memref<31xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c7 = arith.constant 7 : index
    %c13 = arith.constant 13 : index
    %c19 = arith.constant 19 : index
    %c22 = arith.constant 22 : index
    %c26 = arith.constant 26 : index
    %c29 = arith.constant 29 : index
    %a = vector.load %x[%c0, %c0] : memref<2x3xi32>, vector<2x3xi32>
    %b = vector.load %y[%c0, %c0] : memref<3x2xi32>, vector<3x2xi32>
    %b0 = vector.extract %b[0] : vector<2xi32> from vector<3x2xi32>
    %b1 = vector.extract %b[%k] : vector<2xi32> from vector<3x2xi32>
    %b2 = vector.extract %b[2] : vector<2xi32> from vector<3x2xi32>
    %a1 = vector.extract %a[1] : vector<3xi32> from vector<2x3xi32>
    %outer = vector.outerproduct %b0, %b1 : vector<2xi32>, vector<2xi32>
    %ab = vector.contract {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]
    } %a, %b, %outer : vector<2x3xi32>, vector<3x2xi32> into vector<2x2xi32>
    %product = vector.shape_cast %ab : vector<2x2xi32> to vector<4xi32>
    %sums = vector.multi_reduction <add>, %a, %a1 [0] : vector<2x3xi32> to vector<3xi32>
    %at = vector.transpose %a, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
    %turned = vector.shape_cast %at : vector<3x2xi32> to vector<6xi32>
    %with = vector.insert_strided_slice %b2, %a {offsets = [1, 1], strides = [1]} : vector<2xi32> into vector<2x3xi32>
    %patched = vector.shape_cast %with : vector<2x3xi32> to vector<6xi32>
    %picked = vector.shuffle %b0, %b1 [3, 0, 2] : vector<2xi32>, vector<2xi32>
    %woven = vector.interleave %b0, %b1 : vector<2xi32> -> vector<4xi32>
    %most = vector.reduction <maxsi>, %turned : vector<6xi32> into i32
    %last = arith.addi %k, %k : index
    %changed = vector.insert %most, %a1[%last] : i32 into vector<3xi32>
    %shorts = vector.bitcast %b0 : vector<2xi32> to vector<4xi16>
    %middle = vector.extract_strided_slice %shorts {offsets = [1], sizes = [2], strides = [1]} : vector<4xi16> to vector<2xi16>
    %halves = arith.extsi %middle : vector<2xi16> to vector<2xi32>
    vector.store %product, %z[%c0] : memref<31xi32>, vector<4xi32>
    vector.store %sums, %z[%c4] : memref<31xi32>, vector<3xi32>
    vector.store %turned, %z[%c7] : memref<31xi32>, vector<6xi32>
    vector.store %patched, %z[%c13] : memref<31xi32>, vector<6xi32>
    vector.store %picked, %z[%c19] : memref<31xi32>, vector<3xi32>
    vector.store %woven, %z[%c22] : memref<31xi32>, vector<4xi32>
    vector.store %changed, %z[%c26] : memref<31xi32>, vector<3xi32>
    vector.store %halves, %z[%c29] : memref<31xi32>, vector<2xi32>
    gpu.return
  }
}
