// RUN: opt --split-input-file --convert-arith-to-spirv

func.func @f(%a: f64) {
  %0 = arith.mulf %a, %a : f64
  return
}

// -----

func.func @f(%a: vector<5xf32>) {
  %0 = arith.negf %a : vector<5xf32>
  return
}

// -----

func.func @f(%a: vector<8xf32>) {
  %0 = arith.negf %a : vector<8xf32>
  return
}

// -----

func.func @f() {
  %0 = arith.constant 4294967296 : index
  return
}

// -----

func.func @f(%a: i16, %b: i16) {
  %0 = arith.divui %a, %b : i16
  return
}

// -----

func.func @f(%a: f16) {
  %0 = arith.bitcast %a : f16 to i16
  return
}

// -----

func.func @f(%a: f8E5M2) {
  %0 = arith.negf %a : f8E5M2
  return
}
