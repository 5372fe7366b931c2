// RUN: opt --convert-func-to-spirv --convert-cf-to-spirv

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @pick(%c: i1, %a: index, %b: index) -> index {
    cf.cond_br %c, ^done(%a : index), ^other
  ^other:
    %sum = arith.addi %a, %b : index
    cf.br ^done(%sum : index)
  ^done(%result: index):
    return %result : index
  }
  func.func @caller(%c: i1, %a: index) -> (index, index) {
    %0 = call @pick(%c, %a, %a) : (i1, index, index) -> index
    return %0, %0 : index, index
  }
}
