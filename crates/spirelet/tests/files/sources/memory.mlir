// RUN: opt
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 16}
memref.global @scratch : memref<4xf32, 3> = uninitialized
memref.global @elsewhere : memref<f32>
func.func @buffers(%n: index, %x: f32) {
  %0 = memref.alloc(%n) {alignment = 8} : memref<?x4xf32>
  %1 = memref.alloca()[%n] : memref<4xf32, strided<[1], offset: ?>>
  %2 = memref.load %0[%n, %n] {nontemporal = true} : memref<?x4xf32>
  memref.store %2, %0[%n, %n] {nontemporal = false} : memref<?x4xf32>
  %3 = memref.atomic_rmw maxnumf %x, %0[%n, %n] : (f32, memref<?x4xf32>) -> f32
  %4 = memref.generic_atomic_rmw %0[%n, %n] : memref<?x4xf32> {
  ^update(%old: f32):
    memref.atomic_yield %old : f32
  }
  %5 = memref.dim %0, %n : memref<?x4xf32>
  %6 = memref.rank %0 : memref<?x4xf32>
  %7 = memref.get_global @table : memref<2xi32>
  memref.copy %0, %0 : memref<?x4xf32> to memref<?x4xf32>
  memref.dealloc %0 : memref<?x4xf32>
  return
}
func.func @views(%m: memref<8x4xf32>, %bytes: memref<?xi8>, %n: index) {
  %0 = memref.cast %m : memref<8x4xf32> to memref<*xf32>
  %1 = memref.memory_space_cast %m : memref<8x4xf32> to memref<8x4xf32, #gpu.address_space<global>>
  %2 = memref.subview %m[%n, 1] [3, 1] [2, 1] : memref<8x4xf32> to memref<3xf32, strided<[8], offset: ?>>
  %3 = memref.reinterpret_cast %m to offset: [2], sizes: [%n], strides: [3] : memref<8x4xf32> to memref<?xf32, strided<[3], offset: 2>>
  %4 = memref.collapse_shape %m [[0, 1]] : memref<8x4xf32> into memref<32xf32>
  %5 = memref.expand_shape %4 [[0, 1]] output_shape [2, 16] : memref<32xf32> into memref<2x16xf32>
  %6 = memref.view %bytes[%n][%n] : memref<?xi8> to memref<?x2xf32>
  %7 = memref.transpose %m (i, j) -> (j, i) : memref<8x4xf32> to memref<4x8xf32, strided<[1, 4]>>
  %8:6 = memref.extract_strided_metadata %m : memref<8x4xf32> -> memref<f32>, index, index, index, index, index
  %9 = memref.extract_aligned_pointer_as_index %m : memref<8x4xf32> -> index
  %10 = memref.assume_alignment %m, 16 : memref<8x4xf32>
  %11 = memref.load %m[%8#2, %8#5] : memref<8x4xf32>
  return
}
func.func @vectors(%m: memref<8x4xf32>, %n: index, %x: f32) {
  %v = vector.load %m[%n, %n] : memref<8x4xf32>, vector<4xf32>
  vector.store %v, %m[%n, %n] {alignment = 16} : memref<8x4xf32>, vector<4xf32>
  %0 = vector.broadcast %v : vector<4xf32> to vector<2x4xf32>
  %1 = vector.extract %0[1, %n] : f32 from vector<2x4xf32>
  %2 = vector.insert %v, %0[0] : vector<4xf32> into vector<2x4xf32>
  %3 = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  %4 = vector.insert_strided_slice %3, %v {offsets = [2], strides = [1]} : vector<2xf32> into vector<4xf32>
  %5 = vector.shuffle %v, %3 [5, -1, 0] : vector<4xf32>, vector<2xf32>
  %6 = vector.interleave %3, %3 : vector<2xf32> -> vector<4xf32>
  %7:2 = vector.deinterleave %6 : vector<4xf32> -> vector<2xf32>
  %8 = vector.bitcast %v : vector<4xf32> to vector<8xi16>
  %9 = vector.shape_cast %0 : vector<2x4xf32> to vector<8xf32>
  %10 = vector.transpose %0, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %11 = vector.fma %v, %v, %v : vector<4xf32>
  %12 = vector.reduction <maximumf>, %v, %x fastmath<reassoc> : vector<4xf32> into f32
  %13:2 = vector.to_elements %3 : vector<2xf32>
  %14 = vector.from_elements %13#1, %x : vector<2xf32>
  %15 = vector.step : vector<4xindex>
  %mask = vector.create_mask %n : vector<4xi1>
  %16 = vector.constant_mask [3] : vector<4xi1>
  %17 = vector.maskedload %m[%n, %n], %mask, %v : memref<8x4xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%n, %n], %mask, %v : memref<8x4xf32>, vector<4xi1>, vector<4xf32>
  %18 = vector.transfer_read %m[%n, %n], %x, %mask : memref<8x4xf32>, vector<4xf32>
  vector.transfer_write %v, %m[%n, %n] {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : vector<4xf32>, memref<8x4xf32>
  vector.print %v : vector<4xf32> punctuation <comma>
  vector.print str "done"
  return
}
#dot = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}
func.func @products(%m: memref<8xf32>, %n: index, %v: vector<2xf32>, %at: vector<2xi32>, %mask: vector<2xi1>) {
  %0 = vector.gather %m[%n] [%at], %mask, %v : memref<8xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  vector.scatter %m[%n] [%at], %mask, %v : memref<8xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32>
  %1 = vector.outerproduct %v, %0 : vector<2xf32>, vector<2xf32>
  %2 = vector.outerproduct %v, %0, %1 : vector<2xf32>, vector<2xf32>
  %3 = vector.contract #dot %2, %v, %0 : vector<2x2xf32>, vector<2xf32> into vector<2xf32>
  %4 = vector.multi_reduction <mul>, %2, %3 [0] : vector<2x2xf32> to vector<2xf32>
  return
}
