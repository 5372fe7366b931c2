// RUN: export | import
// Without Float16, a half may be loaded and widened, but may not have a name.
!Buffer = !spirv.ptr<!spirv.struct<(f16)>, PushConstant>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @constants : !Buffer
  spirv.func @read() -> f32 "None" {
    %constants = spirv.mlir.addressof @constants : !Buffer
    %0 = spirv.Constant 0 : i32
    %pointer = spirv.AccessChain %constants[%0] : !Buffer, i32 -> !spirv.ptr<f16, PushConstant>
    %half = spirv.Load "PushConstant" %pointer : f16
    %wide = spirv.FConvert %half : f16 to f32
    spirv.ReturnValue %wide : f32
  }
}
