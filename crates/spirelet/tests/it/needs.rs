//! `needs` on binaries, folders and device profiles.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::command::{run, spirelet};

/// A compute shader that declares `capabilities` and `extensions`, with `globals` in it.
fn shader(capabilities: &str, extensions: &str, globals: &str) -> Vec<u8> {
    let text = format!(
        r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [{capabilities}], [{extensions}]> {{
          {globals}
          spirv.func @main() "None" {{ spirv.Return }}
          spirv.EntryPoint "GLCompute" @main
          spirv.ExecutionMode @main "LocalSize", 64, 1, 1
        }}"#
    );
    spirelet(["export"], text).bytes()
}

const DOUBLE: &str = "spirv.GlobalVariable @x : !spirv.ptr<f64, Private>";

fn declared(binary: &[u8]) -> Vec<String> {
    let report: Value =
        serde_json::from_slice(&spirelet(["needs", "--json"], binary).bytes()).unwrap();
    let entries =
        ["capabilities", "extensions"].into_iter().flat_map(|it| report[it].as_array().unwrap());
    entries.map(|entry| entry["name"].as_str().unwrap().to_owned()).collect()
}

fn trimmed(binary: &[u8]) -> Vec<String> {
    let binary = spirelet(["needs", "--trim"], binary).bytes();
    spirelet(["check"], &binary).bytes();
    declared(&binary)
}

#[test]
fn trim_removes_the_unused_with_their_extensions() {
    let binary =
        shader("Shader, Int64, Float64, StoragePushConstant8", "SPV_KHR_8bit_storage", DOUBLE);
    assert_eq!(trimmed(&binary), ["Shader", "Float64"]);
}

#[test]
fn trim_keeps_what_it_cannot_see_used() {
    let kept = ["Shader", "SampledImageArrayDynamicIndexing", "SPV_KHR_non_semantic_info"];
    assert_eq!(trimmed(&shader(&kept[..2].join(", "), kept[2], "")), kept);
}

#[test]
fn trim_declares_what_a_removed_capability_implied() {
    assert_eq!(trimmed(&shader("Geometry", "", "")), ["Shader"]);
}

#[test]
fn trim_tells_storing_a_short_from_computing_with_it() {
    let buffer = "spirv.GlobalVariable @p : !spirv.ptr<!spirv.struct<(i16)>, PushConstant>";
    let local = "spirv.GlobalVariable @x : !spirv.ptr<i16, Private>";
    let of = |globals| {
        trimmed(&shader("Shader, Int16, StoragePushConstant16", "SPV_KHR_16bit_storage", globals))
    };
    assert_eq!(of(buffer), ["Shader", "StoragePushConstant16", "SPV_KHR_16bit_storage"]);
    assert_eq!(of(local), ["Shader", "Int16"]);
}

#[test]
fn a_folder_gives_an_array_and_fails_if_any_file_does() {
    let folder = tempfile::tempdir().unwrap();
    let (shaders, profile) = (folder.path().join("shaders"), folder.path().join("small.json"));
    let limits = json!({ "VkPhysicalDeviceProperties": { "limits": { "maxComputeWorkGroupInvocations": 32 } } });
    let profiles = json!({
        "capabilities": { "small": { "properties": limits } },
        "profiles": { "small": { "api-version": "1.0.0", "capabilities": ["small"] } },
    });
    fs::write(&profile, profiles.to_string()).unwrap();
    fs::create_dir(&shaders).unwrap();
    fs::write(shaders.join("a.spv"), shader("Shader, Float64", "", DOUBLE)).unwrap();
    fs::write(shaders.join("b.spv"), "no module").unwrap();
    let ran = spirelet(
        ["needs", "--json", shaders.to_str().unwrap(), "--target", profile.to_str().unwrap()],
        "",
    );
    let report: Value = serde_json::from_slice(&ran.stdout).unwrap();
    let missing =
        Vec::from_iter(report[0]["missing"].as_array().unwrap().iter().map(|it| &it["name"]));
    assert_eq!(missing, ["Float64", "maxComputeWorkGroupInvocations"]);
    let message = report[0]["missing"][1]["message"].as_str().unwrap();
    assert!(message.ends_with("its limit is 32"), "{message}");
    assert!(ran.error().ends_with("2 files: 0 supported, 2 failed\n"));
}

