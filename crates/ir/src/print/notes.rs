//! Printing the [notes on types](crate::TypeNotes) that a module starts with.

use hashbrown::{HashMap, HashSet};

use super::Printer;
use crate::{Ir, Op, Type, TypeNotes};

/// The notes that one text has.
#[derive(Default)]
pub(super) struct ChosenNotes {
    types: HashSet<Type>,
    by_module: HashMap<Op, Vec<(&'static TypeNotes, Type)>>,
}

impl ChosenNotes {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let mut chosen = Self::default();
        for notes in ir.dialects().filter_map(|dialect| dialect.type_notes.as_ref()) {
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
}
