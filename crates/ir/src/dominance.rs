//! Which blocks of a region dominate which.

use hashbrown::HashMap;

use crate::{Block, Ir, Region};

const NONE: usize = usize::MAX;

/// The dominator tree of the blocks that the entry of a region reaches.
pub struct DominatorTree {
    /// The reachable blocks in the order of a depth-first search. The rest is indexed likewise.
    blocks: Vec<Block>,
    numbers: HashMap<Block, usize>,
    parents: Vec<usize>,
    /// Each block's position in a preorder walk of the tree, and the size of its subtree.
    spans: Vec<(usize, usize)>,
}

impl DominatorTree {
    /// Builds the tree by the semi-NCA method, which is close to linear for any shape.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let mut tree = Self {
            blocks: Vec::new(),
            numbers: HashMap::with_capacity(ir.blocks(region).len()),
            parents: Vec::new(),
            spans: Vec::new(),
        };
        let edges = tree.search(ir, region);
        let semidominators = semidominators(&tree.parents, edges);
        for (block, &semidominator) in semidominators.iter().enumerate().skip(1) {
            while tree.parents[block] > semidominator {
                tree.parents[block] = tree.parents[tree.parents[block]];
            }
        }
        tree.lay_out();
        tree
    }

    /// Numbers the blocks, records the search tree, and returns each edge as (target, source).
    fn search(&mut self, ir: &Ir, region: Region) -> Vec<(usize, usize)> {
        let mut edges = Vec::new();
        let mut pending = Vec::from_iter(ir.entry_block(region).map(|entry| (entry, NONE)));
        while let Some((block, source)) = pending.pop() {
            let number = *self.numbers.entry(block).or_insert(self.blocks.len());
            if source != NONE {
                edges.push((number, source));
            }
            if number == self.blocks.len() {
                self.blocks.push(block);
                self.parents.push(source);
                let first = pending.len();
                let targets = ir.last_op(block).into_iter().flat_map(|op| ir.successors(op));
                pending.extend(targets.map(|target| (target, number)));
                pending[first..].reverse();
            }
        }
        edges
    }

    fn lay_out(&mut self) {
        let count = self.blocks.len();
        self.spans = vec![(0, 1); count];
        for block in (1..count).rev() {
            self.spans[self.parents[block]].1 += self.spans[block].1;
        }
        let mut used = vec![1; count];
        for block in 1..count {
            let parent = self.parents[block];
            self.spans[block].0 = self.spans[parent].0 + used[parent];
            used[parent] += self.spans[block].1;
        }
    }

    /// Whether the entry reaches `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.numbers.contains_key(&block)
    }

    /// The immediate dominator of a reachable block other than the entry.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.blocks.get(self.parents[*self.numbers.get(&block)?]).copied()
    }

    /// Whether every path from the entry to `block` passes `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        match (self.numbers.get(&dominator), self.numbers.get(&block)) {
            (Some(&outer), Some(&inner)) => {
                let (start, size) = self.spans[outer];
                (start..start + size).contains(&self.spans[inner].0)
            }
            (_, inner) => inner.is_none(),
        }
    }

    /// The reachable blocks, each directly before all that it dominates.
    pub fn preorder(&self) -> Vec<Block> {
        let mut order = self.blocks.clone();
        for (&block, &(position, _)) in self.blocks.iter().zip(&self.spans) {
            order[position] = block;
        }
        order
    }
}

/// For each block, the earliest block with a path to it through later blocks only.
fn semidominators(parents: &[usize], mut edges: Vec<(usize, usize)>) -> Vec<usize> {
    let mut semi: Vec<usize> = (0..parents.len()).collect();
    // A forest over the finished blocks, with the least value on the way up from each.
    let (mut ancestors, mut least) = (parents.to_vec(), semi.clone());
    let mut path = Vec::new();
    edges.sort_unstable();
    for &(block, source) in edges.iter().rev() {
        let mut top = source;
        while top > block && ancestors[top] > block {
            path.push(top);
            top = ancestors[top];
        }
        while let Some(below) = path.pop() {
            least[below] = least[below].min(least[top]);
            ancestors[below] = ancestors[top];
            top = below;
        }
        semi[block] = semi[block].min(least[source]);
        least[block] = semi[block];
    }
    semi
}
