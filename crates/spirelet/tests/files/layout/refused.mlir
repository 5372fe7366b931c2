// RUN: opt --decorate-spirv-composite-type-layout=rules=std140
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @overlap : !spirv.ptr<!spirv.struct<(f64 [0], f32 [4])>, StorageBuffer>
  spirv.GlobalVariable @misaligned : !spirv.ptr<!spirv.struct<(f32 [0], vector<4xf32> [4])>, StorageBuffer>
  spirv.GlobalVariable @tight : !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32, stride=4>)>, StorageBuffer>
  spirv.GlobalVariable @unbounded : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32>, f32)>, StorageBuffer>
  spirv.GlobalVariable @logical : !spirv.ptr<!spirv.struct<(!spirv.ptr<f32, Private>)>, StorageBuffer>
  spirv.GlobalVariable @huge : !spirv.ptr<!spirv.struct<(!spirv.array<1000000000 x f32>, f32)>, StorageBuffer>
}
