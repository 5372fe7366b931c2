// RUN: opt --inline
func.func private @magnitude(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %negative, ^flip, ^keep
^flip:
  %0 = arith.subi %zero, %x : i32
  return %0 : i32
^keep:
  return %x : i32
}

func.func private @twice(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}

func.func private @forever(%x: i32) -> i32 {
  %0 = func.call @forever(%x) : (i32) -> i32
  return %0 : i32
}

func.func @caller(%x: i32) -> i32 {
  %0 = func.call @magnitude(%x) : (i32) -> i32
  %1 = func.call @twice(%0) : (i32) -> i32
  %2 = func.call @magnitude(%1) : (i32) -> i32
  %3 = func.call @forever(%2) : (i32) -> i32
  return %3 : i32
}
