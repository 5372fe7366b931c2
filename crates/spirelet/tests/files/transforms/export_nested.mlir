// RUN: opt --gpu-kernel-outlining --canonicalize --test-spirv-entry-point-abi=workgroup-size=4 '--spirv-attach-target=caps=Shader exts=SPV_KHR_storage_buffer_storage_class' '--test-convert-to-spirv=convert-gpu-modules nest-in-gpu-module' | export --module main_kernel_0 | import
func.func @main(%out: memref<4xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%b, %b1, %b2) in (%g = %c1, %g1 = %c1, %g2 = %c1) threads(%t, %t1, %t2) in (%s = %c1, %s1 = %c1, %s2 = %c1) {
    memref.store %x, %out[%t] : memref<4xf32>
    gpu.terminator
  }
  gpu.launch blocks(%b, %b1, %b2) in (%g = %c1, %g1 = %c1, %g2 = %c1) threads(%t, %t1, %t2) in (%s = %c1, %s1 = %c1, %s2 = %c1) {
    gpu.terminator
  }
  return
}
