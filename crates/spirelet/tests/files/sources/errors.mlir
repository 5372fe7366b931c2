// RUN: opt --split-input-file
func.func @f(%x: f32) {
  %0 = arith.addi %x, %x : f32
  return
}
// -----
func.func @f(%x: f32, %i: i32) {
  %0 = "arith.addf"(%x, %i) : (f32, i32) -> f32
  return
}
// -----
func.func @f(%x: f32) {
  %0 = "math.fma"(%x, %x) : (f32, f32) -> f32
  return
}
// -----
func.func @f(%i: i32) {
  %0 = "arith.cmpi"(%i, %i) : (i32, i32) -> i1
  return
}
// -----
func.func @f(%i: i32) {
  %0 = arith.cmpi lt, %i, %i : i32
  return
}
// -----
func.func @f(%i: i32) {
  %0 = arith.extsi %i : i32 to i16
  return
}
// -----
func.func @f(%m: memref<4x4xf32>, %n: index) {
  %0 = memref.load %m[%n] : memref<4x4xf32>
  return
}
// -----
func.func @f(%m: memref<4x4xf32>) {
  %0 = memref.subview %m[1, 1] [2, 2] [1, 1] : memref<4x4xf32> to memref<2x2xf32>
  return
}
// -----
func.func @f(%m: memref<4xf32>) {
  %0 = memref.subview %m[1] [3] [2] : memref<4xf32> to memref<3xf32, strided<[2], offset: 1>>
  return
}
// -----
func.func @f(%m: memref<f32>, %x: f32) {
  %0 = memref.atomic_rmw addi %x, %m[] : (f32, memref<f32>) -> f32
  return
}
// -----
func.func @f(%v: vector<4xf32>) {
  %0 = vector.extract %v[4] : f32 from vector<4xf32>
  return
}
// -----
func.func @f(%v: vector<4xf32>) {
  %0 = vector.reduction <maxsi>, %v : vector<4xf32> into f32
  return
}
// -----
func.func @f(%n: index, %x: f32) {
  %0 = scf.for %i = %n to %n step %n iter_args(%sum = %x) -> f32 {
    scf.yield %i : index
  }
  return
}
// -----
func.func @f(%c: i1, %x: f32) {
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  }
  return
}
// -----
func.func @f() -> f32 {
  return
}
// -----
func.func @f() {
  call @missing() : () -> ()
  return
}
// -----
gpu.module @device {
  gpu.func @helper() {
    gpu.return
  }
}
func.func @f(%n: index) {
  gpu.launch_func @device::@helper blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}
