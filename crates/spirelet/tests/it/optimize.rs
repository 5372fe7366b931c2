//! Generated shaders, full of calls and early exits, compute the same after the passes.

use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use spirelet::{Argument, Device, Kernel, Module};

use crate::command::run;

const FUNCTIONS: usize = 4;

/// A `uint` expression, in which `CALL` stands for the name of an earlier function.
fn expressions() -> impl Strategy<Value = String> + Clone {
    let leaf = prop::sample::select(&["x", "x", "y", "0u", "1u", "7u", "0xffffffffu"][..]);
    leaf.prop_map(str::to_owned).prop_recursive(2, 5, 2, |inner| {
        let operator = prop::sample::select(&["+", "-", "*", "^", "&", "|"][..]);
        prop_oneof![
            3 => (inner.clone(), operator, inner.clone()).prop_map(|(a, op, b)| format!("({a} {op} {b})")),
            1 => inner.clone().prop_map(|a| format!("({a} % 12u % 3u)")),
            1 => inner.prop_map(|a| format!("CALL({a})")),
        ]
    })
}

/// Statements, in which `EXIT` stands for a way out of the innermost loop, or of the function.
fn statements() -> impl Strategy<Value = String> {
    let test = expressions().prop_map(|value| format!("({value} & 2u) == 0u"));
    let leaf = prop_oneof![
        3 => expressions().prop_map(|value| format!("y = y * 31u + {value};")),
        1 => (test.clone(), expressions()).prop_map(|(a, b)| format!("if ({a}) return {b};")),
        2 => test.clone().prop_map(|test| format!("if ({test}) EXIT;")),
        1 => test.clone().prop_map(|test| format!("if ({test}) y = 5u; else y = x;")),
    ];
    leaf.prop_recursive(3, 8, 2, move |inner| {
        let exit = prop::sample::select(&["break", "continue"][..]);
        prop_oneof![
            (inner.clone(), inner.clone()).prop_map(|(a, b)| a + &b),
            (test.clone(), inner.clone(), inner.clone())
                .prop_map(|(test, a, b)| format!("if ({test}) {{ {a} }} else {{ {b} }}")),
            (expressions(), inner.clone(), inner.clone()).prop_map(|(value, a, b)| {
                format!(
                    "switch ({value} & 3u) {{ case 0u: {a} case 1u: {b} break; default: y++; }}"
                )
            }),
            (expressions(), expressions(), inner, exit).prop_map(|(limit, step, body, exit)| {
                let body = body.replace("EXIT", exit);
                format!("for (uint i = 0u; i < ({limit} & 3u); i++, y += {step}) {{ {body} }}")
            }),
        ]
    })
}

fn shader(bodies: &[String]) -> String {
    let mut text = "#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Values { uint values[]; };
        uint f0(uint x) { return x * 2654435761u >> 7; }\n"
        .to_owned();
    for (number, body) in (1..).zip(bodies) {
        let body = body.replace("CALL", &format!("f{}", number - 1)).replace("EXIT", "return y");
        text += &format!(
            "uint f{number}(uint x) {{ uint y = f{}(x); {body} return y; }}\n",
            number - 1
        );
    }
    text + &format!(
        "void main() {{ uint i = gl_LocalInvocationID.x; values[i] = f{FUNCTIONS}(i); }}"
    )
}

fn compile(source: &str, flags: &[&str]) -> Module {
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new("glslang");
    command.args(["--stdin", "-S", "comp", "-V"]).args(flags).arg("-o").arg(output.path());
    let compiled = run(&mut command, source.as_bytes());
    assert_eq!(compiled.status, Some(0), "{}", String::from_utf8_lossy(&compiled.stdout));
    Module::from_binary(&std::fs::read(output).unwrap()).unwrap()
}

#[test]
#[ignore = "needs glslang and spirv-val"]
fn generated_shaders_compute_the_same_after_the_passes() {
    let device = Device::new().unwrap();
    let results = |module: &Module| {
        let mut values = [0_u32; 64];
        device.run(&Kernel::new(module).unwrap(), [1; 3], [Argument::in_out(&mut values)]).unwrap();
        values
    };
    let (strategy, mut runner) =
        (prop::collection::vec(statements(), FUNCTIONS), TestRunner::deterministic());
    let mut fully_inlined = 0;
    for flags in [&[][..], &["-gV"]].repeat(20) {
        let source = shader(&strategy.new_tree(&mut runner).unwrap().current());
        let mut module = compile(&source, flags);
        let expected = results(&module);
        module.run_passes("inline{early-returns}, canonicalize, cse, symbol-dce").unwrap();
        let validated = run(Command::new("spirv-val").arg("-"), &module.to_binary().unwrap());
        assert_eq!(validated.status, Some(0), "{}\n{source}", validated.stderr);
        assert_eq!(results(&module), expected, "{source}");
        fully_inlined += usize::from(!module.to_text().contains("FunctionCall"));
    }
    assert!(fully_inlined >= 20, "only {fully_inlined} shaders lost every call");
}
