//! Symbols: who refers to them, renaming them, and removing the unused ones.

pub(crate) mod dce;
pub(crate) mod parts;
mod references;
mod translate;

use spirelet_ir::{Ident, Ir, Op, Traits};

pub(crate) use references::References;
pub(crate) use translate::Translator;

/// The ops directly inside a module or another table.
pub(crate) fn children(ir: &Ir, table: Op) -> impl Iterator<Item = Op> {
    ir.body(table).into_iter().flat_map(|body| ir.ops(body))
}

/// The symbol tables among `root` and the ops inside it, outermost first.
pub(crate) fn tables(ir: &Ir, root: Op) -> Vec<Op> {
    ir.walk(root).filter(|&op| ir.has_trait(op, Traits::SYMBOL_TABLE)).collect()
}

/// Whether the op's symbol is declared `private`.
pub(crate) fn is_private(ir: &Ir, op: Op) -> bool {
    let visibility = ir.attr(op, "sym_visibility").and_then(|it| ir.as_string(it));
    visibility.is_some_and(|it| ir.bytes(it) == b"private")
}

/// Whether an attribute with this name only says what its op is called.
pub(crate) fn is_name(ir: &Ir, attribute: Ident) -> bool {
    matches!(ir.bytes(attribute), b"sym_name")
}
