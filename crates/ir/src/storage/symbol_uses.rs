//! Def-use for symbols: which ops define a name, and which name it in an attribute.
//!
//! Like the index of [uses](super::uses), this one is built by the first question, and from then on
//! follows the attributes of the ops that are in a block. It knows nothing of symbol tables: those
//! who ask pick the ops of the table that they mean.

use std::collections::BTreeSet;

use crate::{Attr, Ident, Ir, Op};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SymbolRole {
    Defines,
    Mentions,
}

type SymbolEntry = (Ident, SymbolRole, Op);

#[derive(Clone)]
pub(super) struct SymbolIndex(BTreeSet<SymbolEntry>);

/// Symbols by name.
impl Ir {
    /// The ops that define `name` in any table, oldest first.
    pub fn symbol_definitions(&self, name: Ident) -> impl Iterator<Item = Op> + '_ {
        self.ops_in_role(name, SymbolRole::Defines)
    }

    /// The ops in any table with an attribute that is the symbol `name` or a list with it.
    pub fn symbol_users(&self, name: Ident) -> impl Iterator<Item = Op> + '_ {
        self.ops_in_role(name, SymbolRole::Mentions)
    }

    fn ops_in_role(&self, name: Ident, role: SymbolRole) -> impl Iterator<Item = Op> + '_ {
        let index = self.symbol_index.get_or_init(|| {
            SymbolIndex(self.placed_ops().flat_map(|op| self.symbol_entries(op)).collect())
        });
        let [first, last] = [0, self.op_count()].map(|at| (name, role, Op::from_index(at)));
        index.0.range(first..last).map(|&(_, _, op)| op)
    }

    fn symbol_entries(&self, op: Op) -> Vec<SymbolEntry> {
        let defined = self.symbol_name(op).map(|name| (name, SymbolRole::Defines, op));
        let mut entries = Vec::from_iter(defined);
        let mut pending: Vec<Attr> = self.entries(self.attrs(op)).iter().map(|it| it.1).collect();
        while let Some(attr) = pending.pop() {
            entries.extend(self.as_symbol(attr).map(|name| (name, SymbolRole::Mentions, op)));
            pending.extend(self.as_array(attr).unwrap_or_default());
        }
        entries
    }

    /// Lists the symbols of an op that has just entered a block, or got other attributes there.
    pub(super) fn list_symbols(&mut self, op: Op) {
        if let Some(mut index) = self.symbol_index.take() {
            index.0.extend(self.symbol_entries(op));
            self.symbol_index = index.into();
        }
    }

    /// Undoes [`list_symbols`](Self::list_symbols).
    pub(super) fn unlist_symbols(&mut self, op: Op) {
        if let Some(mut index) = self.symbol_index.take() {
            for entry in self.symbol_entries(op) {
                index.0.remove(&entry);
            }
            self.symbol_index = index.into();
        }
    }
}
