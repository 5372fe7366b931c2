//! `compile`, `run` and the `Kernel` API.

mod arguments;
mod branches;
mod differential;
mod fixtures;
mod host;
mod instructions;
mod pipelines;
mod reference;
mod refusals;
mod shaders;
mod subgroups;

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::command::run;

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

/// Files that live as long as a test.
struct Files(TempDir);

impl Files {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// Writes a file, and gives the flag that passes it.
    fn arg(&self, name: &str, contents: &[u8]) -> String {
        fs::write(self.path(name), contents).unwrap();
        format!("--arg={}", self.path(name))
    }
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
    fs::write(folder.path().join("vk_layer_settings.txt"), settings).unwrap();
    let output = run(
        command.current_dir(&folder).args(["run", "--device=llvmpipe"]),
        kernel("", "").as_bytes(),
    )
    .text();
    assert!(output.contains("Validation"), "{output}");
}
