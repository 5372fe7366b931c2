// RUN: opt --convert-vector-to-spirv
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @lanes(%v: vector<4xf32>, %one: vector<1xf32>, %pair: vector<2xf32>, %x: f32, %n: index) {
    %0 = vector.broadcast %x : f32 to vector<4xf32>
    %1 = vector.extract %v[%n] : f32 from vector<4xf32>
    %2 = vector.insert %x, %v[2] : f32 into vector<4xf32>
    %3 = vector.shuffle %v, %one [4, -1, 1] : vector<4xf32>, vector<1xf32>
    %4 = vector.insert_strided_slice %pair, %v {offsets = [1], strides = [1]} : vector<2xf32> into vector<4xf32>
    %5:2 = vector.deinterleave %v : vector<4xf32> -> vector<2xf32>
    %6 = vector.step : vector<2xindex>
    return
  }
  func.func @reductions(%v: vector<2xf32>, %x: f32, %bytes: vector<2xi8>, %flags: vector<2xi1>) {
    %0 = vector.reduction <add>, %v, %x : vector<2xf32> into f32
    %1 = vector.reduction <maximumf>, %v : vector<2xf32> into f32
    %2 = vector.reduction <maximumf>, %v fastmath<nnan> : vector<2xf32> into f32
    %3 = vector.reduction <minui>, %bytes : vector<2xi8> into i8
    %4 = vector.reduction <or>, %flags : vector<2xi1> into i1
    return
  }
  func.func @memory(%m: memref<8xf32, #spirv.storage_class<StorageBuffer>>, %packed: memref<8xi8, #spirv.storage_class<StorageBuffer>>, %n: index) {
    %0 = vector.load %m[%n] : memref<8xf32, #spirv.storage_class<StorageBuffer>>, vector<4xf32>
    vector.store %0, %m[%n] : memref<8xf32, #spirv.storage_class<StorageBuffer>>, vector<4xf32>
    %2 = vector.load %packed[%n] : memref<8xi8, #spirv.storage_class<StorageBuffer>>, vector<4xi8>
    return
  }
}
