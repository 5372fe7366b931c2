//! `compile`, `run` and the `Kernel` API.

mod arguments;
mod branches;
mod differential;
mod fixtures;
mod host;
mod instructions;
mod reference;
mod refusals;

use std::ffi::OsStr;
use std::process::Command;

use crate::command::{Run, run};

/// Every scalar type, as capabilities.
const ALL_TYPES: &str = "Int8, Int16, Int64, Float16, Float64";

/// `kernels` for a target with `Shader` and these capabilities and extensions.
fn targeting(capabilities: &str, extensions: &str, kernels: &str) -> String {
    let vce = format!("#spirv.vce<v1.3, [Shader, {capabilities}], [{extensions}]>");
    let env = format!("#spirv.target_env<{vce}, #spirv.resource_limits<>>");
    format!("module attributes {{gpu.container_module, spirv.target_env = {env}}} {{\n{kernels}}}")
}

/// A kernel `@k` with a block of four threads, in which `%t` is the thread's id.
fn kernel(arguments: &str, body: &str) -> String {
    format!(
        "gpu.module @kernels {{
           gpu.func @k({arguments}) kernel attributes {{known_block_size = array<i32: 4, 1, 1>}} {{
             %t = gpu.thread_id x
             {body}
             gpu.return
           }}
         }}\n"
    )
}

/// `spirelet run` under Khronos's validation layer, which writes its messages to standard output.
fn validated(
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    input: impl AsRef<[u8]>,
) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spirelet"));
    command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    command.env("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT");
    run(command.arg("run").args(arguments), input.as_ref())
}

/// SplitMix64, with a fixed seed.
fn random() -> impl FnMut() -> u64 {
    let mut state = 0x5eed_u64;
    move || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}

/// A `.npy` file. `shape` is the inside of a Python tuple.
fn npy(dtype: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let comma = if shape.is_empty() { "" } else { "," };
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({shape}{comma}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

/// Without this, the tests that expect the layer's silence would pass where it is not installed.
#[test]
#[ignore = "needs a Vulkan driver and the validation layer"]
fn the_validation_layer_is_heard() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spirelet"));
    command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    let folder = tempfile::tempdir().unwrap();
    // At the level `info`, the layer announces itself.
    let settings = "khronos_validation.report_flags = error,warn,perf,info\n";
    std::fs::write(folder.path().join("vk_layer_settings.txt"), settings).unwrap();
    let output = run(command.current_dir(&folder).arg("run"), kernel("", "").as_bytes()).text();
    assert!(output.contains("Validation"), "{output}");
}
