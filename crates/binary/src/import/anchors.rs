//! The `spirv.mlir.decorate` ops, which speak of what has no op of its own to carry attributes.
//!
//! That is a label, a phi, a string, an import, or a type with no place for decorations. Such an op
//! can also be an *anchor*: it gives a label or a value a symbol, because a non-semantic
//! instruction names it from where no SSA operand can. That only shows once the instruction is met,
//! so a module with anchors is converted a second time.

use spirelet_dialect::op;
use spirelet_dialect::types::NOTED_TYPE;
use spirelet_grammar::Opcode;
use spirelet_ir::{AttrData, Op, OpState, Result, Value};
use spirelet_words::{Id, Inst};

use super::{Importer, Notes};
use crate::classes::is_constant;
use crate::names::{ANCHOR, DECORATED_IMPORT, DECORATED_STRING};

impl<'a> Importer<'a> {
    /// Whether `def` defines a label or a value that belongs to a function.
    pub(super) fn is_in_a_function(&self, def: Inst<'a>) -> bool {
        let functions = self.module.functions();
        let later = functions.partition_point(|it| it.start < def.offset());
        let is_local = |it: spirelet_grammar::Instruction| it.has_result_type() && !is_constant(it);
        functions[..later].last().is_some_and(|it| def.offset() < it.end)
            && (def.opcode() == Opcode::Label || def.grammar().is_some_and(is_local))
    }

    /// Names the ids that the first conversion found to need an anchor.
    pub(super) fn expect_anchors(&mut self, ids: &[Id]) {
        for &id in ids {
            let is_label = self.module.opcode_of(id) == Opcode::Label;
            let stem = if is_label { b"label" } else { b"value" };
            self.known.symbols.insert(id, self.known.symbol_handles.invented(self.ir, stem));
            self.known.notes[id as usize] |= Notes::ANCHORED;
        }
    }

    /// Adds the anchor of `id`, which is `value` or else the current block.
    #[cold]
    pub(super) fn anchor(&mut self, id: Id, value: Option<Value>) {
        let symbol = self.known.symbols.get(&id).map(|&it| AttrData::String(it));
        let symbol = symbol.map(|it| self.ir.intern_attr(it));
        self.add(&OpState::new(op::mlir::Decorate).operands(value).attr(ANCHOR, symbol));
    }

    /// Adds an op for the decorations of a phi that is `value`, or of the current block's label.
    pub(super) fn decorate_apart(&mut self, def: Inst<'a>, value: Option<Value>) -> Result<()> {
        if let Some(id) = def.result().filter(|&id| self.notes(id).is_decorated()) {
            let mut marker = self.state(op::mlir::Decorate, def).operands(value);
            self.decorate(&mut marker, id, None)?;
            self.add(&marker);
        }
        Ok(())
    }

    /// The ops for the decorations of strings and imports.
    pub(super) fn decorated_texts(&mut self) -> Result<Vec<Op>> {
        let is_text = |it: &Inst<'_>| matches!(it.opcode(), Opcode::String | Opcode::ExtInstImport);
        let targets =
            self.module.all_decorations().iter().filter_map(|it| self.module.def(it.target));
        let mut texts = Vec::from_iter(targets.filter(is_text));
        texts.sort_by_key(|it| it.offset());
        texts.dedup_by_key(|it| it.offset());
        texts.into_iter().map(|def| self.decorated_declaration(def)).collect()
    }

    /// The op for the decorations of a string, an import or a type.
    pub(super) fn decorated_declaration(&mut self, def: Inst<'a>) -> Result<Op> {
        let (id, mut state) = (def.word(1), self.state(op::mlir::Decorate, def));
        let (name, subject) = match def.opcode() {
            Opcode::ExtInstImport => {
                (DECORATED_IMPORT, self.ir.string_attr(def.string(2).to_vec()))
            }
            Opcode::String => (DECORATED_STRING, self.reference(id, None, def)?),
            _ => (NOTED_TYPE, self.reference(id, None, def)?),
        };
        state.set_attr(name, subject);
        self.decorate(&mut state, id, None)?;
        Ok(self.ir.create(&state))
    }
}
