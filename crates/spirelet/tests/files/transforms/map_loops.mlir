// RUN: opt --gpu-map-parallel-loops=mapping-policy=innermost-first --mlir-print-local-scope
func.func @f(%a: index) {
  scf.parallel (%i, %j, %k, %l) = (%a, %a, %a, %a) to (%a, %a, %a, %a) step (%a, %a, %a, %a) {
    scf.parallel (%m, %n) = (%a, %a) to (%a, %a) step (%a, %a) {
      scf.parallel (%o) = (%a) to (%a) step (%a) {}
    }
  }
  return
}
