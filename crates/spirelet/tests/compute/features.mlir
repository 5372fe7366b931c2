// Stores 1 through a pointer that is chosen by the clock, which takes two features of a Vulkan device.
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @out bind(0, 0) : !spirv.ptr<!spirv.struct<(i32, i32)>, StorageBuffer>
  spirv.func @main() "None" {
    %time = "spirv.KHR.ReadClock"() {scope = #spirv.scope<Subgroup>} : () -> vector<2xi32>
    %low = spirv.CompositeExtract %time[0 : i32] : vector<2xi32>
    %yes = spirv.IEqual %low, %low : i32
    %out = spirv.mlir.addressof @out : !spirv.ptr<!spirv.struct<(i32, i32)>, StorageBuffer>
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %first = spirv.AccessChain %out[%zero] : !spirv.ptr<!spirv.struct<(i32, i32)>, StorageBuffer>, i32 -> !spirv.ptr<i32, StorageBuffer>
    %second = spirv.AccessChain %out[%one] : !spirv.ptr<!spirv.struct<(i32, i32)>, StorageBuffer>, i32 -> !spirv.ptr<i32, StorageBuffer>
    %chosen = spirv.Select %yes, %second, %first : i1, !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %chosen, %one : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 1, 1, 1
}
