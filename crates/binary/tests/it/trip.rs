//! Takes a binary to text and back, and spells binaries without their id numbers.

use spirelet_binary::{ExportOptions, ImportOptions, export, import};
use spirelet_dialect::DIALECT;
use spirelet_grammar::Opcode;
use spirelet_ir::{Ir, Op, ParseOptions, PrintOptions, Result, parse, print};
use spirelet_words::{Id, Inst, Module};

pub fn to_text(words: &[u32]) -> Result<String> {
    let mut ir = Ir::new(&[&DIALECT]);
    let module = import(&mut ir, words, &ImportOptions::default())?;
    Ok(print(&ir, module, PrintOptions::readable()))
}

pub fn read(text: &str) -> Result<(Ir, Op)> {
    let mut ir = Ir::new(&[&DIALECT]);
    let root = parse(&mut ir, text, &ParseOptions::default())?;
    Ok((ir, root))
}

pub fn to_words(text: &str) -> Result<Vec<u32>> {
    let (mut ir, root) = read(text)?;
    export(&mut ir, root, &ExportOptions::default())
}

/// The text of a valid binary and the binary of that text, which gives the same text again.
#[track_caller]
pub fn round_trip(words: &[u32]) -> (String, Vec<u32>) {
    assert_eq!(spirelet_verify::verify(words, &Default::default()), []);
    let text = to_text(words).unwrap();
    let shown = &text[..text.len().min(20_000)];
    let (ir, root) = read(&text).unwrap_or_else(|error| panic!("{error:?}\n{shown}"));
    spirelet_ir::verify(&ir, root).unwrap_or_else(|error| panic!("{error:?}\n{shown}"));
    let after = to_words(&text).unwrap_or_else(|error| panic!("{error:?}\n{shown}"));
    assert!(to_text(&after).unwrap() == text, "the second trip differs from\n{shown}");
    (text, after)
}

/// Runs `test` with the stack that an ordinary thread has.
pub fn on_ordinary_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

pub fn count(words: &[u32], opcode: Opcode) -> usize {
    Module::parse(words).unwrap().insts().filter(|inst| inst.opcode() == opcode).count()
}

/// An instruction with each id replaced by its definition. There must be no cycle.
pub fn spell(module: &Module<'_>, inst: Inst<'_>) -> String {
    let definition = |id: Id| spell(module, module.def(id).unwrap());
    let mut parts = Vec::from_iter(inst.result_type().map(definition));
    for operand in module.operands(module.inst_at(inst.offset()).unwrap()) {
        parts.push(if operand.is_id() {
            definition(operand.word())
        } else {
            format!("{:?}", operand.words)
        });
    }
    format!("{}({})", inst.name(), parts.join(" "))
}
