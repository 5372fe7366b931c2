// RUN: export | import | export | import
spirv.module Physical64 OpenCL {
  "spirv.mlir.GlobalConstant"() {instruction = "Constant", result_type = !spirv.int<96, 0>, sym_name = "big", value = [1 : i32, 2 : i32, 3 : i32]} : () -> ()
  spirv.func @add(%sum: !spirv.ptr<!spirv.int<128, 0>, CrossWorkgroup>, %a: !spirv.int<96, 0>) -> !spirv.int<96, 0> "None" {
    %0 = "spirv.mlir.valueof"() {symbol = @big} : () -> !spirv.int<96, 0>
    %1 = spirv.IAdd %a, %0 : !spirv.int<96, 0>
    spirv.ReturnValue %1 : !spirv.int<96, 0>
  }
}
