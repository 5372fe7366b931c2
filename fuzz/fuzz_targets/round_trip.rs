//! Every valid binary goes to text and back, and a further trip changes nothing.

#![no_main]

use spirelet::Module;

fn there_and_back(binary: &[u8]) -> Vec<u8> {
    let text = Module::from_binary(binary).unwrap().to_text();
    Module::from_text(&text).unwrap().to_binary().unwrap()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if spirelet::check_binary(bytes, None).is_ok() {
        let settled = there_and_back(&there_and_back(bytes));
        assert!(there_and_back(&settled) == settled);
    }
});
