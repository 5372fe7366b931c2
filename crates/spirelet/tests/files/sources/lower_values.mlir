// RUN: opt --convert-complex-to-spirv --convert-ub-to-spirv --convert-tensor-to-spirv
  func.func @values(%t: tensor<2x3xi32>, %n: index, %x: f32, %z: complex<f32>) {
    %0 = tensor.extract %t[%n, %n] : tensor<2x3xi32>
    %1 = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
    %2 = complex.create %x, %x : complex<f32>
    %3 = complex.im %z : complex<f32>
    %4 = ub.poison : vector<2xindex>
    return
  }
