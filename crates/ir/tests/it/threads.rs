//! A large module gives the same result on several threads as on one.

use std::fmt::Write;

use spirelet_ir::{Ir, ParseOptions, Place, PrintOptions, parse, print, verify};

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

fn outcome(text: &str, one_thread: bool) -> Result<String, (Place, String)> {
    let (mut ir, options) =
        (Ir::new(&[]), ParseOptions { allow_unregistered: true, one_thread, ..Default::default() });
    let root =
        parse(&mut ir, text, &options).map_err(|error| (error.place(), error.to_string()))?;
    verify(&ir, root).unwrap();
    Ok(print(&ir, root, PrintOptions { one_thread, ..PrintOptions::readable() }))
}

#[test]
fn threads_change_nothing() {
    let late = |line: &'static str| {
        module(|unit| if unit == UNITS - 9 { line.into() } else { String::new() })
    };
    let sound = [
        module(|_| String::new()),
        // Lines that look like the start of a unit, but lie inside one.
        module(|_| "module {\n  module {}\n  module {}\n  module {}}".into()),
        late(r#""demo.new"() {a = affine_map<(i) -> (i + 1)>} : () -> ()"#),
    ];
    for text in sound {
        assert!(outcome(&text, false).unwrap() == outcome(&text, true).unwrap());
    }
    let broken = late("nonsense");
    assert_eq!(outcome(&broken, false).unwrap_err(), outcome(&broken, true).unwrap_err());
}
