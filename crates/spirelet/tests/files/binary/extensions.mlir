// RUN: export | import
// The ops and attributes that say what MLIR cannot.
spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  "spirv.Source"() {source_language = "GLSL", version = 450 : i32, file = "a.comp", source = "void main() {}\0A"} : () -> ()
  spirv.SpecConstant @n spec_id(0) = 8 : i32
  "spirv.mlir.GlobalConstant"() {sym_name = "twice", instruction = "IMul", operand_1 = @n, operand_2 = 2 : i32, result_type = i32} : () -> ()
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.array<@twice x f32>, Workgroup>
  spirv.GlobalVariable @bias {initial_value = 0.5 : f32} : !spirv.ptr<f32, Private>
  spirv.func @main() "None" {
    %end = "spirv.mlir.valueof"() {symbol = @twice} : () -> i32
    %one = spirv.Constant 1 : i32
    spirv.Branch ^spin(%one : i32)
  ^spin(%i: i32):
    "spirv.mlir.decorate"(%i) {relaxed_precision} : (i32) -> ()
    %next = spirv.IAdd %i, %one : i32 loc("a.comp":3:1)
    %more = spirv.ULessThan %next, %end : i32
    %merge = "spirv.LoopMerge"() {loop_control = #spirv.loop_control<MaxIterations>, parameters = [64 : i32]} : () -> none
    spirv.BranchConditional %more, ^spin(%next : i32), ^done
  ^done:
    "spirv.mlir.label"(%merge) : (none) -> ()
    "spirv.DebugPrintf.DebugPrintf"(%next) {format = "%u"} : (i32) -> ()
    spirv.Return
  }
  "spirv.EntryPoint"() <{execution_model = #spirv.execution_model<GLCompute>, fn = @main, interface = []}> {entry_name = "run"} : () -> ()
  "spirv.ExecutionModeId"() {fn = @main, execution_mode = #spirv.execution_mode<LocalSizeId>, values = [@n, 1 : i32, 1 : i32]} : () -> ()
}
