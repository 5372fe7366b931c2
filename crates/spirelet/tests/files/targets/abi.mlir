// RUN: opt --spirv-lower-abi-attrs --spirv-update-vce | export | import
// The argument loses its cast and gains a layout, and the callee's built-in joins the interface.
!Data = !spirv.ptr<!spirv.struct<(!spirv.array<4 x f32>)>, StorageBuffer>
spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @subgroup built_in("SubgroupId") : !spirv.ptr<i32, Input>
  spirv.func @index() -> i32 "None" {
    %address = spirv.mlir.addressof @subgroup : !spirv.ptr<i32, Input>
    %index = spirv.Load "Input" %address : i32
    spirv.ReturnValue %index : i32
  }
  spirv.func @fill(%data: !Data {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}, %value: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), Uniform>}) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
    %zero = spirv.Constant 0 : i32
    %index = spirv.FunctionCall @index() : () -> i32
    %element = spirv.AccessChain %data[%zero, %index] : !Data, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    spirv.Store "StorageBuffer" %element, %value : f32
    spirv.Return
  }
}
