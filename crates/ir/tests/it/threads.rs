//! A large module prints the same on several threads as on one.

use std::fmt::Write;

use spirelet_ir::{Ir, ParseOptions, PrintOptions, parse, print, verify};

const UNITS: usize = 2400;

/// Many isolated ops, each with forward references. `extra` gives each one more line.
fn module(extra: impl Fn(usize) -> String) -> String {
    let mut text =
        String::from("!pair = tuple<i32, f32>\nmodule {\n  \"demo.declare\"() : () -> ()");
    for unit in 0..UNITS {
        let extra = extra(unit);
        write!(
            text,
            r#"
  module @unit{unit} {{
    "demo.use"(%late) {{id = {unit} : i32, tags = ["t{unit}", @unit{unit}]}} : (!pair) -> () loc("f":{unit}:1)
    %late = "demo.body"() ({{
    ^entry(%x: vector<{}xf32> loc("x")):
      "demo.branch"()[^next] : () -> ()
    ^next:
      "demo.use"() : () -> ()
    }}) : () -> !pair
    {extra}
  }}"#,
            unit % 50 + 1
        )
        .unwrap();
    }
    text + "\n}\n"
}

fn printed(text: &str, one_thread: bool) -> String {
    let mut ir = Ir::new(&[]);
    let options = ParseOptions { allow_unregistered: true, ..Default::default() };
    let root = parse(&mut ir, text, &options).unwrap();
    verify(&ir, root).unwrap();
    print(&ir, root, PrintOptions { one_thread, ..PrintOptions::readable() })
}

#[test]
fn threads_change_nothing() {
    let late = |line: &'static str| {
        module(|unit| if unit == UNITS - 9 { line.into() } else { String::new() })
    };
    let sound = [
        module(|_| String::new()),
        late(r#""demo.new"() {a = affine_map<(i) -> (i + 1)>} : () -> ()"#),
    ];
    for text in sound {
        assert!(printed(&text, false) == printed(&text, true));
    }
}
