//! Whatever happens to a binary or to its text, the answer is a module or an error.

use crate::control_flow::Random;
use crate::trip::{to_text, to_words};

fn example() -> Vec<u32> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/lit.frag.spv");
    spirelet_words::from_bytes(&std::fs::read(path).unwrap()).unwrap()
}

#[test]
fn a_damaged_binary_is_read_or_refused_with_a_place() {
    let (original, mut random, mut read) = (example(), Random(7), 0);
    for _ in 0..300 {
        let mut words = original.clone();
        let at = 5 + random.below(words.len() - 5);
        words[at] = [
            0,
            u32::MAX,
            random.below(words[3] as usize) as u32,
            words[at] ^ 1 << random.below(32),
        ][random.below(4)];
        match to_text(&words) {
            Ok(text) => {
                read += 1;
                _ = to_words(&text);
            }
            Err(error) => {
                assert!(matches!(error.place(), spirelet_ir::Place::Word(_)), "{error:?}")
            }
        }
    }
    assert!(read > 100, "only {read} were read");
}

#[test]
fn a_binary_that_is_cut_anywhere_is_refused() {
    let words = example();
    // What precedes the entry point is a whole module, though an empty one.
    let module = spirelet_words::Module::parse(&words).unwrap();
    let entry_point = module.insts().find(|it| it.name() == "OpEntryPoint").unwrap().offset();
    for length in (1..words.len()).filter(|&length| length != entry_point) {
        let error = to_text(&words[..length]).unwrap_err();
        assert!(error.message().contains("cut short"), "{length}: {error}");
    }
}

#[test]
fn text_with_lines_moved_about_is_exported_only_if_valid() {
    let (text, mut random, mut refused) = (to_text(&example()).unwrap(), Random(11), 0);
    for _ in 0..200 {
        let mut lines = Vec::from_iter(text.lines());
        let (from, to) = (random.below(lines.len()), random.below(lines.len() - 1));
        let line = lines.remove(from);
        lines.splice(to..to, (random.below(3) > 0).then_some(line));
        match to_words(&lines.join("\n")) {
            Ok(words) => assert_eq!(spirelet_verify::verify(&words, &Default::default()), []),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100, "only {refused} were refused");
}
