// RUN: opt --convert-index-to-spirv
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @indices(%a: index, %b: index, %byte: i8) {
    %0 = index.sizeof
    %1 = index.constant 4294967297
    %2 = index.floordivs %a, %b
    %3 = index.ceildivu %a, %b
    %4 = index.cmp ule(%a, %b)
    %5 = index.casts %byte : i8 to index
    %6 = index.castu %a : index to ui32
    return
  }
}
