//! Runs a kernel's test on the CPU device, and among the ignored tests on lavapipe.

use std::ffi::OsStr;
use std::process::Command;

use crate::command::{Run, run};

/// Makes two tests of each function, which takes the name of a device.
macro_rules! on_each_device {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn cpu() {
                super::$test("cpu");
            }

            #[test]
            #[ignore = "needs lavapipe and the validation layer"]
            fn lavapipe() {
                super::$test("llvmpipe");
            }
        }
    )+};
}

pub(crate) use on_each_device;

/// `spirelet run` on a device. Khronos's validation layer watches a Vulkan device, and writes its
/// messages to standard output.
pub fn run_on(
    device: &str,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    input: impl AsRef<[u8]>,
) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spirelet"));
    command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    command.env("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT");
    run(command.args(["run", "--device", device]).args(arguments), input.as_ref())
}
