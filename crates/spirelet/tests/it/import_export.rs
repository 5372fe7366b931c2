//! `import` and `export` as their users meet them: edits, options, folders, mistakes and shaders.

use std::fs;
use std::path::Path;
use std::process::Command;

use spirelet_grammar::Opcode;
use spirelet_words::{Module, from_bytes};

use crate::command::{run, spirelet};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn example() -> Vec<u8> {
    fs::read(format!("{ROOT}/examples/lit.frag.spv")).unwrap()
}

fn import(binary: &[u8]) -> String {
    spirelet(["import"], binary).text()
}

fn export(text: &str) -> Vec<u8> {
    spirelet(["export"], text).bytes()
}

/// The opcodes in the functions of a binary that compute something, in a fixed order.
fn code(binary: &[u8]) -> Vec<Opcode> {
    let words = from_bytes(binary).unwrap();
    let module = Module::parse(&words).unwrap();
    let insts = module.functions().iter().flat_map(|it| module.insts_in(it.clone()));
    let typed = insts.filter(|inst| inst.result_type().is_some()).map(|inst| inst.opcode());
    let mut opcodes =
        Vec::from_iter(typed.filter(|it| !matches!(*it, Opcode::Phi | Opcode::Undef)));
    opcodes.sort();
    opcodes
}

#[test]
fn either_byte_order_gives_the_same_text_on_every_trip() {
    let text = import(&example());
    let swapped = Vec::from_iter(example().chunks(4).flat_map(|word| word.iter().rev().copied()));
    assert_eq!(import(&swapped), text);
    assert_eq!(import(&export(&text)), text);
    assert_eq!(code(&export(&text)), code(&example()));
}

/// The binary has an allocator and link flags of its own, which only show on a large input.
#[test]
fn the_command_gives_what_the_library_gives() {
    let steps = (1..20_000).map(|at| format!("%{at} = spirv.IMul %{}, %0 : i32\n", at - 1));
    let text = format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {{
        spirv.func @f(%0: i32) \"None\" {{\n{}spirv.Return\n}}\n}}",
        String::from_iter(steps)
    );
    let binary = export(&text);
    assert!(binary == spirelet::Module::from_text(&text).unwrap().to_binary().unwrap());
    assert!(import(&binary) == spirelet::Module::from_binary(&binary).unwrap().to_text());
}

#[test]
fn edits_by_hand_are_carried() {
    let store = "spirv.Store \"Output\" %fragColor_addr, ";
    let text = import(&example());
    let (before, after) = text.split_once(store).unwrap();
    let (color, after) = after.split_once(' ').unwrap();
    let added = format!("%graded = spirv.GL.Sqrt {color} : vector<4xf32>\n{store}%graded ");
    let edited = [before, &added, after]
        .concat()
        .replace("3.200000e+01", "64.0")
        .replace("%falloff", "%fade")
        .replace("@scene", "@world")
        .replace("\"radius\"", "\"reach\"");
    let back = import(&export(&edited));
    for new in [
        "6.400000e+01",
        "%fade = spirv.Variable",
        "@world bind(0, 0)",
        "\"reach\"",
        "%graded = spirv.GL.Sqrt",
    ] {
        assert!(back.contains(new), "{new} is not in\n{back}");
    }
    assert!(["3.200000e+01", "falloff", "@scene", "radius"].iter().all(|old| !back.contains(old)));
}

#[test]
fn either_command_strips_debug_information() {
    let stripped = spirelet(["import", "--strip-debug"], example()).text();
    let binary = spirelet(["export", "--strip-debug"], import(&example())).bytes();
    assert_eq!(import(&binary), stripped);
    assert!(["albedo", "Light", "name:", "spirv.Source"].iter().all(|it| !stripped.contains(it)));
    assert!(stripped.contains("spirv.EntryPoint \"Fragment\" @main$0"));
    assert_eq!(export(&stripped).len(), binary.len());
}

#[test]
fn a_mistake_is_named_and_leaves_the_output_alone() {
    let (folder, text) = (tempfile::tempdir().unwrap(), import(&example()));
    let output = folder.path().join("kept");
    fs::write(&output, "before").unwrap();
    let mut unknown = example();
    unknown[20..22].copy_from_slice(&[0xFE, 0xFF]);
    let cases: [(&str, Vec<u8>, &str); 14] = [
        ("import", Vec::new(), "empty"),
        ("import", example()[..1002].into(), "cut short"),
        ("import", unknown, "unknown opcode 65534"),
        ("import", text.clone().into(), "found MLIR text"),
        ("import", b"OpCapability Shader\n".into(), "spirv-as"),
        ("export", example(), "found a SPIR-V binary"),
        ("export", b"OpCapability Shader\n".into(), "found SPIR-V assembly"),
        ("export", b"#version 450\nvoid main() {}".into(), "found GLSL source"),
        ("export", b"float4 f() : SV_Target;".into(), "found HLSL source"),
        ("export", b"// OpCapability\n%0 = ?".into(), "found `?`"),
        (
            "export",
            text.replacen("spirv.Kill", "\"spirv.Kil\"() : () -> ()", 1).into(),
            "`spirv.Kill`?",
        ),
        ("export", Vec::new(), "expected a `spirv.module`"),
        ("export", text.replacen("addressof @uv", "addressof @vu", 1).into(), "@vu"),
        (
            "export",
            text.replacen("{location = 2", "{locaton = 2", 1).into(),
            "did you mean `location`",
        ),
    ];
    for (command, input, cause) in cases {
        let error = spirelet([command, "-o", output.to_str().unwrap()], input).error();
        assert!(error.starts_with("<stdin>") && error.contains(cause), "{error}");
        assert_eq!(fs::read(&output).unwrap(), b"before");
    }
}

#[test]
fn one_bad_file_does_not_stop_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    fs::create_dir_all(path("in/deep")).unwrap();
    fs::write(path("in/bad.spv"), "nothing").unwrap();
    fs::write(path("in/deep/lit.frag.spv"), example()).unwrap();
    let report = spirelet(["import", &path("in"), "--out-dir", &path("text")], "").error();
    assert!(
        report.contains("bad.spv") && report.ends_with("2 files: 1 imported, 1 failed\n"),
        "{report}"
    );
    spirelet(["export", &path("text"), "--out-dir", &path("out")], "").bytes();
    assert_eq!(fs::read(path("out/deep/lit.frag.spv")).unwrap(), export(&import(&example())));
    assert_eq!(spirelet(["import", &path("in")], "").status, Some(2));
}

