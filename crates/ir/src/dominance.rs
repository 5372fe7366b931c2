//! Which blocks of a region dominate which.

use hashbrown::HashMap;
use spirelet_graph::{DominatorTree, Graph, Node};

use crate::{Block, Ir, Region};

/// The dominator tree of the blocks that the entry of a region reaches.
pub struct BlockDominators {
    blocks: Vec<Block>,
    nodes: HashMap<Block, Node>,
    tree: DominatorTree,
}

impl BlockDominators {
    /// The tree of `region`. A branch that leaves the region is ignored.
    pub fn compute(ir: &Ir, region: Region) -> Self {
        let blocks = ir.blocks(region).to_vec();
        let nodes: HashMap<Block, Node> = blocks.iter().copied().zip(0..).collect();
        let targets = |&block: &Block| {
            let targets = ir.last_op(block).into_iter().flat_map(|op| ir.successors(op));
            targets.filter_map(|target| nodes.get(&target).copied())
        };
        let tree = DominatorTree::compute(&blocks.iter().map(targets).collect::<Graph>());
        Self { blocks, nodes, tree }
    }

    /// Whether the entry reaches `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes.get(&block).is_some_and(|&node| self.tree.is_reachable(node))
    }

    /// The immediate dominator of a reachable block other than the entry.
    pub fn parent(&self, block: Block) -> Option<Block> {
        Some(self.blocks[self.tree.parent(*self.nodes.get(&block)?)? as usize])
    }

    /// The reachable blocks, each directly before all that it dominates.
    pub fn preorder(&self) -> Vec<Block> {
        self.tree.preorder().into_iter().map(|node| self.blocks[node as usize]).collect()
    }
}
