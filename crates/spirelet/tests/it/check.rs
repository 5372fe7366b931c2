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
        "<stdin>:word 15 (OpExecutionMode): error: Vulkan has no OriginLowerLeft mode [VUID-StandaloneSpirv-OriginLowerLeft-04653]\n"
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

#[test]
fn an_empty_folder_does_not_stop_the_rest() {
    let (empty, full) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(full.path().join("a.spv"), binary()).unwrap();
    let arguments = ["check".as_ref(), empty.path().as_os_str(), full.path().as_os_str()];
    let report = spirelet(arguments, "").error();
    assert!(report.contains("this folder holds no .spv or .mlir file"), "{report}");
    assert!(report.ends_with("2 files: 1 valid, 1 failed\n"), "{report}");
}

/// The line numbers of the errors in a library that declares no wide types.
fn lines_at_fault(functions: &str) -> Vec<usize> {
    let text = format!(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {{{functions}}}"
    );
    let report = spirelet(["check"], text).error();
    let line = |report: &str| report.strip_prefix("<stdin>:")?.split(':').next()?.parse().ok();
    report.lines().filter_map(line).collect()
}

#[test]
fn a_wrong_op_in_text_hides_no_other_error() {
    let with_wide_type = r#"
      spirv.func @f(%x: f32) "None" {
        %0 = "spirv.IMul"(%x, %x) : (f32, f32) -> f32
        spirv.Return
      }
      spirv.GlobalVariable @wide : !spirv.ptr<f64, Private>"#;
    assert_eq!(lines_at_fault(with_wide_type), [3, 6]);
    let (function, variable) = with_wide_type.rsplit_once('\n').unwrap();
    assert_eq!(lines_at_fault(&format!("{variable}{function}")), [1, 3]);
    let with_unknown_callees = r#"
      spirv.func @f(%x: f32) "None" {
        %0 = "spirv.IMul"(%x, %x) : (f32, f32) -> f32
        spirv.FunctionCall @first() : () -> ()
        spirv.FunctionCall @second() : () -> ()
        spirv.Return
      }"#;
    assert_eq!(lines_at_fault(with_unknown_callees), [3, 4, 5]);
}

#[test]
fn a_file_named_as_a_binary_is_never_read_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shader.SPV");
    fs::write(&path, "").unwrap();
    for command in ["check", "needs", "layout"] {
        let report = spirelet([command.as_ref(), path.as_os_str()], "").error();
        assert!(report.contains("expected a SPIR-V binary, but the input is empty"), "{report}");
    }
}

#[test]
fn an_output_folder_that_cannot_be_made_is_reported_once() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = ["a.spv", "b.spv"].map(|name| folder.path().join(name));
    [&a, &b].iter().for_each(|path| fs::write(path, binary()).unwrap());
    let arguments =
        ["import".as_ref(), folder.path().as_os_str(), "--out-dir".as_ref(), a.as_os_str()];
    let report = spirelet(arguments, "").error();
    assert_eq!(report.lines().count(), 1, "{report}");
}

#[test]
#[cfg(unix)]
fn a_report_escapes_the_name_of_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a\x1b[31m.spv");
    fs::write(&path, binary()).unwrap();
    for command in ["needs", "layout"] {
        let report = spirelet([command.as_ref(), path.as_os_str()], "").text();
        assert!(report.contains(r"a\u{1b}[31m.spv"), "{report}");
    }
}

