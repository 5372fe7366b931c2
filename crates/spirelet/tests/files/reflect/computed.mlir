// RUN: reflect --spec SCALE=1e-3f --spec 3=false --spec ROWS=0x3
// Lengths and the workgroup size are computed, and the size's placeholder takes the default of WIDTH.
spirv.module Logical GLSL450 {
  spirv.SpecConstant @WIDTH spec_id(0) = 32 : i32
  spirv.SpecConstant @ROWS spec_id(1) = -4 : si32
  spirv.SpecConstant @SCALE spec_id(2) = 0.1 : f32
  spirv.SpecConstant @FAST spec_id(3) = true
  spirv.SpecConstant @spec$0 spec_id(0) = 1 : i32
  "spirv.mlir.GlobalConstant"() {instruction = "IMul", operand_1 = @WIDTH, operand_2 = @ROWS, result_type = i32, sym_name = "CELLS"} : () -> ()
  "spirv.mlir.GlobalConstant"() {instruction = "IAdd", operand_1 = @ROWS, operand_2 = 1 : i32, result_type = i32, sym_name = "HEIGHT"} : () -> ()
  "spirv.mlir.GlobalConstant"() {built_in = "WorkgroupSize", constituents = [@spec$0, @HEIGHT, 1 : i32], instruction = "SpecConstantComposite", result_type = vector<3xi32>, sym_name = "size"} : () -> ()
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.array<@CELLS x vector<3xf32>>, Workgroup>
  spirv.GlobalVariable @cells bind(0, 0) : !spirv.ptr<!spirv.struct<(si32, !spirv.array<@CELLS x f32>)>, StorageBuffer>
  spirv.func @main() "None" {
    %tile = spirv.mlir.addressof @tile : !spirv.ptr<!spirv.array<@CELLS x vector<3xf32>>, Workgroup>
    %zero = spirv.Constant 0 : i32
    %first = spirv.AccessChain %tile[%zero] : !spirv.ptr<!spirv.array<@CELLS x vector<3xf32>>, Workgroup>, i32 -> !spirv.ptr<vector<3xf32>, Workgroup>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}
