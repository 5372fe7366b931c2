// RUN: opt --convert-arith-to-spirv

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Int64], []>, #spirv.resource_limits<>>} {
  // The bits above an emulated byte are cleared or filled before anything reads them.
  func.func @bytes(%a: i8, %b: i8) {
    %0 = arith.uitofp %a : i8 to f32
    %1 = arith.extsi %a : i8 to i64
    %2 = arith.cmpi eq, %a, %b : i8
    %3 = arith.shrui %a, %b : i8
    %low, %high = arith.mului_extended %a, %b : i8
    return
  }
  func.func @divisions(%a: i32, %b: i32) {
    %0 = arith.remsi %a, %b : i32
    %1 = arith.floordivsi %a, %b : i32
    %2 = arith.ceildivui %a, %b : i32
    return
  }
  func.func @booleans(%p: i1, %q: i1, %i: index, %v: vector<2xf32>, %w: vector<2xf32>) {
    %0 = arith.addi %p, %q : i1
    %1 = arith.index_cast %i : index to i1
    %2 = arith.index_cast %p : i1 to index
    %3 = arith.sitofp %p : i1 to f32
    %4 = arith.select %p, %v, %w : vector<2xf32>
    return
  }
}
