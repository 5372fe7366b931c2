// Views of one allocation at different byte shifts are different memory.
// array: i4 [3] 0
// becomes: 11 770 67305985
gpu.module @kernels {
  gpu.func @byte_views(%y: memref<3xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %bytes = memref.alloca() : memref<16xi8>
    %low = memref.view %bytes[%c0][] : memref<16xi8> to memref<2xi32>
    %high = memref.view %bytes[%c8][] : memref<16xi8> to memref<2xi32>
    %eleven = arith.constant 11 : i32
    %counting = arith.constant 0x04030201 : i32
    memref.store %eleven, %low[%c0] : memref<2xi32>
    memref.store %counting, %high[%c0] : memref<2xi32>
    %c9 = arith.addi %c8, %c1 : index
    %pair = vector.load %bytes[%c9] : memref<16xi8>, vector<2xi8>
    %short = vector.bitcast %pair : vector<2xi8> to vector<1xi16>
    %middle = vector.extract %short[0] : i16 from vector<1xi16>
    %0 = memref.load %low[%c0] : memref<2xi32>
    %1 = arith.extui %middle : i16 to i32
    %2 = memref.load %high[%c0] : memref<2xi32>
    %all = vector.from_elements %0, %1, %2 : vector<3xi32>
    vector.store %all, %y[%c0] : memref<3xi32>, vector<3xi32>
    gpu.return
  }
}
