//! Which nodes of a graph dominate which.

use super::graph::{Graph, NONE, Node, Search, Visitor};
use super::semidominators;

/// Each edge can cost the quick method a step for every node, so larger graphs do not try it.
const QUICK_NODES: usize = 256;

/// What is known of one node.
#[derive(Clone, Copy)]
struct Entry {
    /// Its position in postorder. A node's dominators come after it.
    finished: u32,
    /// Its immediate dominator.
    dominator: Node,
    /// The interval of the dominator tree's own preorder that it dominates, empty if it cannot be
    /// reached.
    first: u32,
    size: u32,
}

const UNREACHED: Entry = Entry { finished: NONE, dominator: NONE, first: NONE, size: 0 };

/// A dominator tree. One serves graph after graph, to save allocations.
#[derive(Default)]
pub(super) struct Dominators {
    /// By node.
    entries: Vec<Entry>,
    postorder: Vec<Node>,
    back_edges: Vec<(Node, Node)>,
    search: Search,
}

struct Postorder<'a> {
    entries: &'a mut [Entry],
    nodes: &'a mut Vec<Node>,
}

impl Visitor for Postorder<'_> {
    fn enter(&mut self, node: Node, _: Node) -> bool {
        std::mem::replace(&mut self.entries[node as usize].size, 1) == 0
    }

    fn finish(&mut self, node: Node) {
        self.entries[node as usize].finished = self.nodes.len() as u32;
        self.nodes.push(node);
    }
}

impl Dominators {
    /// Becomes the tree of `graph`, which must have a node.
    pub(super) fn compute(&mut self, graph: &Graph) {
        self.entries.clear();
        self.entries.resize(graph.nodes().len(), UNREACHED);
        self.postorder.clear();
        self.search
            .run(graph, &mut Postorder { entries: &mut self.entries, nodes: &mut self.postorder });
        if !self.compute_quickly(graph) {
            for (node, dominator) in semidominators::immediate_dominators(graph) {
                let entry = &mut self.entries[node as usize];
                (entry.dominator, entry.size) = (dominator, 1);
            }
            self.entries[0].size = 1;
            self.number_tree();
        }
    }

    /// As [`Self::compute`], but needs no search if each node comes after one that leads to it.
    /// The order of the nodes may then differ from a search's.
    pub(super) fn compute_in_any_order(&mut self, graph: &Graph) {
        let backwards = || graph.nodes().rev();
        self.entries.clear();
        self.entries.extend(backwards().map(|finished| Entry { finished, size: 1, ..UNREACHED }));
        self.postorder.clear();
        self.postorder.extend(backwards());
        if !self.compute_quickly(graph) {
            self.compute(graph);
        }
    }

    /// Finds the tree of the graph without its back edges, in one pass. Says whether that is the
    /// tree of the whole graph, as it is when each loop can be entered only through its header.
    fn compute_quickly(&mut self, graph: &Graph) -> bool {
        if self.postorder.len() > QUICK_NODES {
            return false;
        }
        let entries = &mut self.entries[..];
        self.back_edges.clear();
        for (finished, &node) in self.postorder.iter().enumerate().rev() {
            if node != 0 && entries[node as usize].dominator == NONE {
                return false;
            }
            for &target in graph.edges(node) {
                let known = entries[target as usize];
                if known.finished as usize >= finished {
                    self.back_edges.push((node, target));
                } else if known.dominator == NONE {
                    entries[target as usize].dominator = node;
                } else {
                    entries[target as usize].dominator =
                        common_dominator(entries, known.dominator, node);
                }
            }
        }
        self.number_tree();
        self.back_edges.iter().all(|&(from, to)| self.dominates(to, from))
    }

    fn number_tree(&mut self) {
        let entries = &mut self.entries[..];
        let Some((_root, others)) = self.postorder.split_last() else { return };
        for &node in others {
            let Entry { dominator, size, .. } = entries[node as usize];
            entries[node as usize].first = entries[dominator as usize].size;
            entries[dominator as usize].size += size;
        }
        // So far `first` counts from the immediate dominator.
        entries[0].first = 0;
        for &node in others.iter().rev() {
            entries[node as usize].first +=
                entries[entries[node as usize].dominator as usize].first;
        }
    }

    pub(super) fn is_reachable(&self, node: Node) -> bool {
        self.entries[node as usize].size != 0
    }

    /// Whether every path from the root to `node` passes `dominator`, and there is such a path.
    pub(super) fn dominates(&self, dominator: Node, node: Node) -> bool {
        let (above, below) = (self.entries[dominator as usize], self.entries[node as usize]);
        below.first.wrapping_sub(above.first) < above.size
    }

    /// Whether an edge from a reachable node closes a cycle.
    pub(super) fn is_back_edge(&self, from: Node, to: Node) -> bool {
        self.entries[to as usize].finished >= self.entries[from as usize].finished
    }

    /// Each reachable node but the root with its immediate dominator, which has come earlier.
    pub(super) fn tree(&self) -> impl Iterator<Item = (Node, Node)> {
        self.reverse_postorder().skip(1).map(|node| (node, self.entries[node as usize].dominator))
    }

    /// The reachable nodes, each before those that it leads to, back edges aside.
    pub(super) fn reverse_postorder(&self) -> impl Iterator<Item = Node> {
        self.postorder.iter().rev().copied()
    }
}

/// The nearest node that dominates both `left` and `right`.
fn common_dominator(entries: &[Entry], mut left: Node, mut right: Node) -> Node {
    while left != right {
        if entries[left as usize].finished < entries[right as usize].finished {
            left = entries[left as usize].dominator;
        } else {
            right = entries[right as usize].dominator;
        }
    }
    left
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reaches(graph: &Graph, target: Node, avoiding: Node) -> bool {
        let (mut pending, mut seen) = (vec![0], vec![avoiding]);
        while let Some(node) = pending.pop() {
            if !seen.contains(&node) {
                seen.push(node);
                pending.extend(graph.edges(node));
            }
        }
        seen[1..].contains(&target)
    }

    #[test]
    fn dominance_matches_its_definition_on_random_graphs() {
        let mut state = 1u32;
        let mut below = |limit: u32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 16) % limit
        };
        let mut dominators = Dominators::default();
        for _ in 0..2000 {
            let (mut graph, count) = (Graph::default(), 1 + below(14));
            for _ in 0..count {
                (0..below(4)).for_each(|_| graph.add_edge(below(count)));
                graph.end_node();
            }
            if below(2) == 0 {
                dominators.compute(&graph)
            } else {
                dominators.compute_in_any_order(&graph)
            }
            for (above, node) in graph.nodes().flat_map(|a| graph.nodes().map(move |b| (a, b))) {
                let expected = reaches(&graph, node, NONE) && !reaches(&graph, node, above);
                assert_eq!(dominators.dominates(above, node), expected);
            }
        }
    }
}
