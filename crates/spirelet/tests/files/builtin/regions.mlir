// RUN: opt --allow-unregistered-dialect --mlir-print-debuginfo
"demo.function"() <{arity = 1}> ({
^entry(%flag: i1 loc("flag")):
  "demo.branch"(%flag)[^define, ^define] : (i1) -> () loc(#late)
^use:
  "demo.return"(%pair#1) : (f32) -> () loc(callsite("callee" at "caller.glsl":3:4))
^define:
  %pair:2 = "demo.pair"() ({}, {^empty:}) : () -> (i32, f32)
  "demo.branch"()[^use] : () -> ()
^dead(%unused: i32):
  "demo.return"() : () -> ()
}) : () -> ()
#late = loc("shader.glsl":1:2 to :9)
