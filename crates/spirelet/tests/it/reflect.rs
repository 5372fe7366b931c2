//! `reflect` on several files, `check --pipeline`, and `--spec`. Single reports are file tests.

use serde_json::{Value, json};
use spirelet::Module;
use spirelet::reflection::{self, DescriptorKind, Reflection, SpecValue};

use crate::command::{Run, spirelet};

const COMPUTED: &str = include_str!("../files/reflect/computed.mlir");

/// A shader that uses each of `variables`, given as what follows the name, the type and the class.
fn shader(stage: &str, variables: &[(&str, &str, &str)]) -> String {
    let (mut globals, mut uses) = (String::new(), String::new());
    for (index, (notes, ty, class)) in variables.iter().enumerate() {
        let pointer = format!("!spirv.ptr<{ty}, {class}>");
        globals += &format!("spirv.GlobalVariable @v{index} {notes} : {pointer}\n");
        uses += &format!("%p{index} = spirv.mlir.addressof @v{index} : {pointer}\n");
        uses += &format!("%x{index} = spirv.Load \"{class}\" %p{index} : {ty}\n");
    }
    let modes: &[&str] = match stage {
        "Fragment" => &["\"OriginUpperLeft\""],
        "Geometry" => &["\"Triangles\"", "\"OutputPoints\"", "\"OutputVertices\", 1"],
        _ => &[],
    };
    let modes =
        String::from_iter(modes.iter().map(|it| format!("spirv.ExecutionMode @main {it}\n")));
    format!(
        "spirv.module Logical GLSL450 {{\n{globals} spirv.func @main() \"None\" {{\n{uses} spirv.Return }}
         spirv.EntryPoint \"{stage}\" @main\n{modes} }}"
    )
}

/// Runs a command on files called `0.mlir`, `1.mlir` and so on.
fn on_files(command: &[&str], texts: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (index, text) in texts.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{index}.mlir")), text).unwrap();
    }
    let mut run = spirelet(command.iter().copied().chain(folder.path().to_str()), "");
    run.stderr = run.stderr.replace(&format!("{}/", folder.path().display()), "");
    run
}

fn reflect(text: &str) -> Reflection {
    Module::from_text(text).unwrap().reflect().unwrap()
}

/// What is wrong with a pipeline of these shaders, if anything.
fn misfit(first: &str, second: &str) -> Option<String> {
    let modules = [("a", &reflect(first)), ("b", &reflect(second))];
    reflection::check_pipeline(&modules, None).err().map(|error| error.message().to_owned())
}

const AT_1: &str = "{location = 1 : i32}";
const FLOAT_BLOCK: &str = "!spirv.struct<(f32 [0])>";

#[test]
fn an_input_needs_an_output_of_its_type() {
    let vertex = shader("Vertex", &[(AT_1, "vector<3xf32>", "Output")]);
    let with = |notes, ty| misfit(&shader("Fragment", &[(notes, ty, "Input")]), &vertex);
    assert_eq!(with(AT_1, "vector<3xf32>"), None);
    assert_eq!(with(AT_1, "vector<2xf32>"), None);
    assert_eq!(
        with(AT_1, "vector<4xf32>").unwrap(),
        "the Fragment shader `main` of a reads `v0` as vec4<f32> at location 1, \
         but the Vertex shader `main` of b writes `v0` as vec3<f32> at location 1 \
         [VUID-RuntimeSpirv-OpEntryPoint-08743]"
    );
    let missing = with("{location = 2 : i32}", "f32").unwrap();
    assert!(missing.ends_with("has no output there [VUID-RuntimeSpirv-OpEntryPoint-08743]"));
}

#[test]
fn stages_that_do_not_fit_name_their_vuid() {
    let vertex = shader("Vertex", &[(AT_1, "vector<3xf32>", "Output")]);
    let fragment = |ty| shader("Fragment", &[(AT_1, ty, "Input")]);
    // This device lacks `maintenance4`.
    let profile = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    let bare = json!({
        "capabilities": { "none": {} },
        "profiles": { "VP_TEST_bare": { "api-version": "1.1.0", "capabilities": ["none"] } },
    });
    std::fs::write(&profile, bare.to_string()).unwrap();
    let target = profile.path().to_str().unwrap();
    let cases = [
        (fragment("!spirv.array<3 x f32>"), "VUID-RuntimeSpirv-OpEntryPoint-07754"),
        (fragment("vector<2xf32>"), "VUID-RuntimeSpirv-maintenance4-06817"),
        (vertex.clone(), "VUID-VkGraphicsPipelineCreateInfo-stage-06897"),
    ];
    for (next, vuid) in cases {
        let command = ["check", "--pipeline", "--target", target, "--format", "json"];
        let run = on_files(&command, &[&vertex, &next]);
        let findings: Value = serde_json::from_slice(&run.stdout).unwrap();
        assert_eq!(findings[0]["vuid"], vuid, "{findings}");
    }
}

