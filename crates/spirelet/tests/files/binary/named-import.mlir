// RUN: export | import | export | import
spirv.module Logical GLSL450 {
  "spirv.ExtInstImport"() {name = "GLSL.std.450", sym_name = "math"} : () -> ()
  "spirv.ExtInst"() {import_name = "NonSemantic.Notes", instruction = 1 : i32, operands = [@math], sym_name = "note"} : () -> ()
  spirv.func @magnitude(%x: f32) -> f32 "None" {
    %0 = spirv.GL.FAbs %x : f32
    spirv.ReturnValue %0 : f32
  }
}
