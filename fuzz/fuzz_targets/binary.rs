//! No bytes make the checker or the importer panic or hang.

#![no_main]

use spirelet::{Module, Target};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let vulkan: Target = "vulkan1.3".parse().unwrap();
    _ = spirelet::check_binary(bytes, None);
    _ = spirelet::check_binary(bytes, Some(&vulkan));
    if let Ok(module) = Module::from_binary(bytes) {
        module.to_text();
    }
});
