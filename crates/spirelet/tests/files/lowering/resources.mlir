// RUN: opt --split-input-file --convert-arith-to-spirv

func.func @defined() {
  %0 = arith.constant dense_resource<pair> : vector<2xi32>
  return
}
{-# dialect_resources: { builtin: { pair: "0x040000000700000009000000" } } #-}

// -----

func.func @too_short() {
  %0 = arith.constant dense_resource<pair> : vector<3xi32>
  return
}
{-# dialect_resources: { builtin: { pair: "0x040000000700000009000000" } } #-}

// -----

func.func @undefined() {
  %0 = arith.constant dense_resource<pair> : vector<2xi32>
  return
}
