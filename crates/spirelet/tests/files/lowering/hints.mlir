// RUN: opt --convert-scf-to-spirv
func.func @hinted(%n: index, %is_on: i1) {
  scf.for %i = %n to %n step %n {
    scf.if %is_on {
      %sum = arith.addi %i, %n : index
    } {spirv.selection_control = #spirv.selection_control<DontFlatten>}
  } {spirv.loop_control = #spirv.loop_control<Unroll>}
  return
}
