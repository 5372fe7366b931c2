//! The dominator tree agrees with the definition of dominance on random graphs.

use proptest::prelude::*;
use spirelet_ir::{Cursor, DominatorTree, Ir, OpState};

const BLOCKS: usize = 10;

/// Which blocks the entry reaches without passing `removed`.
fn reached(graph: &[Vec<usize>], removed: Option<usize>) -> [bool; BLOCKS] {
    let (mut seen, mut pending) = ([false; BLOCKS], vec![0]);
    while let Some(block) = pending.pop() {
        if Some(block) != removed && !std::mem::replace(&mut seen[block], true) {
            pending.extend(&graph[block]);
        }
    }
    seen
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn a_dominator_lies_on_every_path(
        graph in prop::collection::vec(prop::collection::vec(0..BLOCKS, 1..4), BLOCKS),
    ) {
        let mut ir = Ir::new(&[]);
        let (region, kind) = (ir.new_region(), ir.unregistered_kind("demo.branch").unwrap());
        let blocks: Vec<_> = (0..BLOCKS).map(|_| ir.add_block(region, &[])).collect();
        for (&block, targets) in blocks.iter().zip(&graph) {
            let branch = targets.iter().fold(OpState::new(kind), |state, &it| state.edge(blocks[it], &[]));
            let branch = ir.create(&branch);
            ir.insert(branch, Cursor::End(block));
        }
        let (tree, reachable) = (DominatorTree::new(&ir, region), reached(&graph, None));
        for outer in 0..BLOCKS {
            prop_assert_eq!(tree.is_reachable(blocks[outer]), reachable[outer]);
            let without = reached(&graph, Some(outer));
            for inner in (0..BLOCKS).filter(|&inner| reachable[inner]) {
                prop_assert_eq!(tree.dominates(blocks[outer], blocks[inner]), !without[inner]);
            }
        }
    }
}
