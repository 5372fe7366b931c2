//! Printing [notes](crate::TextNotes): those on types that a module starts with, and those on ops.

use hashbrown::{HashMap, HashSet};

use super::Printer;
use crate::{Attr, Ident, Ir, Op, OpKind, TextNotes, Traits, Type};

/// The notes that one text has.
#[derive(Default)]
pub(super) struct ChosenNotes {
    types: HashSet<Type>,
    by_module: HashMap<Op, Vec<(&'static TextNotes, Type)>>,
    /// The op that starts the current line. One that is printed inside another can have no note.
    pub line_owner: Option<Op>,
    /// The attributes that its custom form has left to a note.
    pub left_out: Vec<(Ident, Attr)>,
}

impl ChosenNotes {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let mut chosen = Self::default();
        for notes in ir.dialects().filter_map(|dialect| dialect.notes.as_ref()) {
            for (module, ty) in (notes.choose)(ir, root) {
                chosen.types.insert(ty);
                chosen.by_module.entry(module).or_default().push((notes, ty));
            }
        }
        chosen
    }
}

impl Printer<'_> {
    /// Whether a note gives the details of `ty`, so that its own text must leave them out.
    pub fn has_note(&self, ty: Type) -> bool {
        self.notes.types.contains(&ty)
    }

    /// Prints the notes that the current op's region starts with, each on a new line.
    pub(super) fn type_notes(&mut self) {
        let own = self.current_op.and_then(|op| self.notes.by_module.get(&op));
        for (notes, ty) in own.cloned().unwrap_or_default() {
            (notes.print)(self.newline(), ty);
        }
    }

    /// Guards a custom form that shows only the attributes in `names`. It succeeds if the op has no
    /// others, or if a note can give them.
    #[inline]
    pub fn note_all_but(&mut self, op: Op, names: &[&str]) -> Option<()> {
        let ir = self.ir;
        let is_in = |names: &[&str], name| names.iter().any(|it| it.as_bytes() == ir.bytes(name));
        let others = ir.entries(ir.attrs(op)).iter().filter(|it| !is_in(names, it.0));
        if others.clone().next().is_none() {
            return Some(());
        }
        let is_own =
            |name| is_in(ir.def(op).properties, name) || is_in(&[TextNotes::SUBJECT], name);
        let can_follow = self.notes.line_owner == Some(op)
            && ir.parent_op(op).is_some()
            && ir.regions(op).is_empty()
            && ir.results(op).len() <= 1
            && !ir.has_trait(op, Traits::TERMINATOR)
            && !others.clone().any(|it| is_own(it.0));
        self.note_kind(op).filter(|_| can_follow).map(|_| self.notes.left_out.extend(others))
    }

    fn note_kind(&self, op: Op) -> Option<OpKind> {
        Some(self.ir.dialect(self.ir.kind(op).dialect)?.notes.as_ref()?.kind)
    }

    /// Prints the note with what the op's custom form has left out, on a new line.
    #[cold]
    pub(super) fn op_note(&mut self, op: Op) -> &mut Self {
        let (ir, Some(kind)) = (self.ir, self.note_kind(op)) else { return self };
        self.newline().text("\"").text(ir.kind_name(kind)).text("\"(");
        self.values(ir.result(op).as_slice()).text(") {");
        self.text(TextNotes::SUBJECT).text(" = ").string(ir.name(op).as_bytes());
        for (name, value) in std::mem::take(&mut self.notes.left_out) {
            self.text(", ").keyword_or_string(name);
            if value != Attr::UNIT {
                self.text(" = ").attr(value);
            }
        }
        self.text("} : (").types(ir.result_types(op)).text(") -> ()")
    }
}
