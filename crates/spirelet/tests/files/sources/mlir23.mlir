// RUN: opt --mlir-print-op-generic | opt
func.func @custom(%p: i1, %x: f32, %h: f16, %i: i32) {
  gpu.barrier memfence [#gpu.address_space<workgroup>]
  gpu.barrier memfence [] scope <subgroup>
  %0 = gpu.ballot %p : i32
  %1 = arith.addf %x, %x upward fastmath<nnan> : f32
  %2 = math.fma %x, %x, %x toward_zero : f32
  %3 = arith.convertf %h : f16 to bf16
  %4:2 = arith.subui_extended %i, %i : i32, i1
  %5 = arith.extui %i nneg : i32 to i64
  %6 = arith.flush_denormals %x : f32
  return
}
gpu.module @generic {
  "gpu.func"() <{function_type = (memref<f32>) -> (), kernel}> ({
  ^bb0(%a: memref<f32>):
    "gpu.barrier"() <{scope = #gpu.barrier_scope<workgroup>}> : () -> ()
    %0 = "memref.load"(%a) <{invariant = false, nontemporal = false}> : (memref<f32>) -> f32
    "gpu.return"() : () -> ()
  }) {sym_name = "k"} : () -> ()
}
gpu.binary @b <#gpu.select_object<0>> [#gpu.object<#spirv.target_env<#spirv.vce<v1.0, [], []>, #spirv.resource_limits<>>, properties = {a = 1}, bin = "x">]
