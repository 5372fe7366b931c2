//! Removing the ops and block arguments that no effect depends on, cycles of them included.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use spirelet_ir::{Block, DialectId, Ir, Op, Value};

use super::Rewriter;
use crate::effects::is_removable;

/// Says whether anything was removed.
pub(super) fn erase_dead_values(rewriter: &mut Rewriter<'_>, root: Op) -> bool {
    let ops = Vec::from_iter(rewriter.walk(root).skip(1));
    let live = live_values(rewriter, &ops);
    let mut changed = false;
    let mut shrunk = Vec::new();
    for op in ops {
        let has_dead_argument =
            |block| rewriter.arguments(block).iter().any(|it| !live.contains(it));
        if rewriter.results(op).all(|it| !live.contains(&it)) && is_removable(rewriter, op) {
            rewriter.ir.erase(op);
            changed = true;
        } else if rewriter.successors(op).any(has_dead_argument) {
            shrunk.extend(rewriter.successors(op));
            rewriter.modify(op, |ir| ir.set_edges(op, &live_edges(ir, op, &live)));
            changed = true;
        }
    }
    for block in shrunk {
        rewriter.ir.retain_arguments(block, |argument| live.contains(&argument));
    }
    changed
}

fn live_values(ir: &Ir, ops: &[Op]) -> HashSet<Value> {
    let mut pending = Vec::new();
    let mut incoming = HashMap::<Value, SmallVec<[Value; 2]>>::new();
    for &op in ops.iter().filter(|&&op| !is_removable(ir, op)) {
        pending.extend(ir.own_operands(op));
        for edge in ir.edges(op) {
            let arguments = ir.arguments(edge.target);
            if ir.kind(op).dialect == DialectId::Unregistered {
                pending.extend(arguments.iter().chain(edge.arguments));
            }
            for (&argument, &passed) in arguments.iter().zip(edge.arguments) {
                incoming.entry(argument).or_default().push(passed);
            }
        }
    }
    let mut live = HashSet::with_capacity(ops.len());
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            match ir.defining_op(value) {
                Some(op) => pending.extend(ir.operands(op)),
                None => pending.extend(incoming.remove(&value).unwrap_or_default()),
            }
        }
    }
    live
}

fn live_edges(ir: &Ir, branch: Op, live: &HashSet<Value>) -> Vec<(Block, Vec<Value>)> {
    ir.edges(branch)
        .map(|edge| {
            let pairs = ir.arguments(edge.target).iter().zip(edge.arguments);
            (edge.target, pairs.filter(|pair| live.contains(pair.0)).map(|pair| *pair.1).collect())
        })
        .collect()
}
