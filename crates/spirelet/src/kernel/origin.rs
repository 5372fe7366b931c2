//! The way back from an instruction of a kernel's binary to its place in the source.

use std::sync::{Arc, Mutex, PoisonError};

use spirelet_dispatch as dispatch;
use spirelet_grammar::Opcode;
use spirelet_ir::{Ir, Op, Place};
use spirelet_specialize::Specialized;
use spirelet_words::{Inst, Module};

use crate::source::Source;
use crate::{Error, Location};

/// What a kernel was made from.
pub(crate) struct KernelOrigin {
    pub source: Arc<Source>,
    /// The `spirv.module` that its words were exported from, and for which target.
    pub exported: Option<Mutex<(crate::Module, Option<spirelet_environment::Target>)>>,
    /// Whether the words have passed the verifier.
    pub is_verified: bool,
}

impl KernelOrigin {
    /// Places an error about the `frozen` form of `words`: at the source line that the binary
    /// names, or else at the op that was exported, or else at the word.
    pub fn locate(
        &self,
        words: &[u32],
        frozen: Option<&Specialized>,
        error: dispatch::Error,
    ) -> Error {
        let dispatch::Error { message, help, offset, notes } = error;
        let module = Module::parse(frozen.map_or(words, |it| &it.words)).ok();
        let mut error = match module.as_ref().and_then(|it| Some((it, it.inst_at(offset?)?))) {
            Some((module, inst)) => {
                let offset = frozen.map_or(inst.offset(), |it| it.original_offset(inst.offset()));
                self.at(module, inst, offset, message)
            }
            None => self.source.error(message),
        };
        error.0.notes = notes.into_iter().map(|it| self.locate(words, frozen, it)).collect();
        help.into_iter().fold(error, Error::with_help)
    }

    fn at(&self, module: &Module<'_>, inst: Inst<'_>, offset: usize, message: String) -> Error {
        let (source, line) = (&self.source, source_line(module, inst));
        let at = |message, place| source.locate(spirelet_ir::Error::new(message).at(place));
        if line.is_none() && self.exported.is_none() && source.is_binary() {
            return at(message, Place::Word(offset as u32));
        }
        let name = module.instruction(inst).map_or(inst.name(), |it| it.name());
        let message = if message.contains(name) { message } else { format!("{message} ({name})") };
        let Some((file, line, column)) = line else {
            return at(message, self.place_of_op(offset).unwrap_or(Place::Unknown));
        };
        let is_own = source.name.as_ref().map_or(file.is_empty(), |name| *name == file);
        if let Some(place) = is_own.then(|| text_place(source, line, column)).flatten() {
            return at(message, place);
        }
        let mut error = Error::new(message).in_file(file);
        error.0.location = Some(Location::Text { line, column: column.max(1) });
        error
    }

    /// Exports the module once more, this time keeping where each instruction came from.
    fn place_of_op(&self, offset: usize) -> Option<Place> {
        let (module, target) =
            &*self.exported.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
        let mut ir = module.ir.clone();
        let (_, origins) =
            spirelet_binary::export_unverified(&mut ir, module.root, target.as_ref()).ok()?;
        Some(ir.place(origins.op_at(offset)))
    }
}

/// The file, line and column that the last `OpLine` or `DebugLine` of its block gives `inst`.
fn source_line(module: &Module<'_>, inst: Inst<'_>) -> Option<(String, usize, usize)> {
    let function = module.functions().iter().find(|it| it.contains(&inst.offset()))?;
    let mut found = None;
    for it in module.insts_in(function.start..inst.offset()) {
        let number = |index| module.int_constant(it.word(index)).unwrap_or(0) as u32;
        match (it.opcode(), module.extended(it).map(|it| it.name())) {
            (Opcode::Line, _) => found = Some((it.word(1), it.word(2), it.word(3))),
            (_, Some("DebugLine")) => {
                found = module.def(it.word(5)).map(|file| (file.word(5), number(6), number(8)));
            }
            // A loop's jump back is often alone in its block, where it has no line of its own.
            (Opcode::Label, _) if inst.opcode() != Opcode::Branch => found = None,
            (Opcode::NoLine, _) | (_, Some("DebugNoLine")) => found = None,
            _ => {}
        }
    }
    let (file, line, column) = found?;
    Some((module.def(file)?.string(2).to_text(), line as usize, column as usize))
}

/// Gives each op that came from the text its line and column, which export writes as `OpLine`.
pub(super) fn add_lines(ir: &mut Ir, root: Op, source: &Source) {
    let Ok(text) = source.text() else { return };
    let starts = Vec::from_iter([0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1)));
    let file = ir.ident(source.name.as_deref().unwrap_or_default());
    for op in Vec::from_iter(ir.walk(root)) {
        if let (Place::Text(offset), None) = (ir.place(op), ir.origin(op).location) {
            let line = starts.partition_point(|&start| start <= offset as usize);
            let column = offset + 1 - starts[line - 1] as u32;
            let location = Some(ir.file_location(file, line as u32, column));
            ir.set_location(op, location);
        }
    }
}

fn text_place(source: &Source, line: usize, column: usize) -> Option<Place> {
    let text = source.text().ok()?;
    let start: usize = text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
    let offset = start + column.saturating_sub(1);
    (offset < text.len() && text.is_char_boundary(offset)).then_some(Place::Text(offset as u32))
}
