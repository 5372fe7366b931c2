// RUN: opt --split-input-file --convert-arith-to-spirv

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Shader, Int16, Int64, Float16], []>, #spirv.resource_limits<>>} {
  func.func @integers(%a: i32, %b: i32, %v: vector<2xi64>, %i: index) -> (i32, index) {
    %0 = arith.addi %a, %b overflow<nsw> : i32
    %1 = arith.divui %0, %b : i32
    %2 = arith.maxsi %1, %a : i32
    %3 = arith.shrsi %v, %v : vector<2xi64>
    %sum, %carry = arith.addui_extended %a, %b : i32, i1
    %low, %high = arith.mulsi_extended %v, %v : vector<2xi64>
    %4 = arith.index_cast %2 : i32 to index
    %5 = arith.muli %4, %i : index
    %zero = arith.constant 0 : i32
    %same = arith.addi %2, %zero : i32
    return %same, %5 : i32, index
  }
  func.func @floats(%x: f32, %y: f32, %one: vector<1xf32>) -> vector<1xf32> {
    %0 = arith.minimumf %x, %y : f32
    %1 = arith.maxnumf %x, %y : f32
    %2 = arith.maxnumf %x, %y fastmath<nnan> : f32
    %3 = arith.cmpf ord, %x, %y : f32
    %4 = arith.truncf %x toward_zero : f32 to f16
    %5 = arith.negf %one : vector<1xf32>
    return %5 : vector<1xf32>
  }
  func.func @booleans(%p: i1, %q: i1, %n: i16) {
    %0 = arith.xori %p, %q : i1
    %1 = arith.cmpi ult, %p, %q : i1
    %2 = arith.extsi %p : i1 to i64
    %3 = arith.uitofp %p : i1 to f32
    %4 = arith.trunci %n : i16 to i1
    return
  }
  func.func @constants() {
    %0 = arith.constant -3 : i8
    %1 = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xindex>
    %2 = arith.constant dense<0.5> : vector<1xf16>
    %3 = arith.constant 1.5 : bf16
    return
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel], []>, #spirv.resource_limits<>>} {
  func.func @opencl(%a: i32, %b: i32, %x: f32, %y: f32) {
    %0 = arith.minui %a, %b : i32
    %1 = arith.minnumf %x, %y : f32
    %2 = arith.cmpf uno, %x, %y : f32
    return
  }
}
