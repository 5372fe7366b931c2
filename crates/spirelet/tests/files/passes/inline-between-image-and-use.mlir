// RUN: opt --inline --symbol-dce | export | import
// The image and the sampler are loaded and combined again after the inlined selection.
!Image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @image bind(0, 0) : !spirv.ptr<!Image, UniformConstant>
  spirv.GlobalVariable @sampler bind(0, 1) : !spirv.ptr<!spirv.sampler, UniformConstant>
  spirv.GlobalVariable @uv {location = 0 : i32} : !spirv.ptr<vector<2xf32>, Input>
  spirv.GlobalVariable @color {location = 0 : i32} : !spirv.ptr<vector<4xf32>, Output>

  spirv.func @inside() -> vector<2xf32> "None" {
    %p = spirv.mlir.addressof @uv : !spirv.ptr<vector<2xf32>, Input>
    %uv = spirv.Load "Input" %p : vector<2xf32>
    %u = spirv.CompositeExtract %uv[0 : i32] : vector<2xf32>
    %lost = spirv.IsNan %u : f32
    spirv.mlir.selection {
      spirv.BranchConditional %lost, ^stop, ^merge
    ^stop:
      spirv.Kill
    ^merge:
      spirv.mlir.merge
    }
    spirv.ReturnValue %uv : vector<2xf32>
  }

  spirv.func @main() "None" {
    %a = spirv.mlir.addressof @image : !spirv.ptr<!Image, UniformConstant>
    %b = spirv.mlir.addressof @sampler : !spirv.ptr<!spirv.sampler, UniformConstant>
    %image = spirv.Load "UniformConstant" %a : !Image
    %sampler = spirv.Load "UniformConstant" %b : !spirv.sampler
    %both = "spirv.SampledImage"(%image, %sampler) : (!Image, !spirv.sampler) -> !spirv.sampled_image<!Image>
    %at = spirv.FunctionCall @inside() : () -> vector<2xf32>
    %texel = "spirv.ImageSampleImplicitLod"(%both, %at) : (!spirv.sampled_image<!Image>, vector<2xf32>) -> vector<4xf32>
    %out = spirv.mlir.addressof @color : !spirv.ptr<vector<4xf32>, Output>
    spirv.Store "Output" %out, %texel : vector<4xf32>
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @main, @uv, @color
  spirv.ExecutionMode @main "OriginUpperLeft"
}
