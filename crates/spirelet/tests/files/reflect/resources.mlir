// RUN: reflect
// Each kind of descriptor, and inputs that take several locations or part of one.
!Color = !spirv.image<f32, Dim2D, NoDepth, Arrayed, SingleSampled, NeedSampler, Unknown>
!Push = !spirv.ptr<!spirv.struct<(vector<2xf32> [64], si32 [72])>, PushConstant>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @maps bind(1, 0) : !spirv.ptr<!spirv.rtarray<!spirv.sampled_image<!Color>>, UniformConstant>
  spirv.GlobalVariable @plain bind(0, 0) : !spirv.ptr<!spirv.array<2 x !spirv.array<3 x !Color>>, UniformConstant>
  spirv.GlobalVariable @normals bind(0, 1) {non_readable} : !spirv.ptr<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rg16Snorm>, UniformConstant>
  spirv.GlobalVariable @texels bind(0, 2) {non_writable} : !spirv.ptr<!spirv.image<i32, Buffer, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgb10a2ui>, UniformConstant>
  spirv.GlobalVariable @table bind(0, 3) : !spirv.ptr<!spirv.image<f32, Buffer, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, UniformConstant>
  spirv.GlobalVariable @camera bind(0, 4) : !spirv.ptr<!spirv.struct<(!spirv.matrix<4 x vector<4xf32>>, f32)>, Uniform>
  spirv.GlobalVariable @old bind(0, 5) : !spirv.ptr<!spirv.struct<(i32, !spirv.rtarray<vector<3xf32>>), BufferBlock>, Uniform>
  spirv.GlobalVariable @push : !Push
  spirv.GlobalVariable @model {location = 0 : i32} : !spirv.ptr<!spirv.matrix<4 x vector<3xf32>>, Input>
  spirv.GlobalVariable @wide {location = 4 : i32} : !spirv.ptr<vector<3xf64>, Input>
  spirv.GlobalVariable @joint {location = 6 : i32, component = 2 : i32} : !spirv.ptr<vector<2xsi32>, Input>
  spirv.GlobalVariable @pair {location = 1 : i32} : !spirv.ptr<!spirv.struct<(!spirv.array<2 x f32>, i32)>, Output>
  spirv.func @main() "None" {
    %push = spirv.mlir.addressof @push : !Push
    %all = spirv.Load "PushConstant" %push : !spirv.struct<(vector<2xf32> [64], si32 [72])>
    spirv.Return
  }
  spirv.EntryPoint "Vertex" @main, @model, @wide, @joint, @pair
}
