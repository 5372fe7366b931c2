// RUN: opt --canonicalize=region-simplify=aggressive
func.func @dead_cycle_and_twin_blocks(%c: i1, %p: !spirv.ptr<i32, Function>, %a: i32, %b: i32) {
  spirv.Branch ^again(%a : i32)
^again(%count: i32):
  %next = spirv.IAdd %count, %b : i32
  spirv.BranchConditional %c, ^again(%next : i32), ^choose
^unreachable:
  %own = spirv.Not %own : i32
  spirv.Branch ^choose
^choose:
  spirv.BranchConditional %c, ^left, ^right
^left:
  spirv.Store "Function" %p, %a : i32
  spirv.Return
^right:
  spirv.Store "Function" %p, %b : i32
  spirv.Return
}

spirv.module Logical GLSL450 {
  spirv.func @unreachable_continue_block_stays() "None" {
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      spirv.Branch ^merge
    ^continue:
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.func @two_stores(%c: i1, %p: !spirv.ptr<vector<2xf32>, Function>, %a: vector<2xf32>, %b: vector<2xf32>) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^yes:
      spirv.Store "Function" %p, %a : vector<2xf32>
      spirv.Branch ^merge
    ^no:
      spirv.Store "Function" %p, %b : vector<2xf32>
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.func @specialized_operation_keeps_its_op() -> i32 "None" {
    %two = spirv.Constant 2 : i32
    %0 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%two, %two) : (i32, i32) -> i32
    spirv.ReturnValue %0 : i32
  }
}
