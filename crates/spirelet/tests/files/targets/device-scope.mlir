// RUN: opt --spirv-update-vce
// In the Vulkan memory model, the Device scope has a capability of its own.
spirv.module Logical Vulkan attributes {spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.5, [Shader, VulkanMemoryModel, VulkanMemoryModelDeviceScope], []>, #spirv.resource_limits<>>
} {
  spirv.func @publish() "None" {
    spirv.MemoryBarrier <Device>, <Release|UniformMemory>
    spirv.Return
  }
}
