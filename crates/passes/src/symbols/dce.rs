//! `--symbol-dce`: private symbols that nothing live refers to are removed.

use spirelet_ir::{Ir, Op, SymbolTable, Traits};

use super::{References, is_hidden, is_program};
use crate::Pass;

pub(crate) const PASS: Pass =
    Pass::simple("symbol-dce", "Remove unused private symbols", |ir, op, _| {
        if !ir.has_trait(op, Traits::SYMBOL_TABLE) {
            return Err(ir.error(op, "holds no symbols, so `symbol-dce` cannot run on it"));
        }
        symbol_dce(ir, op);
        Ok(())
    });

/// Removes the unused private symbols of the table `root`, and of the tables inside it.
fn symbol_dce(ir: &mut Ir, root: Op) {
    for table in super::tables(ir, root) {
        let in_program = is_program(ir, table);
        erase_unused(ir, table, |ir, op| is_hidden(ir, op, in_program));
    }
}

/// Erases the symbols of `table` that `may_go` picks and that no other op reaches.
pub(crate) fn erase_unused(ir: &mut Ir, table: Op, may_go: impl Fn(&Ir, Op) -> bool) {
    let mut unused = SymbolTable::default();
    let mut pending = Vec::new();
    for op in ir.body_ops(table) {
        match ir.symbol_name(op).filter(|_| may_go(ir, op)) {
            Some(name) => unused.insert(name, op),
            None => pending.push(op),
        }
    }
    let mut references = References::default();
    while let Some(op) = pending.pop() {
        for name in references.search(ir, op) {
            pending.extend(unused.get(name));
            unused.remove(name);
        }
    }
    for op in Vec::from_iter(ir.body_ops(table)) {
        if ir.symbol_name(op).is_some_and(|name| unused.get(name).is_some()) {
            ir.erase(op);
        }
    }
}
