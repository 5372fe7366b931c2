// RUN: translate --no-implicit-module --serialize-spirv --spirv-emit-debug-info | translate --deserialize-spirv --spirv-structurize-control-flow=false --mlir-print-debuginfo --mlir-print-local-scope
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @f(%flag: i1) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %flag, ^then, ^merge
    ^then:
      %not = spirv.LogicalNot %flag : i1 loc("f.comp":7:3)
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
}
