// RUN: opt
// These had the grammar's names until MLIR got them.
func.func @f(%barrier: !spirv.named_barrier) {
  "spirv.MemoryNamedBarrier"(%barrier) {memory_scope = #spirv.scope<Workgroup>, semantics = #spirv.memory_semantics<None>} : (!spirv.named_barrier) -> ()
  return
}
spirv.module Logical Vulkan {
  "spirv.ARM.GraphInput"() {input_index = 0 : i32, result_type = !spirv.arm.tensor<2xi8>, sym_name = "in"} : () -> ()
  "spirv.Tosa.BITWISE_NOT"() {input1 = @in, result_type = !spirv.arm.tensor<2xi8>, sym_name = "out"} : () -> ()
}
