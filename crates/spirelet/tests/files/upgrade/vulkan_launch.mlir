// RUN: opt -convert-gpu-to-spirv -spirv-lower-abi-attrs -spirv-update-vce -convert-gpu-launch-to-vulkan-launch
module attributes {gpu.container_module, spv.target_env = #spv.target_env<#spv.vce<v1.3, [Shader], []>, {}>} {
  gpu.module @device {
    gpu.func @idle(%data: memref<2xf32>) attributes {gpu.kernel, spv.entry_point_abi = {local_size = dense<1> : vector<3xi32>}} {
      gpu.return
    }
  }
  func @start(%n: index, %data: memref<2xf32>) {
    "gpu.launch_func"(%n, %n, %n, %n, %n, %n, %data) {kernel = "idle", kernel_module = @device} : (index, index, index, index, index, index, memref<2xf32>) -> ()
    return
  }
}