#[test]
fn a_mesh_shader_asks_nothing_of_the_compute_limits() {
    let mesh = include_str!("../files/targets/mesh.mlir");
    let report: Value =
        serde_json::from_slice(&spirelet(["needs", "--json"], mesh).bytes()).unwrap();
    let names = Vec::from_iter(report["limits"].as_object().unwrap().keys());
    assert!(!names.is_empty() && names.iter().all(|it| it.starts_with("maxMesh")), "{names:?}");
}

#[test]
fn trim_removes_variable_pointers_only_where_none_varies() {
    let chosen = r#"spirv.func @pick(%c: i1, %a: !spirv.ptr<f32, Workgroup>) "None" {
      %p = spirv.Select %c, %a, %a : i1, !spirv.ptr<f32, Workgroup>
      spirv.Return
    }"#;
    let of = |code| trimmed(&shader("Shader, VariablePointers", "SPV_KHR_variable_pointers", code));
    assert_eq!(of(""), ["Shader"]);
    assert!(of(chosen).contains(&"VariablePointers".to_owned()));
}

/// Runs `command` on a shader for a Vulkan 1.2 device with these properties, and gives its errors.
fn verdict(command: &str, properties: &Value, stage: &str, globals: &str, code: &str) -> String {
    let profile = json!({
        "capabilities": { "all": { "properties": { "VkPhysicalDeviceVulkan12Properties": properties } } },
        "profiles": { "small": { "api-version": "1.2.0", "capabilities": ["all"] } },
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, profile.to_string()).unwrap();
    let mode = if stage == "Fragment" { r#""OriginUpperLeft""# } else { r#""LocalSize", 1, 1, 1"# };
    let text = format!(
        r#"spirv.module Logical GLSL450 {{
          {globals}
          spirv.func @main() "None" {{ {code}
            spirv.Return }}
          spirv.EntryPoint "{stage}" @main
          spirv.ExecutionMode @main {mode}
        }}"#
    );
    let ran = spirelet([command, "--target", file.path().to_str().unwrap()], text);
    assert_eq!(ran.status, Some(i32::from(!ran.stderr.is_empty())));
    ran.stderr
}

#[test]
fn every_command_holds_a_shader_to_the_limits_of_a_device() {
    let block = "!spirv.struct<(f32 [0]), Block>";
    let cases = [
        ("", "!spirv.array<N x f32>", "Workgroup", 4096, "maxComputeSharedMemorySize"),
        (
            "",
            "!spirv.struct<(!spirv.array<N x f32, stride=4> [0]), Block>",
            "PushConstant",
            32,
            "maxPushConstantsSize",
        ),
        (
            "bind(0, 0)",
            &format!("!spirv.array<N x {block}>"),
            "StorageBuffer",
            4,
            "maxPerStageDescriptorStorageBuffers",
        ),
    ];
    for command in ["needs", "check", "export"] {
        for (notes, ty, class, most, limit) in cases {
            let with = |count: u32| {
                let ty = ty.replace('N', &count.to_string());
                let pointer = format!("!spirv.ptr<{ty}, {class}>");
                let code = format!(
                    "%p = spirv.mlir.addressof @v : {pointer}\n%q = \"spirv.CopyObject\"(%p) : ({pointer}) -> {pointer}"
                );
                verdict(
                    command,
                    &json!({}),
                    "GLCompute",
                    &format!("spirv.GlobalVariable @v {notes} : {pointer}"),
                    &code,
                )
            };
            assert_eq!(with(most), "");
            assert!(with(most + 1).contains(limit), "{command} {limit}");
        }
    }
}

#[test]
fn a_stated_limit_for_a_whole_pipeline_holds_for_one_stage() {
    let pointer = "!spirv.ptr<!spirv.array<3 x !spirv.struct<(f32 [0]), Block>>, StorageBuffer>";
    let global = format!("spirv.GlobalVariable @v bind(0, 0) : {pointer}");
    let code = format!(
        "%p = spirv.mlir.addressof @v : {pointer}\n%q = \"spirv.CopyObject\"(%p) : ({pointer}) -> {pointer}"
    );
    let limit = "maxDescriptorSetStorageBuffers";
    let with = |most: u32| verdict("check", &json!({ limit: most }), "GLCompute", &global, &code);
    assert_eq!(with(3), "");
    assert!(with(2).contains(limit));
}

