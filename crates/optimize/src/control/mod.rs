//! Simplifies control flow, and keeps it structured.
//!
//! Each rule changes one place and leaves a valid function. They feed each other: a folded branch
//! leaves dead blocks, pruning those leaves a construct with one way through, and dissolving that
//! leaves blocks to join. A merge block is never joined to the block before it, since invocations
//! meet again there.

pub(crate) mod blocks;
pub(crate) mod branches;
mod constructs;
pub(crate) mod select;
pub(crate) mod unroll;

use spirelet_flat::{Body, Label};

use crate::facts::Facts;

/// The most sweeps of the rules in one run, which keeps the time linear.
const SWEEPS: usize = 8;

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    (0..SWEEPS).take_while(|_| sweep(body, facts)).count() > 0
}

fn sweep(body: &mut Body, facts: &Facts<'_>) -> bool {
    let constructs = body.constructs();
    let layout = Vec::from_iter(constructs.dominators().reverse_postorder().map(Label));
    let mut has_changed = facts.is_structured && constructs::dissolve_all(body, facts, &constructs);
    layout.iter().for_each(|&block| has_changed |= branches::fold(body, facts, block).is_some());
    if has_changed {
        body.prune(facts.globals);
    }
    for block in layout {
        while blocks::absorb_successor(body, block).is_some() {
            has_changed = true;
        }
        has_changed |= blocks::skip_if_empty(body, block).is_some();
    }
    has_changed
}
