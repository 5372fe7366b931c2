//! Symbols: who refers to them, and removing the unused ones.

pub(crate) mod dce;
pub(crate) mod references;

use spirelet_dialect::attrs::ENTRY_POINT_ABI;
use spirelet_dialect::op;
use spirelet_grammar::StorageClass;
use spirelet_ir::{Ir, Op, Traits};

pub(crate) use references::References;

/// The symbol tables among `root` and the ops inside it, outermost first.
pub(crate) fn tables(ir: &Ir, root: Op) -> Vec<Op> {
    ir.walk(root).filter(|&op| ir.has_trait(op, Traits::SYMBOL_TABLE)).collect()
}

/// Whether the op's symbol is declared `private`.
pub(crate) fn is_private(ir: &Ir, op: Op) -> bool {
    let visibility = ir.attr(op, "sym_visibility").and_then(|it| ir.as_string(it));
    visibility.is_some_and(|it| ir.bytes(it) == b"private")
}

/// Whether a table is a SPIR-V module with entry points, which is used only through those.
pub(crate) fn is_program(ir: &Ir, table: Op) -> bool {
    ir.body_ops(table).any(|op| ir.kind(op) == op::EntryPoint)
}

/// Whether only code in its own table can reach a symbol: not a linker, and not the host.
pub(crate) fn is_hidden(ir: &Ir, op: Op, in_program: bool) -> bool {
    let class = || Some(ir.as_pointer_type(ir.as_type(ir.attr(op, "type")?)?)?.1);
    let is_internal = match ir.kind(op) {
        op::mlir::Func => true,
        op::mlir::GlobalVariable => class() == Some(StorageClass::Private),
        _ => false,
    };
    let is_linked =
        ["linkage_attributes", ENTRY_POINT_ABI].iter().any(|it| ir.attr(op, it).is_some());
    is_private(ir, op) || (in_program && is_internal && !is_linked)
}
