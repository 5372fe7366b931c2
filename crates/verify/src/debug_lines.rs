//! Holds the positions in shader debug information to the source text that it embeds.

use hashbrown::HashMap;
use spirelet_grammar::{ExtSet, Opcode as Op, debug};
use spirelet_words::{Id, Inst};

use crate::context::ModuleFacts;
use crate::report::{Report, Verdict, ensure};

/// By `DebugSource`, the length of each line in bytes.
type LineLengths = HashMap<Id, Vec<u64>>;

pub(crate) fn check<'a>(cx: &'a ModuleFacts<'a>, report: &mut Report) {
    if !cx.has_non_semantic_sets {
        return;
    }
    let number = |inst: Inst<'a>| {
        let is_ours = |set| matches!(set, ExtSet::ShaderDebugInfo | ExtSet::ShaderDebugInfo100);
        cx.extended(inst).filter(|it| it.set().is_some_and(is_ours)).map(|it| it.number())
    };
    let (mut sources, mut latest) = (LineLengths::new(), 0);
    for inst in cx.globals() {
        match number(inst) {
            Some(debug::DebugSource) => {
                latest = inst.word(2);
                append(cx, sources.entry(latest).or_default(), inst.word(6));
            }
            Some(debug::DebugSourceContinued) => {
                append(cx, sources.entry(latest).or_default(), inst.word(5));
            }
            _ => {}
        }
    }
    sources.retain(|_, lines| !lines.is_empty());
    for inst in cx.insts().take_while(|_| !sources.is_empty()) {
        match number(inst) {
            Some(debug::DebugLine) => _ = report.note(inst, range(cx, &sources, inst)),
            Some(_) if inst.offset() < cx.globals_end() => {
                let operands = cx.operands(inst);
                let named =
                    |name| operands.iter().find(|it| it.name == name).map_or(0, |it| it.word());
                report.note(
                    inst,
                    line_length(cx, &sources, named("source"), named("line")).map(drop),
                );
            }
            _ => {}
        }
    }
}

/// Adds the text of an `OpString`, which goes on in the last line so far.
fn append(cx: &ModuleFacts<'_>, lines: &mut Vec<u64>, text: Id) {
    let text = cx.def(text).filter(|it| it.opcode() == Op::String).map(|it| it.string(2));
    let Some(text) = text.filter(|it| !it.is_empty()) else { return };
    let mut length = lines.pop().unwrap_or(0);
    for byte in text.bytes() {
        length += 1;
        if byte == b'\n' {
            lines.push(std::mem::take(&mut length));
        }
    }
    lines.push(length);
}

/// The length of the line whose number is the constant `line`, if the source is embedded.
fn line_length(
    cx: &ModuleFacts<'_>,
    sources: &LineLengths,
    source: Id,
    line: Id,
) -> Verdict<Option<u64>> {
    let Some((lines, line)) = sources.get(&source).zip(cx.int_constant(line)) else {
        return Ok(None);
    };
    ensure!(
        line <= lines.len() as u64,
        "line {line} is past the end of the source, which has {}",
        lines.len()
    );
    Ok(line.checked_sub(1).map(|index| lines[index as usize]))
}

fn range(cx: &ModuleFacts<'_>, sources: &LineLengths, inst: Inst<'_>) -> Verdict {
    let length = line_length(cx, sources, inst.word(5), inst.word(7))?;
    let [first_line, last_line, end] = [6, 7, 9].map(|word| cx.int_constant(inst.word(word)));
    if let Some((length, end)) = length.zip(end).filter(|_| first_line == last_line) {
        ensure!(end <= length + 1, "column {end} is past the end of its line in the source");
    }
    Ok(())
}
