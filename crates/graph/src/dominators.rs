//! Which nodes dominate which: `a` dominates `b` if every path from the root to `b` passes `a`.
//!
//! This is the semi-NCA method. It numbers the nodes in the order of a depth-first search. A node's
//! semidominator is the earliest node with a path to it through later nodes only. Its immediate
//! dominator is then the first node, on the way up the tree from its parent in the search, that is
//! no later than its semidominator.
//!
//! The finished tree is laid out so that all that a node dominates is one run of positions, which
//! answers [`DominatorTree::dominates`] with one comparison.

use crate::order::DepthFirst;
use crate::{Graph, NONE, Node};

/// The dominator tree of the nodes that the root reaches.
#[derive(Clone, Debug, Default)]
pub struct DominatorTree {
    search: DepthFirst,
    predecessors: Graph,
    /// By node.
    subtrees: Vec<Subtree>,
    /// By position in the search. Only [`Self::recompute`] reads these.
    candidates: Vec<Candidate>,
}

/// A node's place in the tree. It is empty for a node that cannot be reached.
#[derive(Clone, Copy, Debug)]
struct Subtree {
    parent: Node,
    first: u32,
    size: u32,
}

/// What is known of a node while semidominators are found. All three are positions in the search.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    semidominator: u32,
    /// A node further up the search tree. It moves up as paths are compressed.
    ancestor: u32,
    /// The least semidominator on the way up to `ancestor`.
    least: u32,
}

impl DominatorTree {
    /// The tree of `graph`.
    pub fn compute(graph: &Graph) -> Self {
        let mut tree = Self::default();
        tree.recompute(graph);
        tree
    }

    /// Becomes the tree of `graph`, in the memory that it already has.
    pub fn recompute(&mut self, graph: &Graph) {
        self.search.run(graph, graph.nodes().take(1));
        graph.reverse_into(&mut self.predecessors);
        self.find_semidominators();
        self.subtrees.clear();
        self.subtrees.resize(graph.nodes().len(), Subtree { parent: NONE, first: NONE, size: 0 });
        let DepthFirst { preorder, parents, .. } = &mut self.search;
        for (position, candidate) in self.candidates.iter().enumerate().skip(1) {
            while parents[position] > candidate.semidominator {
                parents[position] = parents[parents[position] as usize];
            }
            self.subtrees[preorder[position] as usize].parent =
                preorder[parents[position] as usize];
        }
        self.lay_out();
    }

    fn find_semidominators(&mut self) {
        let DepthFirst { preorder, entered, parents, .. } = &self.search;
        let all = &mut self.candidates;
        all.clear();
        all.extend((0..).zip(parents).map(|(position, &ancestor)| Candidate {
            semidominator: position,
            ancestor,
            least: position,
        }));
        let mut path = Vec::new();
        for position in (1..all.len()).rev() {
            for &predecessor in self.predecessors.edges(preorder[position]) {
                let source = entered[predecessor as usize];
                if source == NONE {
                    continue;
                }
                let mut top = source as usize;
                while top > position && all[top].ancestor as usize > position {
                    path.push(top);
                    top = all[top].ancestor as usize;
                }
                while let Some(below) = path.pop() {
                    all[below].least = all[below].least.min(all[top].least);
                    all[below].ancestor = all[top].ancestor;
                    top = below;
                }
                let least = all[position].semidominator.min(all[source as usize].least);
                (all[position].semidominator, all[position].least) = (least, least);
            }
        }
    }

    /// Gives each subtree its run of positions. Children are laid out in reverse postorder.
    fn lay_out(&mut self) {
        let Some((_root, others)) = self.search.postorder.split_last() else { return };
        let subtrees = &mut self.subtrees[..];
        // On the way up, `first` holds the distance from the start of the run to its parent's end.
        for &node in others {
            subtrees[node as usize].size += 1;
            let Subtree { parent, size, .. } = subtrees[node as usize];
            subtrees[parent as usize].size += size;
            subtrees[node as usize].first = subtrees[parent as usize].size;
        }
        (subtrees[0].first, subtrees[0].size) = (0, subtrees[0].size + 1);
        for &node in others.iter().rev() {
            let parent = subtrees[subtrees[node as usize].parent as usize];
            let subtree = &mut subtrees[node as usize];
            subtree.first = parent.first + parent.size - subtree.first;
        }
    }

    /// How many nodes the graph has, reachable or not.
    pub fn node_count(&self) -> usize {
        self.subtrees.len()
    }

    /// Whether the root reaches `node`.
    #[inline]
    pub fn is_reachable(&self, node: Node) -> bool {
        self.subtrees[node as usize].size != 0
    }

    /// The immediate dominator of a reachable node other than the root.
    #[inline]
    pub fn parent(&self, node: Node) -> Option<Node> {
        Some(self.subtrees[node as usize].parent).filter(|&parent| parent != NONE)
    }

    /// Whether there is a path from the root to `node`, and every such path passes `dominator`.
    /// A reachable node dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: Node, node: Node) -> bool {
        let (above, below) = (self.subtrees[dominator as usize], self.subtrees[node as usize]);
        below.first.wrapping_sub(above.first) < above.size
    }

    /// Whether an edge from a reachable node closes a cycle.
    #[inline]
    pub fn is_back_edge(&self, from: Node, to: Node) -> bool {
        self.search.finished[to as usize] >= self.search.finished[from as usize]
    }

    /// The nodes with an edge to `node`, reachable or not, once for each edge and sorted.
    #[inline]
    pub fn predecessors(&self, node: Node) -> &[Node] {
        self.predecessors.edges(node)
    }

    /// The reachable nodes, each before those that it leads to, back edges aside.
    pub fn reverse_postorder(&self) -> impl DoubleEndedIterator<Item = Node> + ExactSizeIterator {
        self.search.postorder.iter().rev().copied()
    }

    /// The reachable nodes, each directly before all that it dominates. Where every loop has one
    /// entry, each node also comes before those that it leads to, back edges aside.
    pub fn preorder(&self) -> Vec<Node> {
        let mut order = self.search.preorder.clone();
        for &node in &self.search.preorder {
            order[self.subtrees[node as usize].first as usize] = node;
        }
        order
    }

    /// By node, the nodes where its dominance ends: those that it does not strictly dominate,
    /// although it dominates one of their predecessors. Values that it defines meet others there.
    pub fn frontiers(&self) -> Graph {
        let mut last_join = vec![NONE; self.subtrees.len()];
        let mut by_join = Graph::default();
        let mut members = Vec::new();
        for join in self.predecessors.nodes() {
            let stop = self.subtrees[join as usize].parent;
            for mut node in self.predecessors(join).iter().copied() {
                while node != stop && self.is_reachable(node) && last_join[node as usize] != join {
                    last_join[node as usize] = join;
                    members.push(node);
                    node = self.subtrees[node as usize].parent;
                }
            }
            by_join.add_node(members.drain(..));
        }
        by_join.reversed()
    }
}
