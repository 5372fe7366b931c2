//! `spirelet check` on binaries, text and folders.

use std::fs;

use crate::command::spirelet;

const SHADER: &str = r#"spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  spirv.EntryPoint "Fragment" @main
  spirv.ExecutionMode @main "OriginLowerLeft"
}
"#;

fn binary() -> Vec<u8> {
    spirelet(["export"], SHADER).bytes()
}

#[test]
fn a_valid_file_of_either_kind_prints_nothing() {
    for input in [binary(), SHADER.into()] {
        let run = spirelet(["check"], input);
        assert_eq!(run.stderr, "");
        assert_eq!(run.text(), "");
    }
}

#[test]
fn an_error_is_placed_at_the_word_or_the_line() {
    let on_vulkan = |input| spirelet(["check", "--target", "vulkan1.1"], input).error();
    assert_eq!(
        on_vulkan(binary()),
        "<stdin>:word 15 (OpExecutionMode): error: Vulkan has no OriginLowerLeft mode\n"
    );
    let of_text = on_vulkan(SHADER.into());
    assert!(of_text.starts_with("<stdin>:6:3: error: "), "{of_text}");
    assert!(of_text.contains("Vulkan has no OriginLowerLeft mode"), "{of_text}");
}

#[test]
fn one_bad_file_does_not_stop_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("a.spv", b"#version 450\n");
    write("b.mlir", SHADER.as_bytes());
    write("c.spv", &binary()[..60 + 4]);
    write("d.spv", &binary());
    write("notes.txt", b"not a shader");
    let report = spirelet(["check".as_ref(), folder.path().as_os_str()], "").error();
    let [first, second, summary] = report.lines().collect::<Vec<_>>()[..] else {
        panic!("{report}")
    };
    assert!(first.contains("a.spv") && first.contains("found GLSL source"), "{first}");
    assert!(second.contains("c.spv") && second.contains("cut short"), "{second}");
    assert_eq!(summary, "4 files: 2 valid, 2 failed");
}