#[test]
fn the_summary_comes_last_and_counts_a_stage_that_does_not_fit() {
    let stages = [&shader("Vertex", &[])[..], &shader("Fragment", &[(AT_1, "f32", "Input")])];
    let error = on_files(&["check", "--pipeline"], &stages).error();
    assert!(error.ends_with("\n2 files: 1 valid, 1 failed\n"), "{error}");
}

#[test]
fn the_array_of_vertices_is_no_part_of_an_input() {
    let geometry = shader("Geometry", &[(AT_1, "!spirv.array<3 x f32>", "Input")]);
    assert_eq!(misfit(&shader("Vertex", &[(AT_1, "f32", "Output")]), &geometry), None);
    assert!(misfit(&geometry, &geometry).unwrap().contains("cannot follow"));
}

#[test]
fn shared_blocks_agree_where_they_overlap() {
    for (notes, class) in [("bind(0, 0)", "Uniform"), ("", "PushConstant")] {
        let vertex = shader("Vertex", &[(notes, FLOAT_BLOCK, class)]);
        let with = |ty| misfit(&vertex, &shader("Fragment", &[(notes, ty, class)]));
        assert_eq!(with("!spirv.struct<(f32 [0], i32 [4])>"), None);
        assert_eq!(with("!spirv.struct<(i32 [4])>"), None);
        let error = with("!spirv.struct<(i32 [0])>").unwrap();
        assert!(
            error.ends_with("as f32 at offset 0 in a, but a member as u32 at offset 0 in b"),
            "{error}"
        );
    }
}

#[test]
fn several_files_give_one_layout() {
    let vertex = shader(
        "Vertex",
        &[("bind(0, 0)", FLOAT_BLOCK, "Uniform"), ("", FLOAT_BLOCK, "PushConstant")],
    );
    let larger = "!spirv.struct<(f32 [16])>";
    let fragment =
        shader("Fragment", &[("bind(0, 0)", larger, "Uniform"), ("", larger, "PushConstant")]);
    let report = on_files(&["reflect", "--json"], &[&vertex, &fragment]).bytes();
    let report: Value = serde_json::from_slice(&report).unwrap();
    let fields = |list: &str, names: &[&str]| {
        let rows = report[list].as_array().unwrap().iter();
        Value::from_iter(
            rows.map(|row| Value::from_iter(names.iter().map(|name| row[name].clone()))),
        )
    };
    assert_eq!(
        fields("descriptors", &["type", "size", "stages"]),
        json!([["VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER", 20, ["Vertex", "Fragment"]]])
    );
    assert_eq!(
        fields("push_constants", &["offset", "size", "stages"]),
        json!([[0, 4, ["Vertex"]], [16, 4, ["Fragment"]]])
    );
    on_files(&["check", "--pipeline"], &[&vertex, &fragment]).bytes();
}

#[test]
fn a_clash_names_both_ends() {
    let vertex = shader("Vertex", &[("bind(2, 1)", FLOAT_BLOCK, "Uniform")]);
    let fragment = shader("Fragment", &[("bind(2, 1)", FLOAT_BLOCK, "StorageBuffer")]);
    let clash = "set 2, binding 1 is the uniform buffer `v0` in 0.mlir, but the storage buffer `v0` in 1.mlir";
    for command in [&["reflect"][..], &["check", "--pipeline"]] {
        let error = on_files(command, &[&vertex, &fragment]).error();
        assert!(error.contains(clash), "{error}");
    }
}

#[test]
fn a_pipeline_is_not_read_from_standard_input() {
    let run = spirelet(["check", "--pipeline", "-"], "");
    assert_eq!(run.status, Some(2));
    assert!(run.stderr.contains("cannot take `-`"));
}

