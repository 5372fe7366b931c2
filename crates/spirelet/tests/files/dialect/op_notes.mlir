// RUN: opt --split-input-file | opt --split-input-file
// MLIR prints these ops with no dictionary, so what would stand in one goes to a note.
spirv.module Logical GLSL450 {
  "spirv.SpecConstant"() <{default_value = 8 : i32, sym_name = "n"}> {relaxed_precision, spec_id = 0 : i32} : () -> ()
  "spirv.SpecConstantComposite"() <{constituents = [@n, @n, @n], sym_name = "size", type = vector<3xi32>}> {built_in = "WorkgroupSize"} : () -> ()
  spirv.func @f() "None" {
    %v = spirv.Undef : vector<2xi32>
    %0 = "spirv.CompositeExtract"(%v) <{indices = [0 : i32]}> {non_uniform} : (vector<2xi32>) -> i32
    %1 = "spirv.CompositeExtract"(%v) <{indices = [0 : i32]}> {non_uniform} : (vector<2xi32>) -> i32
    %2 = spirv.CompositeInsert %0, %v[1 : i32] : i32 into vector<2xi32>
    %3 = spirv.IAdd %0, %1 : i32
    "spirv.mlir.decorate"(%2) {of = "spirv.CompositeInsert", relaxed_precision} : (vector<2xi32>) -> ()
    // This one was folded away.
    "spirv.mlir.decorate"(%3) {of = "spirv.CompositeExtract", relaxed_precision} : (i32) -> ()
    spirv.Return
  }
  "spirv.EntryPoint"() <{execution_model = #spirv.execution_model<GLCompute>, fn = @f, interface = []}> {entry_name = "main"} : () -> ()
}

// -----

spirv.module Logical GLSL450 {
  spirv.SpecConstant @n = 8 : i32
  "spirv.mlir.decorate"() {of = "spirv.EntryPoint", entry_name = "main"} : () -> ()
}
