//! Depth-first search, with a stack of its own.

use crate::{Graph, NONE, Node};

/// The nodes that `roots` reach, each after all that it leads to, but for edges that close a cycle.
/// On a call graph, that is every function after the functions that it calls.
pub fn postorder(graph: &Graph, roots: impl IntoIterator<Item = Node>) -> Vec<Node> {
    let mut search = DepthFirst::default();
    search.run(graph, roots);
    search.postorder
}

/// What a depth-first search finds. One serves graph after graph, to save allocations.
#[derive(Clone, Debug, Default)]
pub(crate) struct DepthFirst {
    /// The nodes in the order that the search entered them.
    pub(crate) preorder: Vec<Node>,
    /// The nodes in the order that the search finished them.
    pub(crate) postorder: Vec<Node>,
    /// By node, its position in `preorder`, or `NONE` if it was not reached.
    pub(crate) entered: Vec<u32>,
    /// By node, its position in `postorder`.
    pub(crate) finished: Vec<u32>,
    /// By position in `preorder`, the position of the node that the search came from.
    pub(crate) parents: Vec<u32>,
    /// The nodes on the way down from the root, each with the index of its next edge.
    path: Vec<(Node, usize)>,
}

impl DepthFirst {
    /// Searches from each root in turn, and follows each node's edges in order.
    pub(crate) fn run(&mut self, graph: &Graph, roots: impl IntoIterator<Item = Node>) {
        for list in [&mut self.preorder, &mut self.postorder, &mut self.parents] {
            list.clear();
            list.reserve(graph.nodes().len());
        }
        for list in [&mut self.entered, &mut self.finished] {
            list.clear();
            list.resize(graph.nodes().len(), NONE);
        }
        for root in roots {
            self.enter(root, NONE);
            while let Some(&mut (node, ref mut next)) = self.path.last_mut() {
                if let Some(&target) = graph.edges(node).get(*next) {
                    *next += 1;
                    self.enter(target, self.entered[node as usize]);
                } else {
                    self.path.pop();
                    self.finished[node as usize] = self.postorder.len() as u32;
                    self.postorder.push(node);
                }
            }
        }
    }

    #[inline]
    fn enter(&mut self, node: Node, parent: u32) {
        if self.entered[node as usize] == NONE {
            self.entered[node as usize] = self.preorder.len() as u32;
            self.preorder.push(node);
            self.parents.push(parent);
            self.path.push((node, 0));
        }
    }
}
