// RUN: export | import | export | import
spirv.module Logical Vulkan requires #spirv.vce<v1.6, [VulkanMemoryModel, Shader, Int8, TensorsARM, GraphARM], [SPV_ARM_tensors, SPV_ARM_graph]> {
  spirv.GlobalVariable @in bind(0, 0) : !spirv.ptr<!spirv.arm.tensor<2x3xi8>, UniformConstant>
  spirv.GlobalVariable @out bind(0, 1) : !spirv.ptr<!spirv.arm.tensor<2x3xi8>, UniformConstant>
  spirv.GlobalVariable @out2 bind(0, 2) : !spirv.ptr<!spirv.arm.tensor<2x3xi8>, UniformConstant>
  spirv.ARM.GraphEntryPoint @graph, @in, @out, @out2
  spirv.ARM.Graph @graph(%arg0: !spirv.arm.tensor<2x3xi8>) -> (!spirv.arm.tensor<2x3xi8>, !spirv.arm.tensor<2x3xi8>) attributes {entry_point = true} {
    %0 = spirv.ARM.GraphConstant {graph_constant_id = 1 : i32} : !spirv.arm.tensor<2x3xi8>
    spirv.ARM.GraphOutputs %arg0, %0 : !spirv.arm.tensor<2x3xi8>, !spirv.arm.tensor<2x3xi8>
  }
}
