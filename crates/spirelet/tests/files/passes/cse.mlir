// RUN: opt --cse
func.func @only_dominating_ops_serve(%c: i1, %a: i32, %b: i32) -> i32 {
  %0 = spirv.IAdd %a, %b : i32
  cf.cond_br %c, ^left, ^right
^left:
  %1 = spirv.IAdd %b, %a : i32
  %2 = spirv.IMul %1, %a : i32
  return %2 : i32
^right:
  %3 = spirv.IMul %0, %a : i32
  return %3 : i32
}

func.func @a_store_parts_loads(%m: memref<f32>) -> (f32, f32, f32) {
  %0 = memref.load %m[] : memref<f32>
  %1 = memref.load %m[] : memref<f32>
  %2 = arith.addf %0, %1 : f32
  memref.store %2, %m[] : memref<f32>
  %3 = memref.load %m[] : memref<f32>
  return %0, %1, %3 : f32, f32, f32
}

func.func @decorations_count(%a: f32) -> (f32, f32) {
  %0 = spirv.FMul %a, %a : f32
  %1 = spirv.FMul %a, %a {no_contraction} : f32
  return %0, %1 : f32, f32
}
