// RUN: opt --inline --symbol-dce | export | import
// The header stops being its own continue target once it holds a selection.
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @last : !spirv.ptr<i32, Private>

  spirv.func @keep_if(%x: i32, %c: i1) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^keep, ^merge
    ^keep:
      %p = spirv.mlir.addressof @last : !spirv.ptr<i32, Private>
      spirv.Store "Private" %p, %x : i32
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.func @main() "None" {
    %one = spirv.Constant 1 : i32
    %five = spirv.Constant 5 : i32
    spirv.Branch ^loop(%one : i32)
  ^loop(%i: i32):
    %again = spirv.ULessThan %i, %five : i32
    spirv.FunctionCall @keep_if(%i, %again) : (i32, i1) -> ()
    %next = spirv.IAdd %i, %one : i32
    %done = "spirv.LoopMerge"() : () -> none
    spirv.BranchConditional %again, ^loop(%next : i32), ^done
  ^done:
    "spirv.mlir.label"(%done) : (none) -> ()
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
