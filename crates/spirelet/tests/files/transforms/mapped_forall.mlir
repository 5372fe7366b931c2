// RUN: opt --expand-shorthands
func.func @fill(%m: memref<4xindex>) {
  scf.forall (%i) in (4) {
    memref.store %i, %m[%i] : memref<4xindex>
  } {mapping = [#gpu.block<x>]}
  scf.forall (%i) in (4) {
    memref.store %i, %m[%i] : memref<4xindex>
  }
  return
}