#[test]
fn json_holds_a_name_itself_and_a_table_escapes_it() {
    let text = r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {
      spirv.GlobalVariable @"a\"\\\n\C2\9B\FF" bind(0, 0) : !spirv.ptr<!spirv.struct<(f32)>, Uniform>
    }"#;
    let json = spirelet(["layout", "--json"], text).text();
    assert!(json.contains(r#""name": "a\"\\\n\u009b\\xff""#), "{json}");
    let table = spirelet(["layout"], text).text();
    assert!(table.starts_with(r#"a"\\n\u{9b}\xff: Uniform"#), "{table}");
}

/// A shader whose atomic breaks a rule of Vulkan, with the line that it came from.
fn with_source_line() -> Vec<u8> {
    let text = r#"spirv.module Logical GLSL450 {
      spirv.func @main() "None" {
        spirv.ControlBarrier <Device>, <Device>, <None> loc("my dir/blur.comp":2:5)
        spirv.Return
      }
      spirv.EntryPoint "GLCompute" @main
      spirv.ExecutionMode @main "LocalSize", 1, 1, 1
    }"#;
    spirelet(["export"], text).bytes()
}

#[test]
fn a_finding_names_its_vuid_and_its_source_in_each_format() {
    const VUID: &str = "VUID-StandaloneSpirv-None-04636";
    let report = |format| {
        let run = spirelet(
            ["check", "--target-env", "vulkan1.1", "--format", format],
            with_source_line(),
        );
        assert_eq!(run.status, Some(1), "{}", run.stderr);
        (serde_json::from_slice::<serde_json::Value>(&run.stdout).unwrap_or_default(), run.stderr)
    };
    let text = report("text").1;
    assert!(text.contains(VUID) && text.contains("my dir/blur.comp:2:5: note: "), "{text}");
    let finding = &report("json").0[0];
    assert_eq!(
        [&finding["vuid"], &finding["severity"], &finding["instruction"]],
        [VUID, "error", "OpControlBarrier"]
    );
    assert_eq!(finding["source"]["line"], 2);
    let result = &report("sarif").0["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], VUID);
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "my%20dir/blur.comp"
    );
    assert_eq!(spirelet(["check", "--format", "json"], binary()).text(), "[]\n");
}

#[test]
fn a_limit_holds_for_text_as_for_a_binary() {
    for input in [binary(), SHADER.into()] {
        let report = spirelet(["check", "--max-id-bound", "2"], input).error();
        assert!(report.contains("over the limit of 2"), "{report}");
    }
}

#[test]
#[ignore = "needs glslang"]
fn embedded_source_is_shown_by_either_kind_of_debug_information() {
    let folder = tempfile::tempdir().unwrap();
    let source = "#version 450\nlayout(binding = 0) uniform sampler3D t;\nlayout(location = 0) flat in int i;\n\
        layout(location = 0) out vec4 o;\nvoid main() {\n  o = texelFetch(t, ivec3(i), 0) * float[](1, 2)[i];\n}\n";
    fs::write(folder.path().join("a.frag"), source).unwrap();
    for flag in ["-g", "-gVS"] {
        let mut glslang = std::process::Command::new("glslangValidator");
        assert!(
            glslang
                .args(["-V", flag, "a.frag", "-o", "a.spv"])
                .current_dir(&folder)
                .output()
                .unwrap()
                .status
                .success()
        );
        let binary = fs::read(folder.path().join("a.spv")).unwrap();
        spirelet(["check", "--target", "vulkan1.1"], &binary).bytes();
        let report = spirelet(["check", "--max-access-chain-indexes", "0"], &binary).error();
        assert!(
            report.contains("a.frag:6: note: compiled from here\n  o = texelFetch"),
            "{report}"
        );
    }
}

#[test]
fn version_lists_the_targets_and_reads_no_input() {
    let text = String::from_utf8(spirelet(["check", "--version"], "").bytes()).unwrap();
    assert!(text.starts_with(concat!("spirelet ", env!("CARGO_PKG_VERSION"), "\nTargets:\n")));
    assert!(text.contains("\n  vulkan1.1spv1.4\n"), "{text}");
}

#[test]
#[ignore = "needs glslang"]
fn a_profile_limits_distances_and_texel_offsets() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name).to_str().unwrap().to_owned();
    let source = "#version 450
        layout(binding = 0) uniform sampler2D t;
        out float gl_ClipDistance[3];
        out float gl_CullDistance[2];
        void main() {
          const ivec2 four[4] = ivec2[](ivec2(0), ivec2(1, -6), ivec2(7, 0), ivec2(2));
          gl_ClipDistance[0] = textureGradOffset(t, vec2(0), vec2(1), vec2(1), ivec2(-3, 4)).x;
          gl_CullDistance[0] = textureGatherOffsets(t, vec2(0), four).x;
        }";
    fs::write(path("a.vert"), source).unwrap();
    let mut glslang = std::process::Command::new("glslangValidator");
    let compiled = glslang.args(["-V", "a.vert", "-o", "a.spv"]).current_dir(&folder).output();
    assert!(compiled.unwrap().status.success());
    let errors = |limit: &str, value: i32| {
        let features = serde_json::json!({
            "shaderClipDistance": true, "shaderCullDistance": true, "shaderImageGatherExtended": true,
        });
        let profile = serde_json::json!({
            "capabilities": { "all": {
                "features": { "VkPhysicalDeviceFeatures": features },
                "properties": { "VkPhysicalDeviceProperties": { "limits": { limit: value } } },
            } },
            "profiles": { "small": { "api-version": "1.2.0", "capabilities": ["all"] } },
        });
        fs::write(path("small.json"), profile.to_string()).unwrap();
        spirelet(["check", &path("a.spv"), "--target", &path("small.json")], "").stderr
    };
    let needs: serde_json::Value =
        serde_json::from_slice(&spirelet(["needs", "--json", &path("a.spv")], "").bytes()).unwrap();
    for (limit, needed) in [
        ("maxClipDistances", 3_i32),
        ("maxCullDistances", 2),
        ("maxCombinedClipAndCullDistances", 5),
        ("minTexelOffset", -3),
        ("maxTexelOffset", 4),
        ("minTexelGatherOffset", -6),
        ("maxTexelGatherOffset", 7),
    ] {
        assert_eq!(needs["limits"][limit], needed);
        assert_eq!(errors(limit, needed), "");
        let report = errors(limit, needed - needed.signum());
        assert!(report.contains(&format!("a {limit} of {needed}")), "{report}");
    }
}
