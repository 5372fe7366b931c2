// RUN: opt
func @window(%all: memref<8x16xf32>, %i: index, %x: f32) -> i1 {
  %c0 = constant 0 : index
  %part = subview %all[%i, %i][][] : memref<8x16xf32> to memref<2x2xf32, offset: ?, strides: [32, 3]>
  %old = load %part[%c0, %i] : memref<2x2xf32, offset: ?, strides: [32, 3]>
  %scratch = alloc() : memref<4xf32, 3>
  %lane = "gpu.thread_id"() {dimension = "y"} : () -> index
  loop.for %j = %c0 to %i step %lane {
    %sum = addf %old, %x : f32
    store %sum, %scratch[%j] : memref<4xf32, 3>
  }
  %less = cmpf "olt", %old, %x : f32
  return %less : i1
}
