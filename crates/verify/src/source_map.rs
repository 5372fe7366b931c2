//! Finds the line of source that an instruction came from.
//!
//! An `OpLine` or a `DebugLine` applies from where it stands to the next of its kind, or to the end
//! of its block. One pass records each such change by word offset, so a lookup is a binary search.

use hashbrown::HashMap;
use spirelet_grammar::{ExtSet, Opcode as Op, debug};
use spirelet_words::{Id, Inst, Module};

/// How much of a line is kept. Generated source can be one line, and each finding holds a copy.
const LINE_CHARACTERS: usize = 240;

/// A place in the source that a module was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// The file's name, as the module has it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1, or 0 where the compiler gave none.
    pub column: u32,
    /// The line itself, if the module holds its source.
    pub text: Option<String>,
}

/// The `OpString` of a file, a line and a column.
type FilePosition = (Id, u32, u32);

/// The lines of a module, by word offset.
pub struct SourceMap<'a> {
    module: &'a Module<'a>,
    changes: Vec<(usize, Option<FilePosition>)>,
    /// The text of each line that the module holds, by the `OpString` of its file and its number.
    lines: HashMap<(Id, u32), String>,
}

impl<'a> SourceMap<'a> {
    /// Reads the line information of a module, which need not be valid.
    pub fn new(module: &'a Module<'a>) -> Self {
        let (mut changes, mut sources) = (Vec::new(), Vec::<(Id, String)>::new());
        let text_of = |id| module.def(id).map(|it| it.string(2).to_string_lossy());
        let number = |id| module.int_constant(id).map(|it| it as u32);
        for inst in module.insts() {
            let mut more_source = None;
            match (inst.opcode(), debug_number(module, inst)) {
                (Op::Source, _) => sources.push((inst.word(3), inst.string(4).to_string_lossy())),
                (Op::SourceContinued, _) => more_source = Some(inst.string(1).to_string_lossy()),
                (_, Some(debug::DebugSource)) => {
                    sources.push((inst.word(5), text_of(inst.word(6)).unwrap_or_default()));
                }
                (_, Some(debug::DebugSourceContinued)) => more_source = text_of(inst.word(5)),
                (Op::Line, _) => {
                    changes.push((inst.offset(), Some((inst.word(1), inst.word(2), inst.word(3)))))
                }
                (_, Some(debug::DebugLine)) => {
                    let (file, line) = (module.def(inst.word(5)), number(inst.word(6)));
                    let column = number(inst.word(8)).unwrap_or(0);
                    changes.push((
                        inst.offset(),
                        file.zip(line).map(|(file, line)| (file.word(5), line, column)),
                    ));
                }
                (Op::NoLine | Op::FunctionEnd, _) | (_, Some(debug::DebugNoLine)) => {
                    changes.push((inst.offset(), None));
                }
                _ if ends_block(inst) => changes.push((inst.end(), None)),
                _ => {}
            }
            if let (Some(more), Some((_, text))) = (more_source, sources.last_mut()) {
                text.push_str(&more);
            }
        }
        let lines = sources.iter().flat_map(|(file, text)| {
            numbered_lines(text).map(|(number, line)| {
                ((*file, number), line.chars().take(LINE_CHARACTERS).collect())
            })
        });
        Self { module, changes, lines: lines.collect() }
    }

    /// Where the instruction at a word offset came from. A decoration is placed with its target.
    pub fn at(&self, offset: usize) -> Option<SourceLine> {
        let inst = self.module.inst_at(offset);
        let target = inst.filter(|it| it.opcode() == Op::Decorate).map(|it| it.word(1));
        let offset = target.and_then(|it| self.module.def_offset(it)).unwrap_or(offset);
        let latest = self.changes.partition_point(|&(start, _)| start <= offset).checked_sub(1)?;
        let (file, line, column) = self.changes[latest].1?;
        let name = self.module.def(file).filter(|it| it.opcode() == Op::String)?.string(2);
        let text = self.lines.get(&(file, line)).cloned();
        Some(SourceLine { file: name.to_text(), line, column, text })
    }
}

fn debug_number(module: &Module<'_>, inst: Inst<'_>) -> Option<u32> {
    let instruction = module.extended(inst)?;
    let is_debug_info = matches!(
        instruction.set()?,
        ExtSet::ShaderDebugInfo | ExtSet::ShaderDebugInfo100 | ExtSet::OpenClDebugInfo
    );
    is_debug_info.then(|| instruction.number())
}

fn ends_block(inst: Inst<'_>) -> bool {
    inst.grammar().is_some_and(|it| spirelet_effects::Effects::of(it).is_terminator())
}

/// The lines of `text` with the numbers that a compiler gives them. glslang puts a record of its
/// options before the source, and ends that with `#line 1`.
fn numbered_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    text.lines().scan(1u32, |next, line| {
        let set = line.trim_start().strip_prefix("#line ");
        let set = set.and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        Some((std::mem::replace(next, set.unwrap_or(next.saturating_add(1))), line))
    })
}
