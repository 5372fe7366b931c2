// RUN: opt -convert-std-to-spirv
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @every_other(%all: memref<8x16xf32>, %row: index, %i: index) -> f32 {
    %part = memref.subview %all[%row, 1] [1, 8] [1, 2] : memref<8x16xf32> to memref<8xf32, strided<[2], offset: ?>>
    %value = memref.load %part[%i] : memref<8xf32, strided<[2], offset: ?>>
    return %value : f32
  }
}
