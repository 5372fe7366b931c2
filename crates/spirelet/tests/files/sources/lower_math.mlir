// RUN: opt --convert-math-to-spirv --split-input-file
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Float64], []>, #spirv.resource_limits<>>} {
  func.func @functions(%x: f32, %i: i32) {
    %0 = math.exp2 %x : f32
    %1 = math.log1p %x : f32
    %2 = math.log10 %x : f32
    %3 = math.round %x : f32
    %4 = math.isfinite %x : f32
    %5 = math.erf %x : f32
    %6:2 = math.sincos %x : f32
    %7 = math.powf %x, %x : f32
    %8 = math.ctlz %i : i32
    return
  }
  func.func @awkward_types(%d: f64, %b: i8, %t: tensor<2xf32>, %v: vector<2xf32>) {
    %0 = math.exp %d : f64
    %1 = math.sqrt %d : f64
    %2 = math.absi %b : i8
    %3 = math.absf %t : tensor<2xf32>
    %4 = math.copysign %v, %v : vector<2xf32>
    return
  }
}
// -----
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Kernel], []>, #spirv.resource_limits<>>} {
  func.func @functions(%x: f32, %i: i32) {
    %0 = math.exp2 %x : f32
    %1 = math.log1p %x : f32
    %2 = math.log10 %x : f32
    %3 = math.round %x : f32
    %4 = math.isfinite %x : f32
    %5 = math.erf %x : f32
    %6:2 = math.sincos %x : f32
    %7 = math.powf %x, %x : f32
    %8 = math.ctlz %i : i32
    return
  }
}
