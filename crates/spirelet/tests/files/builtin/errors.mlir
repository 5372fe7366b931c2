// RUN: opt --allow-unregistered-dialect --split-input-file
"demo.use"(%missing) : (i32) -> ()
// -----
%total = "demo.make"() : () -> i32
"demo.use"(%total) : (f32) -> ()
// -----
%0 = "demo.make"() : () -> i32
%0 = "demo.make"() : () -> i32
// -----
"demo.op"() {a = 300 : i8} : () -> ()
// -----
"demo.op"() {a = 1 : f32} : () -> ()
// -----
"demo.op"() {a = dense<[1, 2]> : vector<3xi32>} : () -> ()
// -----
"demo.op"() {a = "open} : () -> ()
// -----
"demo.op"() {a, a} : () -> ()
// -----
"demo.op"() : () -> vector<0xf32>
// -----
"demo.op"() ({
  "demo.branch"()[^nowhere] : () -> ()
}) : () -> ()
// -----
"demo.op"() ({
  "demo.branch"()[^left, ^join] : () -> ()
^left:
  %one = "demo.make"() : () -> i32
  "demo.branch"()[^join] : () -> ()
^join:
  "demo.return"(%one) : (i32) -> ()
}) : () -> ()
// -----
module @twice {}
module @twice {}
// -----
modul {}
// -----
"demo.op"() :
