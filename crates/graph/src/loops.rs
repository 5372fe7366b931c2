//! Natural loops: for each header, the nodes that can come back to it without leaving what it
//! dominates. A cycle with two entries is no natural loop.
//!
//! Headers are taken from the innermost outwards. Each walks backwards from its back edges, and
//! steps over a loop that is already known by going straight to that loop's outermost header.

use crate::{DominatorTree, NONE, Node};

/// The natural loops of a graph, each named by its header.
#[derive(Clone, Debug, Default)]
pub struct Loops {
    /// By node, the header of the innermost loop that holds it. A header holds itself.
    innermost: Vec<Node>,
    /// By header, the header of the loop around its loop.
    parents: Vec<Node>,
    /// By header, how many loops hold it.
    depths: Vec<u32>,
}

impl Loops {
    /// The loops of the graph that `dominators` was computed from.
    pub fn compute(dominators: &DominatorTree) -> Self {
        let count = dominators.node_count();
        let (mut innermost, mut parents) = (vec![NONE; count], vec![NONE; count]);
        // By node, a node on the way to the outermost header that is known to hold it.
        let mut outer = Vec::from_iter(0..count as Node);
        let mut pending = Vec::new();
        for header in dominators.reverse_postorder().rev() {
            let sources = dominators.predecessors(header).iter().copied();
            pending.extend(sources.filter(|&source| dominators.dominates(header, source)));
            if !pending.is_empty() {
                innermost[header as usize] = header;
            }
            while let Some(mut node) = pending.pop() {
                while outer[node as usize] != node {
                    outer[node as usize] = outer[outer[node as usize] as usize];
                    node = outer[node as usize];
                }
                if node != header && dominators.is_reachable(node) {
                    let is_header = innermost[node as usize] == node;
                    (if is_header { &mut parents } else { &mut innermost })[node as usize] = header;
                    outer[node as usize] = header;
                    pending.extend(dominators.predecessors(node));
                }
            }
        }
        let mut depths = vec![0; count];
        for header in dominators.reverse_postorder().filter(|&it| innermost[it as usize] == it) {
            depths[header as usize] =
                1 + depths.get(parents[header as usize] as usize).unwrap_or(&0);
        }
        Self { innermost, parents, depths }
    }

    /// The header of the innermost loop that holds `node`.
    pub fn innermost(&self, node: Node) -> Option<Node> {
        self.innermost.get(node as usize).copied().filter(|&header| header != NONE)
    }

    /// The header of the loop around the loop of `header`.
    pub fn parent(&self, header: Node) -> Option<Node> {
        Some(self.parents[header as usize]).filter(|&parent| parent != NONE)
    }

    /// The headers of the loops that hold `node`, from the innermost outwards.
    pub fn around(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(self.innermost(node), |&header| self.parent(header))
    }

    /// How many loops hold `node`.
    pub fn depth(&self, node: Node) -> u32 {
        self.innermost(node).map_or(0, |header| self.depths[header as usize])
    }

    /// Whether the loop of `header` holds `node`.
    pub fn contains(&self, header: Node, node: Node) -> bool {
        let steps = self.depth(node).checked_sub(self.depth(header));
        steps.is_some_and(|steps| self.around(node).nth(steps as usize) == Some(header))
    }
}
