// `vector.mask`, scans, and loads and stores that skip lanes.
// scalar: 3
// array: i4 [2,6] 4 -2 7 1 5 -3 2 8 -6 3 -1 9
// array: i4 [7,6] -9
// becomes: 4 -2 7 100 100 100 2 10 4 7 6 15 1 1 1 1 1 1 4 -2 7 1 5 -3 4 7 1 5 -9 -9 -2 -6 -9 -9 -9
//   -9 2 0 8 -6 3 0
gpu.module @kernels {
  gpu.func @masked_ops(%n: index, %x: memref<2x6xi32>, %y: memref<7x6xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c6 = arith.constant 6 : index
    %pad = arith.constant 100 : i32
    %some = vector.create_mask %n : vector<6xi1>
    %front = vector.mask %some {
      vector.transfer_read %x[%c0, %c0], %pad {in_bounds = [true]} : memref<2x6xi32>, vector<6xi32>
    } : vector<6xi1> -> vector<6xi32>
    vector.store %front, %y[%c0, %c0] : memref<7x6xi32>, vector<6xi32>

    %whole = vector.type_cast %x : memref<2x6xi32> to memref<vector<2x6xi32>>
    %rows = memref.load %whole[] : memref<vector<2x6xi32>>
    %zeros = arith.constant dense<0> : vector<2xi32>
    %sums, %totals = vector.scan <add>, %rows, %zeros {inclusive = true, reduction_dim = 1 : i64}
        : vector<2x6xi32>, vector<2xi32>
    %second = vector.extract %sums[1] : vector<6xi32> from vector<2x6xi32>
    vector.store %second, %y[%c1, %c0] : memref<7x6xi32>, vector<6xi32>
    %ones = arith.constant dense<1> : vector<6xi32>
    %products, %last = vector.scan <mul>, %rows, %ones {inclusive = false, reduction_dim = 0 : i64}
        : vector<2x6xi32>, vector<6xi32>
    vector.transfer_write %products, %y[%c2, %c0] : vector<2x6xi32>, memref<7x6xi32>

    %first = vector.extract %rows[0] : vector<6xi32> from vector<2x6xi32>
    %none = arith.constant dense<0> : vector<6xi32>
    %positive = arith.cmpi sgt, %first, %none : vector<6xi32>
    vector.compressstore %y[%c4, %c0], %positive, %first : memref<7x6xi32>, vector<6xi1>, vector<6xi32>
    %spread = vector.expandload %x[%c1, %c0], %positive, %none
        : memref<2x6xi32>, vector<6xi1>, vector<6xi32> into vector<6xi32>
    vector.store %spread, %y[%c6, %c0] : memref<7x6xi32>, vector<6xi32>

    %box = vector.create_mask %c2, %n : vector<2x6xi1>
    %large = arith.constant dense<50> : vector<2xi32>
    %least = vector.mask %box {
      vector.multi_reduction <minsi>, %rows, %large [1] : vector<2x6xi32> to vector<2xi32>
    } : vector<2x6xi1> -> vector<2xi32>
    vector.store %least, %y[%c5, %c0] : memref<7x6xi32>, vector<2xi32>
    gpu.return
  }
}