#[test]
fn the_library_gives_typed_values() {
    let binary = Module::from_text(COMPUTED).unwrap().to_binary().unwrap();
    let found = reflection::of_binary(&binary, &[("0", "8"), ("ROWS", "2")]).unwrap();
    assert_eq!(found.entry_points[0].workgroup_size, Some([8, 3, 1]));
    assert_eq!(found.entry_points[0].workgroup_size_ids, [Some(0), None, None]);
    assert_eq!(
        (found.descriptors[0].kind, found.descriptors[0].size),
        (DescriptorKind::StorageBuffer, Some(68))
    );
    assert_eq!(found.spec_constants[2].default, SpecValue::Float(0.1));
}

#[test]
fn values_are_read_as_people_type_them() {
    let binary = Module::from_text(COMPUTED).unwrap().to_binary().unwrap();
    let read = |name, value| {
        // With an odd width, the product that is the arrays' length cannot wrap around to 0.
        let spec = [("WIDTH", "1"), (name, value)];
        let constants = reflection::of_binary(&binary, &spec).ok()?.spec_constants;
        constants
            .iter()
            .find(|it| it.name.as_deref() == Some(name))
            .map(|it| it.default.to_string())
    };
    let taken = [
        ("WIDTH", "64u", "64"),
        ("WIDTH", "1e3", "1000"),
        ("ROWS", "-2147483648", "-2147483648"),
        ("ROWS", "0xFFFFFFFF", "-1"),
        ("SCALE", ".5f", "0.5"),
        ("SCALE", "0x10", "16.0"),
        ("SCALE", "-inf", "-inf"),
        ("FAST", "False", "false"),
    ];
    for (name, value, shown) in taken {
        assert_eq!(read(name, value).as_deref(), Some(shown), "{name}={value}");
    }
    let refused = [
        ("WIDTH", "-1"),
        ("WIDTH", "1.5"),
        ("ROWS", "2147483648"),
        ("SCALE", "1e39"),
        ("SCALE", "1e-60"),
        ("FAST", "2"),
    ];
    for (name, value) in refused {
        assert_eq!(read(name, value), None, "{name}={value}");
    }
}

#[test]
fn an_unknown_constant_lists_those_there_are() {
    let error = spirelet(["layout", "--spec", "DEPTH=1"], COMPUTED).error();
    assert!(error.contains("the module has 0 (WIDTH: u32 = 32), 1 (ROWS: i32 = -4), 2"), "{error}");
    let files = [COMPUTED, &shader("Vertex", &[])];
    on_files(&["check", "--spec", "ROWS=2"], &files).bytes();
    assert!(on_files(&["check", "--spec", "DEPTH=2"], &files).error().contains("they have 0"));
}

#[test]
fn an_array_that_is_left_without_elements_has_no_report() {
    let text = COMPUTED.replace("array<@CELLS x f32>", "array<@ROWS x f32>");
    let binary = Module::from_text(&text).unwrap().to_binary().unwrap();
    for rows in ["0", "-1"] {
        let expected = format!("a length of at least 1, found {rows}");
        for command in ["reflect", "layout", "needs"] {
            let error = spirelet([command, "--spec", &format!("ROWS={rows}")], &text).error();
            assert!(error.contains(&expected), "{error}");
        }
        let error = reflection::of_binary(&binary, &[("ROWS", rows)]).unwrap_err();
        assert!(error.message().ends_with(&expected), "{error}");
    }
    let found = reflection::of_binary(&binary, &[("ROWS", "1")]).unwrap();
    assert_eq!(found.descriptors[0].size, Some(8));
}

#[test]
fn verdicts_are_those_of_the_specialized_shader() {
    let error = spirelet(["check", "--spec", "ROWS=0"], COMPUTED).error();
    assert!(error.contains("a length of at least 1, found 0"), "{error}");
    let report = spirelet(["needs", "--json", "--spec", "ROWS=7"], COMPUTED).bytes();
    let limits = &serde_json::from_slice::<Value>(&report).unwrap()["limits"];
    assert_eq!(limits["maxComputeWorkGroupInvocations"], 32 * 8);
    assert_eq!(limits["maxComputeSharedMemorySize"], 32 * 7 * 16);
}

#[test]
fn a_binary_that_is_cut_anywhere_is_refused() {
    let whole = spirelet(["export"], shader("Fragment", &[])).bytes();
    assert!(reflection::of_binary(&whole, &[]).is_ok());
    for length in (0..whole.len()).step_by(4) {
        assert!(reflection::of_binary(&whole[..length], &[]).is_err(), "{length} bytes");
    }
}
