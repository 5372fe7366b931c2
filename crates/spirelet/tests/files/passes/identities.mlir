// RUN: opt --canonicalize=test-convergence
func.func @neutral(%x: i32, %b: i1) -> (i32, i1) {
  %zero = spirv.Constant 0 : i32
  %one = spirv.Constant 1 : i32
  %ones = spirv.Constant -1 : i32
  %true = spirv.Constant true
  %0 = spirv.IAdd %zero, %x : i32
  %1 = spirv.IMul %0, %one : i32
  %2 = spirv.UDiv %1, %one : i32
  %3 = spirv.BitwiseAnd %ones, %2 : i32
  %4 = spirv.ShiftLeftLogical %3, %zero : i32, i32
  %5 = spirv.Not %4 : i32
  %6 = spirv.Not %5 : i32
  %7 = spirv.LogicalAnd %true, %b : i1
  return %6, %7 : i32, i1
}

func.func @same_operands(%x: vector<2xi16>) -> (vector<2xi16>, vector<2xi1>, vector<2xi1>) {
  %0 = spirv.ISub %x, %x : vector<2xi16>
  %1 = spirv.SLessThan %x, %x : vector<2xi16>
  %2 = spirv.UGreaterThanEqual %x, %x : vector<2xi16>
  return %0, %1, %2 : vector<2xi16>, vector<2xi1>, vector<2xi1>
}

func.func @one_undefined_lane_stops_a_fold() -> vector<2xi32> {
  %a = spirv.Constant dense<12> : vector<2xi32>
  %b = spirv.Constant dense<[3, 0]> : vector<2xi32>
  %0 = spirv.UDiv %a, %b : vector<2xi32>
  return %0 : vector<2xi32>
}

func.func @moduli(%x: i32) -> (i32, i32) {
  %c3 = spirv.Constant 3 : i32
  %c12 = spirv.Constant 12 : i32
  %0 = spirv.UMod %x, %c12 : i32
  %1 = spirv.UMod %0, %c3 : i32
  %2 = spirv.UMod %1, %c12 : i32
  return %1, %2 : i32, i32
}

func.func @masks(%x: i8) -> (i32, i32) {
  %all = spirv.Constant 255 : i32
  %some = spirv.Constant 127 : i32
  %0 = spirv.UConvert %x : i8 to i32
  %1 = spirv.BitwiseAnd %0, %all : i32
  %2 = spirv.BitwiseAnd %0, %some : i32
  return %1, %2 : i32, i32
}

func.func @the_sum_comes_first(%x: i32) -> !spirv.struct<(i32, i32)> {
  %zero = spirv.Constant 0 : i32
  %0 = spirv.IAddCarry %x, %zero : !spirv.struct<(i32, i32)>
  return %0 : !spirv.struct<(i32, i32)>
}

func.func @high_halves() -> (i64, i64) {
  %ones = spirv.Constant -1 : i64
  %0 = spirv.UMulExtended %ones, %ones : !spirv.struct<(i64, i64)>
  %1 = spirv.SMulExtended %ones, %ones : !spirv.struct<(i64, i64)>
  %2 = spirv.CompositeExtract %0[1 : i32] : !spirv.struct<(i64, i64)>
  %3 = spirv.CompositeExtract %1[1 : i32] : !spirv.struct<(i64, i64)>
  return %2, %3 : i64, i64
}

func.func @choices(%a: i32, %b: i32) -> (vector<2xf32>, i1) {
  %mask = spirv.Constant dense<[false, true]> : vector<2xi1>
  %yes = spirv.Constant dense<1.5> : vector<2xf32>
  %no = spirv.Constant dense<[7.0, 8.0]> : vector<2xf32>
  %0 = spirv.Select %mask, %yes, %no : vector<2xi1>, vector<2xf32>
  %1 = spirv.IEqual %a, %b : i32
  %2 = spirv.LogicalNot %1 : i1
  return %0, %2 : vector<2xf32>, i1
}

func.func @overlapping_insertion(%all: !spirv.array<2 x vector<2xf32>>, %x: f32, %row: vector<2xf32>) -> (f32, vector<2xf32>) {
  %0 = spirv.CompositeInsert %x, %all[0 : i32, 1 : i32] : f32 into !spirv.array<2 x vector<2xf32>>
  %1 = spirv.CompositeInsert %row, %0[0 : i32] : vector<2xf32> into !spirv.array<2 x vector<2xf32>>
  %2 = spirv.CompositeExtract %1[0 : i32, 1 : i32] : !spirv.array<2 x vector<2xf32>>
  %3 = spirv.CompositeInsert %x, %1[1 : i32, 1 : i32] : f32 into !spirv.array<2 x vector<2xf32>>
  %4 = spirv.CompositeExtract %3[0 : i32] : !spirv.array<2 x vector<2xf32>>
  return %2, %4 : f32, vector<2xf32>
}

func.func @decorations(%x: i32) -> (i32, i32) {
  %zero = spirv.Constant 0 : i32
  %0 = spirv.IAdd %x, %zero {non_uniform} : i32
  %1 = spirv.IAdd %x, %zero {relaxed_precision} : i32
  return %0, %1 : i32, i32
}
