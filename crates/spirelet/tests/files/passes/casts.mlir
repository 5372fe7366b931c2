// RUN: opt --reconcile-unrealized-casts --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope
func.func @round_trip(%x: index) -> (index, i32) {
  %0 = builtin.unrealized_conversion_cast %x : index to i32
  %1:2 = builtin.unrealized_conversion_cast %0 : i32 to i16, i16
  %2 = builtin.unrealized_conversion_cast %1#0, %1#1 : i16, i16 to index loc("a.c":1:2)
  return %2, %0 : index, i32 loc("a.c":2:2)
}
