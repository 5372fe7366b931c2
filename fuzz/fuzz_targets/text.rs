//! No text makes the parser, the passes or the exporter panic, and what is printed reads back.

#![no_main]

use spirelet::{Kernel, Module};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mut module) = Module::from_text(text) else { return };
    let printed = module.to_text();
    _ = module.to_words();
    if module.verify().is_ok() {
        Module::from_text(&printed).unwrap();
        _ = Kernel::new(&module);
        _ = module.run_passes("inline, canonicalize, cse");
    }
});
