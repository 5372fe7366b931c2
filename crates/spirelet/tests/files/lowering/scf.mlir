// RUN: opt --split-input-file --convert-scf-to-spirv

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @conditional(%c: i1, %a: f32, %b: f32) -> f32 {
    %0:2 = scf.if %c -> (f32, f32) {
      scf.yield %a, %b : f32, f32
    } else {
      %sum = arith.addf %a, %b : f32
      scf.yield %sum, %a : f32, f32
    }
    return %0#1 : f32
  }
  func.func @doubling(%limit: index) -> index {
    %one = arith.constant 1 : index
    %0 = scf.while (%n = %one) : (index) -> index {
      %more = arith.cmpi ult, %n, %limit : index
      scf.condition(%more) %n : index
    } do {
    ^bb0(%n: index):
      %twice = arith.addi %n, %n : index
      scf.yield %twice : index
    }
    return %0 : index
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  // With no iteration, the result is %start.
  func.func @maybe_empty(%from: index, %to: index, %step: index, %start: f32) -> f32 {
    %0 = scf.for %i = %from to %to step %step iter_args(%x = %start) -> f32 {
      %square = arith.mulf %x, %x : f32
      scf.yield %square : f32
    }
    return %0 : f32
  }
  func.func @switch(%i: index, %a: i32, %b: i32) -> i32 {
    %0 = scf.index_switch %i -> i32
    case 7 {
      scf.yield %a : i32
    }
    default {
      scf.yield %b : i32
    }
    return %0 : i32
  }
}
