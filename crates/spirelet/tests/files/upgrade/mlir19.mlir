// RUN: opt
func.func @chains(%i: i32, %p: !spirv.ptr<!spirv.struct<(i32, !spirv.matrix<2 x vector<3xf32>>)>, Private>) {
  %one = spirv.Constant 1 : i32
  %0 = spirv.AccessChain %p[%one, %i] : !spirv.ptr<!spirv.struct<(i32, !spirv.matrix<2 x vector<3xf32>>)>, Private>, i32, i32
  %1 = spirv.PtrAccessChain %0[%i, %i] : !spirv.ptr<vector<3xf32>, Private>, i32, i32
  %2 = spirv.AccessChain %0[%i] : !spirv.ptr<vector<3xf32>, Private>, i32 -> !spirv.ptr<f32, Private>
  return
}
func.func @groups(%x: f32, %lanes: !spirv.ptr<i32, CrossWorkgroup>, %format: !spirv.ptr<i8, UniformConstant>) {
  %two = spirv.Constant 2 : i32
  %0 = spirv.GroupNonUniformFAdd "Subgroup" "InclusiveScan" %x : f32
  %1 = spirv.GroupNonUniformFMul "Subgroup" "ClusteredReduce" %x cluster_size(%two) : f32
  %2 = spirv.INTEL.SubgroupBlockRead "CrossWorkgroup" %lanes : vector<2xi32>
  %3 = spirv.CL.printf %format, %x, %two : (!spirv.ptr<i8, UniformConstant>, (f32, i32)) -> i32
  %4 = vector.splat %x : vector<2xf32>
  return
}
!texture = !spirv.sampled_image<!spirv.image<f32, Dim2D, IsDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
func.func @gather(%t: !texture, %uv: vector<2xf32>, %depth: f32) {
  %0 = spirv.ImageDrefGather %t : !texture, %uv : vector<2xf32>, %depth : f32 -> vector<4xf32>
  return
}
