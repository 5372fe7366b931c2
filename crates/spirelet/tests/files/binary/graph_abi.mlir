// RUN: export | import
// The bindings are still attributes, as `mlir-opt --tosa-to-spirv-tosa` leaves them.
!row = !spirv.arm.tensor<4xf32>
spirv.module Logical Vulkan attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [VulkanMemoryModel, Shader, TensorsARM, GraphARM], [SPV_ARM_tensors, SPV_ARM_graph]>, #spirv.resource_limits<>>} {
  spirv.ARM.Graph @layer(%x: !row {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>})
      -> (!row {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>}, !row {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 0)>})
      attributes {entry_point = true} {
    %weights = spirv.ARM.GraphConstant {graph_constant_id = 7 : i32} : !row
    %floor = spirv.Constant dense<[0.0, 1.0, 2.0, 3.0]> : !row
    %sum = spirv.Tosa.Add %x, %weights : !row, !row -> !row
    %bounded = spirv.Tosa.Maximum nan_mode = <Propagate>, %sum, %floor : !row, !row -> !row
    spirv.ARM.GraphOutputs %bounded, %sum : !row, !row
  }
}
