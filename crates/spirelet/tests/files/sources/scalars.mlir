// RUN: opt
func.func private @declared(i32 {my.flag}) -> (f32, i1)
func.func @calls(%i: i32) -> f32 attributes {no_inline} {
  %a:2 = call @declared(%i) : (i32) -> (f32, i1)
  %f = constant @declared : (i32) -> (f32, i1)
  %b:2 = call_indirect %f(%i) : (i32) -> (f32, i1)
  return %b#0 : f32
}
func.func @constants() {
  %0 = arith.constant -3 : i8
  %1 = arith.constant 7 : index
  %2 = arith.constant true
  %3 = arith.constant {my.note} 0.5 : f16
  %4 = arith.constant dense<[1, 2]> : vector<2xi32>
  %5 = index.constant -4
  %6 = index.bool.constant false
  %7 = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %8 = ub.poison : vector<2xf32>
  ub.unreachable
}
func.func @integers(%a: i32, %v: vector<2xi32>, %n: index) {
  %0 = arith.addi %a, %a overflow<nuw, nsw> : i32
  %1 = arith.shli %v, %v overflow<none> : vector<2xi32>
  %2 = arith.divsi %a, %a exact : i32
  %3:2 = arith.addui_extended %v, %v : vector<2xi32>, vector<2xi1>
  %4:2 = arith.mulsi_extended %a, %a : i32
  %5 = arith.cmpi "uge", %v, %v : vector<2xi32>
  %6 = arith.select %5, %v, %1 : vector<2xi1>, vector<2xi32>
  %7 = arith.trunci %a overflow<nsw> : i32 to i8
  %8 = arith.extui %7 : i8 to i64
  %9 = arith.index_castui %a : i32 to index
  %10 = index.cmp slt(%n, %9)
  %11 = arith.select %10, %v, %1 : vector<2xi32>
  %12 = index.ceildivs %n, %9
  %13 = index.casts %12 : index to ui16
  %14 = index.sizeof
  %15 = math.ctpop %a : i32
  %16 = math.ipowi %a, %a : i32
  return
}
func.func @floats(%x: f32, %i: i32, %s: f8E8M0FNU) {
  %0 = arith.addf %x, %x fastmath<fast> : f32
  %1 = arith.negf %x fastmath<ninf,nnan> {my.note = #arith.fastmath<afn>} : f32
  %2 = arith.cmpf une, %x, %x fastmath<nsz> : f32
  %3 = arith.truncf %x toward_zero fastmath<contract> : f32 to f16
  %4 = arith.extf %3 : f16 to f64
  %5 = arith.fptoui %x : f32 to i16
  %6 = arith.bitcast %x : f32 to i32
  %7 = arith.scaling_truncf %x, %s upward : f32, f8E8M0FNU to f16
  %8 = arith.scaling_extf %7, %s : f16, f8E8M0FNU to f32
  %9 = math.clampf %x to [%0, %1] : f32
  %10 = math.fma %x, %x, %x : f32
  %11 = math.fpowi %x, %i : f32, i32
  %12 = math.isnan %x : f32
  %13:2 = math.sincos %x : f32
  %14 = complex.create %x, %x : complex<f32>
  %15 = complex.mul %14, %14 : complex<f32>
  %16 = complex.im %15 : complex<f32>
  %17 = complex.neq %14, %15 : complex<f32>
  return
}
func.func @tensors(%x: f32, %n: index) {
  %0 = tensor.from_elements %x, %x : tensor<2xf32>
  %1 = tensor.insert %x into %0[%n] : tensor<2xf32>
  %2 = tensor.cast %1 : tensor<2xf32> to tensor<?xf32>
  %3 = tensor.dim %2, %n : tensor<?xf32>
  %4 = tensor.extract %2[%3] : tensor<?xf32>
  %5 = tensor.splat %x[%n] : tensor<?x2xf32>
  %6 = tensor.empty() : tensor<3xf32>
  return
}
