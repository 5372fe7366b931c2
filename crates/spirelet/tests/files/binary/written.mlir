// RUN: export | import | export | import
// What written text has and a binary cannot: `ui32` beside `i32`, a symbol used before its
// definition, a variable inside a loop, a region in a loop's header, and two edges to one block.
spirv.module Logical GLSL450 {
  spirv.SpecConstantComposite @pair (@size, @size) : vector<2xi32>
  spirv.SpecConstant @size spec_id(0) = 4 : i32
  spirv.func @count(%limit: i32, %wide: vector<2xui32>, %same: vector<2xi32>, %early: i1) -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    %total = spirv.mlir.loop -> i32 {
      spirv.Branch ^header(%zero : i32)
    ^header(%i: i32):
      %fresh = spirv.Variable init(%zero) : !spirv.ptr<i32, Function>
      spirv.mlir.selection {
        spirv.BranchConditional %early, ^then, ^join
      ^then:
        spirv.Store "Function" %fresh, %limit : i32
        spirv.Branch ^join
      ^join:
        spirv.mlir.merge
      }
      %more = spirv.SLessThan %i, %limit : i32
      spirv.BranchConditional %more, ^next, ^end
    ^next:
      %step = spirv.mlir.referenceof @size : i32
      %later = spirv.IAdd %i, %step : i32
      spirv.Branch ^header(%later : i32)
    ^end:
      spirv.mlir.merge %i : i32
    }
    %chosen = spirv.mlir.selection -> i32 {
      spirv.BranchConditional %early, ^join(%zero : i32), ^join(%total : i32)
    ^join(%either: i32):
      spirv.mlir.merge %either : i32
    }
    spirv.ReturnValue %chosen : i32
  }
}
