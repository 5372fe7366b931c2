//! What every command shares: encodings, output files, exit statuses, and MLIR's flags.

use std::fs;
use std::process::{Command, Stdio};

use crate::command::{run, spirelet};

const SHADER: &str = "// Grüße\nspirv.module Logical GLSL450 {\n  spirv.func @main() \"None\" {\n    spirv.Return\n  }\n  \
    spirv.EntryPoint \"Vertex\" @main\n}\n";

#[test]
fn text_as_people_save_it_gives_the_same_binary() {
    let utf16 = |encode: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{SHADER}").encode_utf16().flat_map(encode).collect()
    };
    let variants: [Vec<u8>; 5] = [
        format!("\u{FEFF}{SHADER}").into(),
        SHADER.replace('\n', "\r\n").into(),
        SHADER.replace("  ", "\t").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let clean = spirelet(["export"], SHADER).bytes();
    for variant in variants {
        assert_eq!(spirelet(["export"], variant).bytes(), clean);
    }
    let latin1 = spirelet(["export"], b"module {\n  // Gr\xFC\xDFe\n}").error();
    assert!(latin1.starts_with("<stdin>:2:8: error: this is not valid UTF-8"), "{latin1}");
}

#[test]
fn reports_cannot_steer_a_terminal() {
    let report =
        spirelet(["opt"], "module @\"\\1B[2J\" {}\nmodule @\"\\1B[2J\" {} \x1B[31m").error();
    assert!(!report.contains('\x1B') && report.contains("U+001B"), "{report}");
}

#[test]
fn a_failure_leaves_the_output_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out");
    fs::write(&output, "precious").unwrap();
    for command in ["import", "export", "opt", "compile"] {
        spirelet([command, "-o", output.to_str().unwrap()], "module { oops }").error();
    }
    assert_eq!(fs::read_to_string(&output).unwrap(), "precious");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn bad_usage_has_its_own_status() {
    let cases: [&[&str]; 4] =
        [&["improt"], &["opt", "--canonicalise"], &["opt", "--cse=fast"], &["opt", "a", "b"]];
    for arguments in cases {
        assert_eq!(spirelet(arguments, "").status, Some(2), "{arguments:?}");
    }
    assert!(
        spirelet(["opt", "--canonicalise"], "").stderr.contains("did you mean `--canonicalize`")
    );
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_spirelet"));
    let output = command.arg("opt").stdin(Stdio::null()).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
#[cfg(unix)]
fn under_the_name_of_an_mlir_tool_it_is_that_tool() {
    let folder = tempfile::tempdir().unwrap();
    let text = SHADER.replace("GLSL450", "GLSL450 requires #spirv.vce<v1.0, [Shader], []>");
    let tool = |name: &str, flags: &[&str]| {
        let link = folder.path().join(name);
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_spirelet"), &link).unwrap();
        run(Command::new(link).args(flags), text.as_bytes()).bytes()
    };
    assert_eq!(tool("mlir-opt", &["-cse"]), spirelet(["opt", "--cse"], &text).bytes());
    let binary = tool("mlir-translate-22", &["-no-implicit-module", "-serialize-spirv"]);
    spirelet::check_binary(&binary, None).unwrap();
}

#[test]
fn expected_errors_are_matched_by_line() {
    let check = |text: &str| spirelet(["opt", "-split-input-file", "-verify-diagnostics"], text);
    let met = "// expected-error @+1 {{MLIR's words}}\nnonsense\n// -----\nmodule {}\n// -----\n\
        // expected-error @below {{…}}\n// expected-note @below {{…}}\nnonsense";
    assert_eq!(check(met).text(), "// -----\nmodule {\n}\n\n// -----\n");
    assert!(
        check("module {} // expected-error {{…}}")
            .error()
            .contains("1:14: error: this error was expected")
    );
    assert!(
        check("// expected-error @+2 {{…}}\nnonsense\n").error().contains("2:1: error: unknown op")
    );
}

#[test]
fn unexpected_errors_can_be_let_pass() {
    let status = |flag, text| spirelet(["opt", flag], text).status;
    assert_eq!(status("-verify-diagnostics=all", "nonsense"), Some(1));
    assert_eq!(status("-verify-diagnostics=only-expected", "nonsense"), Some(0));
    assert_eq!(status("-verify-diagnostics=only-expected", "// expected-error {{…}}"), Some(1));
}

#[test]
fn empty_lines_stand_where_mlir_has_them() {
    assert_eq!(spirelet(["opt", "-mlir-print-local-scope"], "").text(), "module {\n}\n");
    let module =
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {\n}\n";
    let flags = ["translate", "-no-implicit-module", "-test-spirv-roundtrip", "-split-input-file="];
    let text = spirelet(flags, format!("{module}// -----\n{module}")).text();
    assert_eq!(text, format!("{module}\n{module}"));
}

#[test]
fn the_ir_can_be_seen_before_a_pass() {
    let run = spirelet(["opt", "-cse", "-mlir-print-ir-before-all"], "");
    assert!(run.stderr.starts_with("// -----// IR Dump Before cse //----- //\nmodule {"));
}

#[test]
fn passes_can_be_watched() {
    let run = spirelet(
        ["opt", "-cse", "-canonicalize", "-mlir-print-ir-after-all", "-mlir-timing"],
        SHADER,
    );
    let dumps: Vec<_> = run.stderr.lines().filter(|line| line.contains("IR Dump After")).collect();
    assert!(
        dumps.len() == 2 && dumps[0].contains("cse") && dumps[1].contains("canonicalize"),
        "{dumps:?}"
    );
    assert!(run.stderr.ends_with("100.0%  total\n"), "{}", run.stderr);
}

#[test]
fn every_command_has_an_example_and_completes() {
    let script = spirelet(["completions", "bash"], "").text();
    for command in [
        "import",
        "export",
        "check",
        "needs",
        "layout",
        "compile",
        "run",
        "link",
        "opt",
        "translate",
    ] {
        assert!(spirelet([command, "--help"], "").text().contains("Example"), "{command}");
        assert!(script.contains(command), "{command}");
    }
}

#[test]
fn the_help_of_a_command_opens_with_its_line_in_the_list() {
    let help = spirelet(["--help"], "").text();
    let list = help.lines().skip_while(|&it| it != "Commands:").skip(1);
    let rows = Vec::from_iter(list.map_while(|it| it.trim().split_once(' ')));
    assert!(rows.len() > 10);
    for (command, about) in rows {
        let own = spirelet(["help", command], "").text();
        assert_eq!(own.lines().next(), Some(about.trim()), "{command}");
    }
}
