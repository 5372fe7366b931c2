// RUN: opt --strip-debuginfo --spirv-promote-to-replicated-constants --inline --readable | export | import
!input = !spirv.image<f32, SubpassData, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>
spirv.module Logical GLSL450 {
  spirv.func @elsewhere() "None" attributes {
    linkage_attributes = #spirv.linkage_attributes<linkage_name = "elsewhere", linkage_type = <Import>>}

  spirv.func @subpass_coordinate_stays_plain(%image: !input) -> vector<4xf32> "None" {
    %origin = spirv.Constant dense<0> : vector<2xi32>
    %texel = spirv.ImageRead %image, %origin : !input, vector<2xi32> -> vector<4xf32>
    spirv.ReturnValue %texel : vector<4xf32>
  }

  spirv.func @counter() -> i32 "None" attributes {sym_visibility = "private"} {
    %start = spirv.Constant 3 : i32
    %count = spirv.Variable init(%start) : !spirv.ptr<i32, Function>
    %0 = spirv.Load "Function" %count : i32
    spirv.ReturnValue %0 : i32
  }

  spirv.func @initializer_becomes_a_store() -> i32 "None" {
    spirv.FunctionCall @elsewhere() : () -> ()
    %0 = spirv.FunctionCall @counter() : () -> i32
    spirv.ReturnValue %0 : i32
  }
}
