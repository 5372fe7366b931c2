//! Every valid binary goes to text and back, and a further trip changes nothing.

#![no_main]

use spirelet::Module;

fn there_and_back(binary: &[u8]) -> Vec<u8> {
    let text = Module::from_binary(binary).unwrap().to_text();
    Module::from_text(&text).unwrap().to_binary().unwrap()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The text has no way to say that a non-semantic instruction names a label.
    let is_sayable = || !Module::from_binary(bytes).unwrap().to_text().contains("@undefined$");
    if spirelet::check_binary(bytes, None).is_ok() && is_sayable() {
        let settled = there_and_back(&there_and_back(bytes));
        assert!(there_and_back(&settled) == settled);
    }
});
