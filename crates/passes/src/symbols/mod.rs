//! Symbols: who refers to them, renaming them, and removing the unused ones.

pub(crate) mod dce;
pub(crate) mod references;
mod translate;

use hashbrown::{HashMap, HashSet};
use spirelet_dialect::attrs::ENTRY_POINT_ABI;
use spirelet_dialect::op;
use spirelet_grammar::StorageClass;
use spirelet_graph::{Graph, Node, postorder};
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

/// Whether a table is a SPIR-V module with entry points, which is used only through those.
pub(crate) fn is_program(ir: &Ir, table: Op) -> bool {
    children(ir, table).any(|op| ir.kind(op) == op::EntryPoint)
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

/// If `entry` has an interface, adds `variables` to it, and lists each variable only once.
pub(crate) fn extend_interface(ir: &mut Ir, entry: Op, variables: impl IntoIterator<Item = Ident>) {
    let Some(listed) = ir.attr(entry, "interface").and_then(|it| ir.as_array(it)) else { return };
    let (mut listed, mut seen) = (listed.to_vec(), HashSet::new());
    listed.extend(variables.into_iter().map(|name| ir.symbol_attr(name)));
    listed.retain(|&variable| seen.insert(variable));
    let listed = ir.array_attr(listed);
    ir.set_attr(entry, "interface", listed);
}

/// `ops` in an order where each comes after those that it uses, unless they use it in turn.
pub(crate) fn users_last(ops: &[Op], mut uses: impl FnMut(Op) -> Vec<Op>) -> Vec<Op> {
    let nodes: HashMap<Op, Node> = ops.iter().copied().zip(0..).collect();
    let edges = |&op: &Op| uses(op).into_iter().rev().filter_map(|used| nodes.get(&used).copied());
    let graph: Graph = ops.iter().map(edges).collect();
    postorder(&graph, graph.nodes()).into_iter().map(|node| ops[node as usize]).collect()
}

/// Hands out other names for symbols and structs. A final `.N` tells equal source names apart, and
/// a final `$N` marks an invented name, so changing just that number leaves the binary's names alone.
#[derive(Default)]
pub(crate) struct Suffixes(HashMap<Vec<u8>, usize>);

impl Suffixes {
    /// The next name to try in place of `name`.
    pub fn next(&mut self, ir: &mut Ir, name: Ident) -> Ident {
        let name = ir.bytes(name);
        let stem = match without_number(name) {
            Some(stem @ [.., b'.' | b'$']) => stem.to_vec(),
            _ => [name, b"."].concat(),
        };
        let number = self.0.entry(stem.clone()).or_default();
        *number += 1;
        ir.ident([stem, number.to_string().into_bytes()].concat())
    }
}

/// What precedes the digits at the end of `name`, if it ends in any.
pub(crate) fn without_number(name: &[u8]) -> Option<&[u8]> {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    (digits > 0).then(|| &name[..name.len() - digits])
}
