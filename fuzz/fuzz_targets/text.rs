//! No text makes the parser, the passes or the exporter panic, what is printed reads back, and
//! exporting function by function gives the usual binary.

#![no_main]

use spirelet::{Kernel, Module};
use spirelet_ir::Ir;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let ir = Ir::new(&[&spirelet_dialect::DIALECT]);
    if let Some(streamed) = spirelet_binary::export_text(ir, text, &Default::default()) {
        assert!(Module::from_text(text).unwrap().to_words().unwrap() == streamed);
    }
    let Ok(mut module) = Module::from_text(text) else { return };
    let printed = module.to_text();
    _ = module.to_words();
    if module.verify().is_ok() {
        Module::from_text(&printed).unwrap();
        _ = Kernel::new(&module);
        _ = module.run_passes("inline, canonicalize, cse");
    }
});
