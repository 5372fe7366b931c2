// RUN: opt --inline=early-returns --symbol-dce | export | import
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @level {location = 0 : i32} : !spirv.ptr<f32, Output>

  spirv.func @limit(%x: f32) -> f32 "None" {
    %one = spirv.Constant 1.0 : f32
    %over = spirv.FOrdGreaterThan %x, %one : f32
    spirv.mlir.selection {
      spirv.BranchConditional %over, ^early, ^merge
    ^early:
      spirv.ReturnValue %one : f32
    ^merge:
      spirv.mlir.merge
    }
    spirv.ReturnValue %x : f32
  }

  spirv.func @discard_if(%c: i1) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^stop, ^merge
    ^stop:
      spirv.Kill
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.func @kept() "DontInline" {
    spirv.Return
  }

  spirv.func @main() "None" {
    %p = spirv.mlir.addressof @level : !spirv.ptr<f32, Output>
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      %x = spirv.Load "Output" %p : f32
      %y = spirv.FunctionCall @limit(%x) : (f32) -> f32
      %again = spirv.FOrdLessThan %y, %x : f32
      spirv.BranchConditional %again, ^continue, ^merge
    ^continue:
      spirv.Store "Output" %p, %y : f32
      spirv.FunctionCall @discard_if(%again) : (i1) -> ()
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.FunctionCall @kept() : () -> ()
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @main, @level
  spirv.ExecutionMode @main "OriginUpperLeft"
}
