//! Directed graphs of blocks, and a depth-first search that does not recurse.

/// A node's index. Node 0 is the root.
pub(super) type Node = u32;

/// No node, or no position.
pub(super) const NONE: u32 = u32::MAX;

/// Gives a list that is used again a default entry for each of `count` nodes.
pub(super) fn refill<T: Clone + Default>(list: &mut Vec<T>, count: usize) {
    list.clear();
    list.resize(count, T::default());
}

/// The edges out of each node, stored end to end.
pub(super) struct Graph {
    starts: Vec<u32>,
    targets: Vec<Node>,
}

impl Default for Graph {
    fn default() -> Self {
        Self { starts: vec![0], targets: Vec::new() }
    }
}

impl Graph {
    /// Removes every node, and keeps the memory.
    pub(super) fn clear(&mut self) {
        self.starts.truncate(1);
        self.targets.clear();
    }

    /// Adds an edge from the node that the next [`Self::end_node`] completes.
    pub(super) fn add_edge(&mut self, target: Node) {
        self.targets.push(target);
    }

    pub(super) fn end_node(&mut self) {
        self.starts.push(self.targets.len() as u32);
    }

    pub(super) fn nodes(&self) -> std::ops::Range<Node> {
        0..self.starts.len() as Node - 1
    }

    #[inline]
    pub(super) fn edges(&self, node: Node) -> &[Node] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// The graph with every edge turned around. Each node's edges come out sorted.
    pub(super) fn reversed(&self) -> Self {
        let mut reversed =
            Self { starts: vec![0; self.starts.len()], targets: vec![0; self.targets.len()] };
        let (starts, targets) = (&mut reversed.starts[..], &mut reversed.targets[..]);
        for &target in &self.targets {
            starts[target as usize] += 1;
        }
        let mut total = 0;
        for start in &mut *starts {
            total += *start;
            *start = total;
        }
        for node in self.nodes().rev() {
            for &target in self.edges(node) {
                starts[target as usize] -= 1;
                targets[starts[target as usize] as usize] = node;
            }
        }
        reversed
    }
}

/// The stack of a depth-first search: nodes, each with the index of the next edge to follow.
#[derive(Default)]
pub(super) struct Search(Vec<(Node, u32)>);

/// What a depth-first search reports to.
pub(super) trait Visitor {
    /// The search has come to `node` from `parent`. Says whether that is the first time.
    fn enter(&mut self, node: Node, parent: Node) -> bool;

    /// The search has followed every edge out of `node`.
    fn finish(&mut self, _node: Node) {}
}

impl Search {
    /// Searches from the root, and follows each node's edges in order.
    #[inline]
    pub(super) fn run(&mut self, graph: &Graph, visitor: &mut impl Visitor) {
        visitor.enter(0, 0);
        let (mut node, mut edge) = (0, 0);
        loop {
            if edge < graph.starts[node as usize + 1] {
                let target = graph.targets[edge as usize];
                edge += 1;
                if visitor.enter(target, node) {
                    self.0.push((node, edge));
                    (node, edge) = (target, graph.starts[target as usize]);
                }
            } else {
                visitor.finish(node);
                let Some(parent) = self.0.pop() else { return };
                (node, edge) = parent;
            }
        }
    }
}
