// RUN: opt --spirv-unify-aliased-resource --split-input-file
!quads = !spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xf32>, stride=16> [0])>, StorageBuffer>
!longs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>, StorageBuffer>
!padded = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=16> [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @longs bind(0, 0) {aliased} : !longs
  spirv.GlobalVariable @quads bind(0, 0) {aliased} : !quads
  spirv.GlobalVariable @dense bind(0, 1) {aliased} : !longs
  spirv.GlobalVariable @padded bind(0, 1) {aliased} : !padded
  spirv.func @odd_elements_start_at_lane_two(%i: i32) -> i64 "None" {
    %zero = spirv.Constant 0 : i32
    %0 = spirv.mlir.addressof @longs : !longs
    %1 = spirv.AccessChain %0[%zero, %i] : !longs, i32, i32 -> !spirv.ptr<i64, StorageBuffer>
    %2 = spirv.Load "StorageBuffer" %1 : i64
    spirv.ReturnValue %2 : i64
  }
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @longs, @quads
}

// -----

!words = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
!longs = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i64, stride=8> [0])>, StorageBuffer>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @words bind(0, 0) {aliased} : !words
  spirv.GlobalVariable @longs bind(0, 0) {aliased} : !longs
  spirv.func @wide_store(%i: i32, %x: i64) "None" {
    %zero = spirv.Constant 0 : i32
    %0 = spirv.mlir.addressof @longs : !longs
    %1 = spirv.AccessChain %0[%zero, %i] : !longs, i32, i32 -> !spirv.ptr<i64, StorageBuffer>
    spirv.Store "StorageBuffer" %1, %x : i64
    spirv.Return
  }
}
