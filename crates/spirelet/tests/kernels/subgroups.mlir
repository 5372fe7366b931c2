// Reductions and shuffles among four lanes, which any subgroup has.
// array: i2 [4] 3 -8 5 2
// array: f2 [4] 1.5 nan -2 4
// array: i2 [4,10] 0
// becomes: 2 -8 -5 15 -8 -8 -1 -8 -8 3 2 -8 -5 -16 3 5 3 -8 5 3 2 -8 7 15 2 2 -8 -8 2 3 2 -8 7 -16
//   5 -1 5 -8 3 3
// array: f2 [4,2] 0
// becomes: 4 nan 4 nan 4 nan 4 nan
gpu.module @kernels {
  gpu.func @subgroups(
      %x: memref<4xi16>,
      %h: memref<4xf16>,
      %y: memref<4x10xi16>,
      %z: memref<4x2xf16>
  ) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %four = arith.constant 4 : i32
    %none = arith.constant -1 : i16
    %lane = gpu.lane_id
    %v = memref.load %x[%lane] : memref<4xi16>
    %sum = gpu.subgroup_reduce add %v : (i16) -> i16
    %least = gpu.subgroup_reduce minsi %v : (i16) -> i16
    %pair = gpu.subgroup_reduce add %v cluster(size = 2) : (i16) -> i16
    %apart = gpu.subgroup_reduce mul %v cluster(size = 2, stride = 2) : (i16) -> i16
    %xor, %has_xor = gpu.shuffle xor %v, %one, %four : i16
    %down, %has_down = gpu.shuffle down %v, %one, %four : i16
    %up, %has_up = gpu.shuffle up %v, %one, %four : i16
    %second, %has_second = gpu.shuffle idx %v, %one, %four : i16
    %turned, %has_turned = gpu.rotate %v, 1, 4 : i16
    %first = gpu.subgroup_broadcast %v, first_active_lane : i16
    %after = arith.select %has_down, %down, %none : i16
    %before = arith.select %has_up, %up, %none : i16
    %all = vector.from_elements %sum, %least, %pair, %apart, %xor, %after, %before, %second, %turned, %first
        : vector<10xi16>
    vector.store %all, %y[%lane, %c0] : memref<4x10xi16>, vector<10xi16>
    %f = memref.load %h[%lane] : memref<4xf16>
    %number = gpu.subgroup_reduce maxnumf %f : (f16) -> f16
    %nan = gpu.subgroup_reduce maximumf %f : (f16) -> f16
    memref.store %number, %z[%lane, %c0] : memref<4x2xf16>
    memref.store %nan, %z[%lane, %c1] : memref<4x2xf16>
    gpu.return
  }
}
