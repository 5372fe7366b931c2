// RUN: layout
!Light = !spirv.struct<Light, (vector<3xf32>, f32, vector<3xf32>)>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @scene bind(0, 1) : !spirv.ptr<!spirv.struct<(f32, !spirv.matrix<2 x vector<3xf32>> [RowMajor], !spirv.array<8 x !Light>)>, Uniform>
  spirv.GlobalVariable @points bind(1, 0) : !spirv.ptr<!spirv.array<2 x !spirv.struct<(i8, !spirv.rtarray<vector<3xf32>>)>>, StorageBuffer>
}
