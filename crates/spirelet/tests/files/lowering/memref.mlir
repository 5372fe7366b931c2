// RUN: opt --split-input-file --convert-memref-to-spirv --cse

!strided = memref<3x2xi32, strided<[8, 1], offset: 4>, #spirv.storage_class<StorageBuffer>>
!bytes = memref<6xi8, #spirv.storage_class<Workgroup>>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func @strided(%m: !strided, %i: index, %j: index) {
    %0 = memref.load %m[%i, %j] {nontemporal = true} : !strided
    %1 = memref.atomic_rmw maxu %0, %m[%j, %i] : (i32, !strided) -> i32
    return
  }
  func.func @bytes(%i: index, %j: index) {
    %m = memref.alloc() : !bytes
    %0 = memref.load %m[%i] : !bytes
    memref.store %0, %m[%j] : !bytes
    memref.dealloc %m : !bytes
    return
  }
}

// -----

!flags = memref<?xi1, #spirv.storage_class<CrossWorkgroup>>
!floats = memref<?xf32, #spirv.storage_class<CrossWorkgroup>>
!moved = memref<?xf32, strided<[1], offset: ?>, #spirv.storage_class<CrossWorkgroup>>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, GenericPointer, Int8], []>, #spirv.resource_limits<>>} {
  func.func @flags(%m: !flags, %i: index, %j: index) {
    %0 = memref.load %m[%i] : !flags
    memref.store %0, %m[%j] : !flags
    return
  }
  func.func @casts(%m: !floats, %i: index) -> (memref<?xf32, #spirv.storage_class<Generic>>, !moved, index) {
    %0 = memref.memory_space_cast %m : !floats to memref<?xf32, #spirv.storage_class<Generic>>
    %1 = memref.reinterpret_cast %m to offset: [%i], sizes: [%i], strides: [1] : !floats to !moved
    %2 = memref.extract_aligned_pointer_as_index %m : !floats -> index
    return %0, %1, %2 : memref<?xf32, #spirv.storage_class<Generic>>, !moved, index
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @texel(%m: memref<2x4xf32, #spirv.storage_class<Image>>, %y: index, %x: index) -> f32 {
    %0 = memref.load %m[%y, %x] : memref<2x4xf32, #spirv.storage_class<Image>>
    return %0 : f32
  }
}

// -----

!floats = memref<?xf32, #spirv.storage_class<CrossWorkgroup>>
!later = memref<?xf32, strided<[1], offset: 5>, #spirv.storage_class<CrossWorkgroup>>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>} {
  // The offset is added once.
  func.func @constant_offset(%m: !floats, %i: index) -> f32 {
    %0 = memref.reinterpret_cast %m to offset: [5], sizes: [%i], strides: [1] : !floats to !later
    %1 = memref.load %0[%i] : !later
    return %1 : f32
  }
}
