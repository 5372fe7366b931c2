// RUN: opt --canonicalize
func.func @constants() -> (i8, i8, i8, f32, f32, vector<2xi1>, i8, i8) {
  %a = arith.constant -7 : i8
  %b = arith.constant 2 : i8
  %x = arith.constant 6.25 : f32
  %v = arith.constant dense<[1, -1]> : vector<2xi32>
  %zeros = arith.constant dense<0> : vector<2xi32>
  %floor = arith.floordivsi %a, %b : i8
  %ceiling = arith.ceildivsi %a, %b : i8
  %logical = arith.shrui %a, %b : i8
  %root = math.sqrt %x : f32
  %unsigned = arith.uitofp %a : i8 to f32
  %signs = arith.cmpi slt, %v, %zeros : vector<2xi32>
  %low, %high = arith.mului_extended %a, %b : i8
  return %floor, %ceiling, %logical, %root, %unsigned, %signs, %low, %high : i8, i8, i8, f32, f32, vector<2xi1>, i8, i8
}
// An undefined result, an inexact one, and one that depends on the width of an index all stay.
func.func @left_to_the_device() -> (i32, f16, index) {
  %zero = arith.constant 0 : i32
  %tenth = arith.constant 0.1 : f32
  %all = index.constant -1
  %two = index.constant 2
  %sum = index.add %two, %two
  %0 = arith.divui %zero, %zero : i32
  %1 = arith.truncf %tenth : f32 to f16
  %2 = index.remu %all, %sum
  %3 = index.maxu %2, %two
  %big = index.constant 4294967296
  %4 = index.divu %big, %3
  return %0, %1, %4 : i32, f16, index
}
func.func @identities(%a: i32, %b: i32, %x: f32, %c: i1) -> (i32, i32, i32, i1, f32, f32, i1, i32) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %zero = arith.constant 0.0 : f32
  %sum = arith.addi %a, %b : i32
  %0 = arith.subi %sum, %b : i32
  %1 = arith.muli %one, %a : i32
  %next = arith.addi %a, %one : i32
  %2 = arith.addi %next, %two : i32
  %3 = arith.cmpi slt, %one, %a : i32
  %4 = arith.subf %x, %zero : f32
  // -0 + 0 is +0, so this stays.
  %5 = arith.addf %x, %zero : f32
  %wide = arith.extui %c : i1 to i32
  %6 = arith.trunci %wide : i32 to i1
  %same = arith.cmpi eq, %a, %b : i32
  %7 = arith.select %same, %a, %b : i32
  return %0, %1, %2, %3, %4, %5, %6, %7 : i32, i32, i32, i1, f32, f32, i1, i32
}
func.func @lanes(%v: vector<4xf32>, %x: f32, %y: f32) -> (f32, f32, vector<3xi32>, i32, f32) {
  %one = arith.constant 1 : index
  %first = vector.insert %x, %v[1] : f32 into vector<4xf32>
  %second = vector.insert %y, %first[2] : f32 into vector<4xf32>
  %0 = vector.extract %second[%one] : f32 from vector<4xf32>
  %1 = vector.extract %second[3] : f32 from vector<4xf32>
  %pair = arith.constant dense<[5, 6]> : vector<2xi32>
  %2 = vector.shuffle %pair, %pair [3, 0, 1] : vector<2xi32>, vector<2xi32>
  %table = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %3 = tensor.extract %table[%one, %one] : tensor<2x2xi32>
  %z = complex.create %x, %y : complex<f32>
  %4 = complex.im %z : complex<f32>
  return %0, %1, %2, %3, %4 : f32, f32, vector<3xi32>, i32, f32
}
func.func @buffers(%m: memref<8x?xf32>, %n: index) -> (f32, index, index, index) {
  %zero = arith.constant 0 : index
  %any = memref.cast %m : memref<8x?xf32> to memref<?x?xf32>
  %0 = memref.load %any[%n, %n] : memref<?x?xf32>
  %1 = memref.dim %any, %zero : memref<?x?xf32>
  %row = memref.subview %m[1, 0] [1, %n] [1, 1] : memref<8x?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %2 = memref.dim %row, %zero : memref<?xf32, strided<[1], offset: ?>>
  %3 = affine.min affine_map<(d0) -> (d0 * 3, d0 + 9)>(%1)
  %unread = memref.alloca() : memref<f32>
  memref.store %0, %unread[] : memref<f32>
  return %0, %1, %2, %3 : f32, index, index, index
}
func.func @known_course(%x: f32, %y: f32) -> (f32, f32, f32, f32) {
  %true = arith.constant true
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %0 = scf.if %true -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %y : f32
  }
  %1 = scf.for %i = %two to %zero step %two iter_args(%sum = %y) -> f32 {
    scf.yield %x : f32
  }
  %2 = scf.for %i = %zero to %two step %two iter_args(%sum = %y) -> f32 {
    %next = arith.addf %sum, %x : f32
    scf.yield %next : f32
  }
  cf.cond_br %true, ^end(%x : f32), ^other
^other:
  cf.br ^end(%y : f32)
^end(%3: f32):
  return %0, %1, %2, %3 : f32, f32, f32, f32
}
