// RUN: opt --split-input-file
spirv.func @f(%a: f32) "None" {
  %0 = spirv.IAdd %a, %a : f32
  spirv.Return
}
// -----
spirv.func @f(%a: i32) "None" {
  %0 = spirv.FMul %a, %a : i32
  spirv.Return
}
// -----
spirv.func @f(%a: i1) "None" {
  %0 = spirv.BitwiseAnd %a, %a : i1
  spirv.Return
}
// -----
spirv.func @f(%a: i32, %b: i64) "None" {
  %0 = "spirv.IAdd"(%a, %b) : (i32, i64) -> i32
  spirv.Return
}
// -----
spirv.func @f(%a: i32) "None" {
  %0 = "spirv.IAdd"(%a) : (i32) -> i32
  spirv.Return
}
// -----
spirv.func @f(%a: vector<5xf32>) "None" {
  %0 = spirv.GL.Sqrt %a : vector<5xf32>
  spirv.Return
}
// -----
spirv.func @f(%a: i32) "None" {
  %0 = spirv.IAddCarry %a, %a : i32
  spirv.Return
}
// -----
spirv.func @f(%a: i32) "None" {
  %0 = spirv.SDot %a, %a : i32 -> i32
  spirv.Return
}
// -----
spirv.func @f(%m: !spirv.matrix<2 x vector<3xf32>>, %v: vector<3xf32>) "None" {
  %0 = spirv.MatrixTimesVector %m, %v : !spirv.matrix<2 x vector<3xf32>>, vector<3xf32> -> vector<3xf32>
  spirv.Return
}
// -----
spirv.func @f(%c: vector<2xi1>, %a: f32) "None" {
  %0 = spirv.Select %c, %a, %a : vector<2xi1>, f32
  spirv.Return
}
// -----
spirv.func @f(%a: f32) "None" {
  %0 = spirv.GL.FrexpStruct %a : f32 -> !spirv.struct<(f32, i64)>
  spirv.Return
}
// -----
spirv.func @f(%a: f32) "None" {
  %0 = spirv.Bitcast %a : f32 to i16
  spirv.Return
}
// -----
spirv.func @f(%a: f32) "None" {
  %0 = spirv.Bitcast %a : f32 to f32
  spirv.Return
}
// -----
spirv.func @f(%a: i32) "None" {
  %0 = spirv.SConvert %a : i32 to si32
  spirv.Return
}
// -----
spirv.module Logical GLSL450 {
  spirv.func @f(%p: !spirv.ptr<i32, Function>) "None" {
    %0 = spirv.ConvertPtrToU %p : !spirv.ptr<i32, Function> to i64
    spirv.Return
  }
}
// -----
spirv.func @f(%p: !spirv.ptr<i32, Function>) "None" {
  %0 = spirv.AtomicIIncrement <Device> <Acquire|Release> %p : !spirv.ptr<i32, Function>
  spirv.Return
}
// -----
spirv.func @f(%a: i32) "None" {
  %0 = spirv.AtomicIIncrement <Device> <None> %a : i32
  spirv.Return
}
// -----
spirv.func @f() "None" {
  "spirv.MemoryBarrier"() : () -> ()
  spirv.Return
}
// -----
spirv.func @f() "None" {
  %0 = spirv.GroupNonUniformElect <Device> : i1
  spirv.Return
}
// -----
spirv.func @f(%a: i32) "None" {
  %0 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %a : i32 -> i32
  spirv.Return
}
// -----
spirv.func @f(%a: i32) "None" {
  %0 = spirv.Constant 3 : i32
  %1 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %a cluster_size(%0) : i32, i32 -> i32
  spirv.Return
}
// -----
spirv.func @f(%s: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %v: f32) "None" {
  %0 = spirv.ImageSampleExplicitLod %s, %v : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, f32 -> vector<4xf32>
  spirv.Return
}
// -----
spirv.func @f(%s: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %v: f32) "None" {
  %0 = spirv.ImageSampleImplicitLod %s, %v ["Bias"] : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, f32 -> vector<4xf32>
  spirv.Return
}
// -----
spirv.func @f(%i: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>) "None" {
  %0 = spirv.ImageQuerySize %i : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown> -> vector<2xi32>
  spirv.Return
}
// -----
spirv.func @f(%a: !spirv.coopmatrix<8x8xf16, Subgroup, MatrixA>, %b: !spirv.coopmatrix<4x8xf16, Subgroup, MatrixB>, %c: !spirv.coopmatrix<8x8xf16, Subgroup, MatrixAcc>) "None" {
  %0 = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c : !spirv.coopmatrix<8x8xf16, Subgroup, MatrixA>, !spirv.coopmatrix<4x8xf16, Subgroup, MatrixB> -> !spirv.coopmatrix<8x8xf16, Subgroup, MatrixAcc>
  spirv.Return
}
// -----
spirv.func @f(%a: f32) "None" {
  %0 = spirv.CompositeConstruct %a, %a : (f32, f32) -> vector<3xf32>
  spirv.Return
}
// -----
spirv.func @f(%v: vector<2xf32>) "None" {
  %0 = spirv.CompositeExtract %v[2 : i32] : vector<2xf32>
  spirv.Return
}
// -----
spirv.func @f(%v: vector<2xf32>) "None" {
  %0 = spirv.VectorShuffle [0 : i32, 4 : i32] %v, %v : vector<2xf32>, vector<2xf32> -> vector<2xf32>
  spirv.Return
}
// -----
spirv.func @f(%p: !spirv.ptr<i32, Function>) "None" {
  %0 = spirv.Load "Function" %p ["Aligned"] : i32
  spirv.Return
}
// -----
spirv.func @f(%p: !spirv.ptr<i32, Function>) "None" {
  %0 = spirv.Load "Function" %p ["Aligned", 3] : i32
  spirv.Return
}
// -----
spirv.func @f(%p: !spirv.ptr<!spirv.struct<(i32)>, Function>, %i: i32) "None" {
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(i32)>, Function>, i32 -> !spirv.ptr<i32, Function>
  spirv.Return
}
// -----
spirv.func @f() "None" {
  %0 = spirv.Variable : f32
  spirv.Return
}
// -----
spirv.func @f(%a: i32) "None" {
  %0 = spirv.Variable init(%a) : !spirv.ptr<i32, Function>
  spirv.Return
}
// -----
spirv.func @f() "None" {
  %0 = spirv.Constant dense<1> : tensor<3xi32> : !spirv.array<4 x i32>
  spirv.Return
}
// -----
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @color : !spirv.ptr<f32, Output>
  spirv.func @f() "None" {
    %0 = spirv.mlir.addressof @colour : !spirv.ptr<f32, Output>
    spirv.Return
  }
}
// -----
spirv.module Logical GLSL450 {
  spirv.SpecConstant @a = 1 : i32
  spirv.SpecConstantComposite @b (@a, @a) : vector<2xf32>
}
// -----
spirv.module Logical GLSL450 {
  spirv.func @f(%a: i32) "None" {
    spirv.FunctionCall @f() : () -> ()
    spirv.Return
  }
}
// -----
spirv.module Logical GLSL450 {
  spirv.func @f() "None"
}
// -----
spirv.module Logical GLSL450 {
  spirv.EntryPoint "Vertex" @main
}
// -----
spirv.func @f() -> f32 "None" {
  spirv.Return
}
// -----
spirv.func @f() "None" {
  spirv.mlir.selection {
    spirv.mlir.merge
  }
  spirv.Return
}
// -----
spirv.func @f() "None" {
  spirv.mlir.loop {
    spirv.Branch ^header
^header:
    spirv.Branch ^latch
^latch:
    spirv.Branch ^merge
^merge:
    spirv.mlir.merge
  }
  spirv.Return
}
// -----
spirv.func @f(%a: i8) "None" {
  spirv.Switch %a : i8, [default: ^end, 256: ^end]
^end:
  spirv.Return
}
// -----
spirv.func @f(%a: f32 {spirv.interface_var_abi = 1}) "None" {
  spirv.Return
}
