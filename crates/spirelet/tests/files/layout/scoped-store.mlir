// RUN: export | import
// A store with a scope operand takes a loaded array as it is, and a logical copy needs no detour.
!Pair = !spirv.array<2 x f32>
!Buffer = !spirv.ptr<!spirv.struct<(!Pair)>, StorageBuffer>
spirv.module Logical Vulkan {
  spirv.GlobalVariable @buffer bind(0, 0) : !Buffer
  spirv.func @touch() -> !Pair "None" {
    %zero = spirv.Constant 0 : i32
    %workgroup = spirv.Constant 2 : i32
    %buffer = spirv.mlir.addressof @buffer : !Buffer
    %slot = spirv.AccessChain %buffer[%zero] : !Buffer, i32 -> !spirv.ptr<!Pair, StorageBuffer>
    %pair = spirv.Load "StorageBuffer" %slot : !Pair
    "spirv.Store"(%slot, %pair, %workgroup) <{memory_access = #spirv.memory_access<MakePointerAvailable|NonPrivatePointer>}> : (!spirv.ptr<!Pair, StorageBuffer>, !Pair, i32) -> ()
    %plain = "spirv.CopyLogical"(%pair) : (!Pair) -> !Pair
    spirv.ReturnValue %plain : !Pair
  }
}
