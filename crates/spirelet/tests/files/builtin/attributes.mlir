// RUN: opt --allow-unregistered-dialect
#shift = affine_map<(i)[n] -> (2 * i + n - 1, i floordiv 4, -i, i - n * 3, (i + 1) mod 3)>
!pair = tuple<si8, complex<f32>>
"demo.numbers"() {a = [1, 2.0, 1.5 : f32, 255 : i8, 255 : ui8, 0x10 : index, true], b = 0x7FC00000 : f32} : () -> ()
"demo.floats"() {a = [0.1 : f32, 0.123456789 : f32, 1.0e10 : f16, 1234567.0 : f32, 1.0e-20, 0.3 : bf16]} : () -> ()
"demo.dense"() {a = dense<[[1, 2], [3, 4]]> : tensor<2x2xui8>, b = dense<[7, 7]> : vector<2xi32>,
                c = dense<"0x0100FFFF"> : vector<2xi16>, d = dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>,
                e = array<i1: true, false>, f = array<i64>} : () -> ()
"demo.others"() {z, "a b" = "tab\t\"\FF", m = #shift, s = @a::@"b c", t = !pair, u = #demo.thing<1 -> "<">} : () -> ()
%0:3 = "demo.types"() : () -> (memref<?x4xf32, strided<[4, 1], offset: ?>, 3>, vector<2x[4]xi1>, (i32) -> ())
