// RUN: opt
func.func @branches(%c: i1, %i: i32) {
  cf.assert %c, "holds"
  cf.cond_br %c weights([3, 1]), ^a(%i : i32), ^b
^a(%x: i32):
  cf.switch %x : i32, [default: ^b, -1: ^a(%x : i32), 7: ^c]
^b:
  cf.switch %i : i32, [default: ^c]
^c:
  cf.br ^a(%i : i32)
}
func.func @structured(%c: i1, %n: index, %i: i32, %x: f32) {
  scf.for %k = %n to %n step %n {
    scf.if %c {
    }
  } {my.note}
  %0 = scf.for unsigned %k = %i to %i step %i iter_args(%sum = %x) -> f32 : i32 {
    %1 = scf.if %c -> f32 {
      scf.yield %sum : f32
    } else {
      scf.yield %x : f32
    }
    scf.yield %1 : f32
  }
  %2:2 = scf.while (%k = %i) : (i32) -> (i32, f32) {
    scf.condition(%c) %k, %x : i32, f32
  } do {
  ^body(%k: i32, %y: f32):
    scf.yield %k : i32
  }
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  } attributes {my.note}
  %3 = scf.index_switch %n -> f32
  case 2 {
    scf.yield %x : f32
  }
  default {
    scf.yield %0 : f32
  }
  scf.index_switch %n
  case -1 {
    scf.yield
  }
  default {
  }
  %4 = scf.execute_region -> f32 no_inline {
    cf.br ^end
  ^end:
    scf.yield %x : f32
  }
  scf.execute_region {
    scf.yield
  }
  return
}
func.func @affine(%m: memref<8x?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to %n step 2 {
    %0 = affine.for %j = max affine_map<(d0)[s0] -> (d0, s0)>(%i)[%n]
        to affine_map<(d0) -> (d0 + 4)>(%i) iter_args(%sum = %x) -> f32 {
      %1 = affine.load %m[%i floordiv 2, %j - symbol(%n) * 3] : memref<8x?xf32>
      affine.yield %1 : f32
    }
    affine.store %0, %m[%i mod 8, 0] : memref<8x?xf32>
    %2 = affine.apply affine_map<(d0)[s0] -> (d0 * 2 + s0)>(%i)[%n]
    %3 = affine.min affine_map<()[s0] -> (s0, 16)>()[%n]
  }
  return
}
func.func @conditions(%n: index, %x: f32) {
  affine.if affine_set<(d0)[s0] : (d0 <= s0, d0 mod 2 == 0)>(%n)[%n] {
  }
  %0 = affine.if affine_set<(d0) : (d0 >= 3)>(%n) -> f32 {
    affine.yield %x : f32
  } else {
    affine.yield %x : f32
  }
  return
}
func.func @parallel(%n: index, %x: f32) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
    scf.reduce
  }
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^combine(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  return
}