#[test]
fn a_missing_validator_is_said_plainly() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spirelet"));
    command.args(["export", "--spirv-val"]).env("PATH", "/nonexistent");
    assert!(run(&mut command, import(&example()).as_bytes()).error().contains("is not installed"));
}

#[test]
#[ignore = "needs glslang, spirv-opt and spirv-val"]
fn shaders_of_every_stage_survive_in_every_variant() {
    let folder = tempfile::tempdir().unwrap();
    run(Command::new(Path::new(ROOT).join(".ci/shaders")).arg(folder.path()), b"").bytes();
    let paths = Vec::from_iter(fs::read_dir(folder.path()).unwrap().map(|it| it.unwrap().path()));
    assert!(paths.len() >= 100);
    for path in paths {
        let before = fs::read(&path).unwrap();
        let text = import(&before);
        let after = spirelet(["export", "--spirv-val"], &text).bytes();
        assert!(import(&after) == text && code(&after) == code(&before), "{}", path.display());
    }
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn mlir_opt_keeps_what_its_custom_forms_have_no_place_for() {
    let notes = include_str!("../files/dialect/op_notes.mlir");
    let before = export(notes.split("// -----").next().unwrap());
    let theirs = run(&mut Command::new("mlir-opt-22"), import(&before).as_bytes()).text();
    let text = import(&export(&theirs));
    assert_eq!(text, import(&before));
    for kept in ["entry_name = \"main\"", "WorkgroupSize", "non_uniform", "relaxed_precision"] {
        assert!(text.contains(kept), "{kept} is not in {text}");
    }
}

#[test]
fn opt_prints_a_binary_as_import_does() {
    let binary = spirelet(["export"], include_str!("../files/reflect/computed.mlir")).bytes();
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out.mlir");
    spirelet(["opt", "--readable", "-o", output.to_str().unwrap()], &binary).bytes();
    assert_eq!(std::fs::read_to_string(output).unwrap(), spirelet(["import"], &binary).text());
}
