// RUN: opt --canonicalize | export | import
// As MLIR 23 writes them: the numbers fill one column after another.
!matrix = !spirv.matrix<2 x vector<2xf32>>
spirv.module Logical GLSL450 {
  spirv.func @whole() -> !matrix "None" {
    %m = spirv.Constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !matrix
    spirv.ReturnValue %m : !matrix
  }
  spirv.func @part() -> vector<2xf32> "None" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "part", linkage_type = <Weak>>} {
    %m = spirv.Constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !matrix
    %column = spirv.CompositeExtract %m[1 : i32] : !matrix
    spirv.ReturnValue %column : vector<2xf32>
  }
}
