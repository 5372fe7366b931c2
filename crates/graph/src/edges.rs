//! A directed graph, as the edges out of each node stored end to end.

use std::ops::Range;

use crate::Node;

/// A directed graph. An edge may occur twice, and may lead back to its own node.
#[derive(Clone, Debug)]
pub struct Graph {
    starts: Vec<u32>,
    targets: Vec<Node>,
}

impl Default for Graph {
    fn default() -> Self {
        Self { starts: vec![0], targets: Vec::new() }
    }
}

/// Collects a graph from the targets of each node in turn.
impl<Targets: IntoIterator<Item = Node>> FromIterator<Targets> for Graph {
    fn from_iter<I: IntoIterator<Item = Targets>>(nodes: I) -> Self {
        let mut graph = Self::default();
        nodes.into_iter().for_each(|targets| graph.add_node(targets));
        graph
    }
}

impl Graph {
    /// Removes every node, and keeps the memory.
    pub fn clear(&mut self) {
        self.starts.truncate(1);
        self.targets.clear();
    }

    /// Adds the next node, with the edges out of it.
    #[inline]
    pub fn add_node(&mut self, targets: impl IntoIterator<Item = Node>) {
        self.targets.extend(targets);
        self.starts.push(self.targets.len() as u32);
    }

    /// Every node.
    #[inline]
    pub fn nodes(&self) -> Range<Node> {
        0..self.starts.len() as Node - 1
    }

    /// The targets of the edges out of `node`, in the order that they were added.
    #[inline]
    pub fn edges(&self, node: Node) -> &[Node] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// The graph with every edge turned around. Each node's edges come out sorted.
    pub fn reversed(&self) -> Self {
        let mut reversed = Self::default();
        self.reverse_into(&mut reversed);
        reversed
    }

    pub(crate) fn reverse_into(&self, Self { starts, targets }: &mut Self) {
        starts.clear();
        starts.resize(self.starts.len(), 0);
        targets.resize(self.targets.len(), 0);
        self.targets.iter().for_each(|&target| starts[target as usize] += 1);
        // Each start is first the end of its run, and moves down as the run is filled.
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
    }
}
