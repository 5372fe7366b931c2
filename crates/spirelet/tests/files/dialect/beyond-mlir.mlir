// RUN: opt
// Valid SPIR-V that MLIR refuses, or whose attributes it drops.
spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.6, [Shader], []> {
  spirv.SpecConstant @one = 1.0 : f16
  spirv.SpecConstantComposite @ones (@one) : !spirv.coopmatrix<8x8xf16, Subgroup, MatrixA>
  spirv.func @signedness(%a: i32, %b: si32, %wide: i64) "None" {
    %0 = "spirv.IAdd"(%a, %b) : (i32, si32) -> si32
    %1 = "spirv.SLessThan"(%a, %b) : (i32, si32) -> i1
    %2 = "spirv.BitCount"(%wide) : (i64) -> i32
    %3 = spirv.SDot %a, %a, <PackedVectorFormat4x8Bit> : i32 -> i16
    spirv.Return
  }
  spirv.func @pointers(%p: !spirv.ptr<f32, PhysicalStorageBuffer>, %u: !spirv.untyped_ptr<Uniform>) "None" {
    %0 = spirv.Bitcast %p : !spirv.ptr<f32, PhysicalStorageBuffer> to i64
    %1 = spirv.Variable : !spirv.ptr<!spirv.ptr<f32, PhysicalStorageBuffer>, Function>
    %2 = "spirv.Load"(%u) : (!spirv.untyped_ptr<Uniform>) -> f32
    spirv.Unreachable
  }
  spirv.func @operands(%scope: i32, %flag: i1, %pair: !spirv.struct<(f32, f32)>) "None" {
    %0 = "spirv.GroupNonUniformElect"(%scope) : (i32) -> i1
    %1 = spirv.Select %flag, %pair, %pair : i1, !spirv.struct<(f32, f32)>
    %2 = "spirv.CompositeExtract"(%1) {indices = [0 : i32], relaxed_precision} : (!spirv.struct<(f32, f32)>) -> f32
    spirv.Return
  }
}