#[test]
fn a_device_with_narrow_subgroups_cannot_run_a_wide_cluster() {
    let kernel = "gpu.module @m {
      gpu.func @k(%x: i32, %y: memref<i32>) kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
        %sum = gpu.subgroup_reduce add %x cluster(size = 16) : (i32) -> i32
        memref.store %sum, %y[] : memref<i32>
        gpu.return
      }
    }";
    let binary = spirelet(["compile"], kernel).bytes();
    for size in [8, 16] {
        let operations = ["VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"];
        let subgroups = json!({ "subgroupSize": size, "supportedOperations": operations });
        let profile = json!({
            "capabilities": { "all": { "properties": { "VkPhysicalDeviceSubgroupProperties": subgroups } } },
            "profiles": { "small": { "api-version": "1.1.0", "capabilities": ["all"] } },
        });
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, profile.to_string()).unwrap();
        for (command, input) in
            [("compile", kernel.as_bytes()), ("check", &binary), ("needs", &binary)]
        {
            let ran = spirelet([command, "--target", file.path().to_str().unwrap()], input);
            let verdict = (ran.status, ran.stderr.contains("subgroups of 16"));
            assert_eq!(
                verdict,
                (Some(i32::from(size == 8)), size == 8),
                "{command}: {}",
                ran.stderr
            );
        }
    }
}

#[test]
fn a_float_control_takes_the_property_for_its_width() {
    let with = |width| {
        let mode = format!(r#"spirv.ExecutionMode @main "RoundingModeRTZ", {width}"#);
        verdict("needs", &json!({ "shaderRoundingModeRTZFloat64": true }), "GLCompute", &mode, "")
    };
    assert_eq!(with(64), "");
    assert!(with(32).contains("shaderRoundingModeRTZFloat32"));
}

#[test]
fn subgroup_operations_take_a_stage_that_has_them() {
    let with = |stages: Value| {
        let code = "%first = spirv.GroupNonUniformElect <Subgroup> : i1";
        verdict("needs", &json!({ "subgroupSupportedStages": stages }), "Fragment", "", code)
    };
    assert_eq!(with(json!(["VK_SHADER_STAGE_ALL_GRAPHICS"])), "");
    assert!(with(json!(["VK_SHADER_STAGE_COMPUTE_BIT"])).contains("subgroupSupportedStages"));
}

#[test]
fn no_device_can_run_an_invalid_module() {
    let unbound = "!spirv.ptr<!spirv.struct<(f32 [0]), Block>, Uniform>";
    let code = format!(
        "%p = spirv.mlir.addressof @v : {unbound}\n%q = \"spirv.CopyObject\"(%p) : ({unbound}) -> {unbound}"
    );
    let error = verdict(
        "needs",
        &json!({}),
        "GLCompute",
        &format!("spirv.GlobalVariable @v : {unbound}"),
        &code,
    );
    assert!(error.contains("DescriptorSet") || error.contains("Binding"), "{error}");
}

#[test]
fn an_unknown_target_is_bad_usage() {
    let ran = spirelet(["needs", "--target", "vulkan2"], "");
    assert_eq!(ran.status, Some(2));
    assert!(ran.stderr.contains("vulkan1.0 to vulkan1.4"));
}

#[test]
#[ignore = "needs vulkaninfo and a Vulkan driver"]
fn the_profile_of_a_real_driver_names_what_it_lacks() {
    let folder = tempfile::tempdir().unwrap();
    run(Command::new("vulkaninfo").arg("--json").current_dir(&folder), b"").bytes();
    let profile = fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    let needs = |target: &str, binary| spirelet(["needs", "--target", target], binary);
    assert!(
        needs(profile.to_str().unwrap(), shader("Shader", "", ""))
            .text()
            .ends_with("can run it.\n")
    );
    let for_one_vendor = shader("Shader, CoreBuiltinsARM", "SPV_ARM_core_builtins", "");
    needs("vulkan1.1", for_one_vendor.clone()).bytes();
    let error = needs(profile.to_str().unwrap(), for_one_vendor).error();
    assert!(
        error.contains("the capability CoreBuiltinsARM") && error.contains("shaderCoreBuiltins"),
        "{error}"
    );
}
