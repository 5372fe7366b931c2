// RUN: opt --spirv-canonicalize-gl --spirv-rewrite-inserts --spirv-webgpu-prepare --spirv-promote-to-replicated-constants
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.SpecConstant @side = 8 : i32
  spirv.SpecConstantComposite @square (@side, @side) : vector<2xi32>

  spirv.func @bounded(%x: i32, %low: i32, %high: i32) -> i32 "None" {
    %0 = spirv.ULessThanEqual %low, %x : i32
    %1 = spirv.Select %0, %x, %low : i1, i32
    %2 = spirv.ULessThanEqual %1, %high : i32
    %3 = spirv.Select %2, %1, %high : i1, i32
    spirv.ReturnValue %3 : i32
  }

  spirv.func @mixed_orders_are_no_clamp(%x: i32, %low: i32, %high: i32) -> i32 "None" {
    %0 = spirv.SLessThan %low, %x : i32
    %1 = spirv.Select %0, %x, %low : i1, i32
    %2 = spirv.ULessThan %1, %high : i32
    %3 = spirv.Select %2, %1, %high : i1, i32
    spirv.ReturnValue %3 : i32
  }

  spirv.func @filled(%x: f32, %y: f32) -> vector<2xf32> "None" {
    %empty = spirv.Undef : vector<2xf32>
    %0 = spirv.CompositeInsert %x, %empty[0 : i32] : f32 into vector<2xf32>
    %1 = spirv.CompositeInsert %y, %0[1 : i32] : f32 into vector<2xf32>
    spirv.ReturnValue %1 : vector<2xf32>
  }

  spirv.func @carry(%a: vector<2xi32>, %b: vector<2xi32>) -> !spirv.struct<(vector<2xi32>, vector<2xi32>)> "None" {
    %0 = spirv.IAddCarry %a, %b : !spirv.struct<(vector<2xi32>, vector<2xi32>)>
    spirv.ReturnValue %0 : !spirv.struct<(vector<2xi32>, vector<2xi32>)>
  }
}
