//! Directed graphs of blocks, and their dominators. Nothing here recurses.

use smallvec::{SmallVec, smallvec};

/// A list with an entry for each block. Most functions have few, and then need no allocation.
pub(super) type List<T> = SmallVec<[T; 16]>;

/// A node's index. Node 0 is the root.
pub(super) type Node = u32;

const NONE: u32 = u32::MAX;

/// The edges out of each node, stored end to end.
pub(super) struct Graph {
    starts: List<u32>,
    targets: List<Node>,
}

impl Graph {
    pub(super) fn new() -> Self {
        Self { starts: smallvec![0], targets: List::new() }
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
        let mut reversed = Self {
            starts: smallvec![0; self.starts.len()],
            targets: smallvec![0; self.targets.len()],
        };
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

/// A reachable node, as the search sees it. Links are positions in preorder.
#[derive(Clone, Copy)]
struct Visit {
    node: Node,
    parent: u32,
    finished: u32,
    semidominator: u32,
    dominator: u32,
    /// The forest of finished nodes, and the least semidominator on the way to its root.
    ancestor: u32,
    best: u32,
    /// The list of nodes that have this one as their semidominator.
    bucket: u32,
    next_in_bucket: u32,
    /// The interval of the dominator tree's own preorder that this node dominates.
    first: u32,
    size: u32,
}

/// The dominator tree, by Lengauer and Tarjan's algorithm with path compression.
pub(super) struct Dominators {
    /// Each node's position in `visits`.
    positions: List<u32>,
    visits: Vec<Visit>,
}

impl Dominators {
    pub(super) fn new(graph: &Graph, predecessors: &Graph) -> Self {
        let mut this = Self {
            positions: smallvec![NONE; graph.nodes().len()],
            visits: Vec::with_capacity(graph.nodes().len()),
        };
        this.search(graph);
        find_dominators(&mut this.visits, &this.positions, predecessors);
        number_tree(&mut this.visits);
        this
    }

    fn search(&mut self, graph: &Graph) {
        let mut stack: List<(u32, std::slice::Iter<'_, Node>)> = smallvec![(NONE, [0].iter())];
        let mut finished = 0;
        while let Some(&mut (parent, ref mut edges)) = stack.last_mut() {
            if let Some(&node) = edges.find(|&&node| self.positions[node as usize] == NONE) {
                let at = self.visits.len() as u32;
                self.positions[node as usize] = at;
                self.visits.push(Visit {
                    node,
                    parent,
                    finished: 0,
                    semidominator: at,
                    dominator: 0,
                    ancestor: NONE,
                    best: at,
                    bucket: NONE,
                    next_in_bucket: NONE,
                    first: 0,
                    size: 1,
                });
                stack.push((at, graph.edges(node).iter()));
            } else if stack.pop().is_some() && parent != NONE {
                self.visits[parent as usize].finished = finished;
                finished += 1;
            }
        }
    }

    fn visit(&self, node: Node) -> Option<&Visit> {
        self.visits.get(self.positions[node as usize] as usize)
    }

    pub(super) fn is_reachable(&self, node: Node) -> bool {
        self.positions[node as usize] != NONE
    }

    /// Whether every path from the root to `node` passes `dominator`, and there is such a path.
    pub(super) fn dominates(&self, dominator: Node, node: Node) -> bool {
        self.visit(dominator)
            .zip(self.visit(node))
            .is_some_and(|(above, below)| below.first.wrapping_sub(above.first) < above.size)
    }

    /// Whether an edge from a reachable node closes a cycle.
    pub(super) fn is_back_edge(&self, from: Node, to: Node) -> bool {
        self.visit(from).zip(self.visit(to)).is_some_and(|(from, to)| to.finished >= from.finished)
    }

    /// Each reachable node but the root with its immediate dominator, which has come earlier.
    pub(super) fn tree(&self) -> impl Iterator<Item = (Node, Node)> {
        self.visits
            .iter()
            .skip(1)
            .map(|visit| (visit.node, self.visits[visit.dominator as usize].node))
    }

    /// The reachable nodes, each before those that it leads to, back edges aside.
    pub(super) fn reverse_postorder(&self) -> List<Node> {
        let mut order: List<Node> = smallvec![0; self.visits.len()];
        for visit in &self.visits {
            order[self.visits.len() - 1 - visit.finished as usize] = visit.node;
        }
        order
    }
}

fn find_dominators(visits: &mut [Visit], positions: &[u32], predecessors: &Graph) {
    let mut path = List::new();
    for at in (1..visits.len()).rev() {
        for &from in predecessors.edges(visits[at].node) {
            let position = positions[from as usize];
            // A node that comes earlier is not in the forest yet.
            if position < at as u32 {
                visits[at].semidominator = visits[at].semidominator.min(position);
            } else if position != NONE {
                let best = best_above(visits, position as usize, &mut path);
                visits[at].semidominator = visits[at].semidominator.min(visits[best].semidominator);
            }
        }
        let Visit { parent, semidominator, .. } = visits[at];
        if semidominator == parent {
            visits[at].dominator = parent;
        } else {
            visits[at].next_in_bucket =
                std::mem::replace(&mut visits[semidominator as usize].bucket, at as u32);
        }
        visits[at].ancestor = parent;
        let mut waiting = std::mem::replace(&mut visits[parent as usize].bucket, NONE) as usize;
        while waiting < visits.len() {
            let best = best_above(visits, waiting, &mut path);
            let is_deferred = visits[best].semidominator < visits[waiting].semidominator;
            visits[waiting].dominator = if is_deferred { best as u32 } else { parent };
            waiting = visits[waiting].next_in_bucket as usize;
        }
    }
    for at in 1..visits.len() {
        if visits[at].dominator != visits[at].semidominator {
            visits[at].dominator = visits[visits[at].dominator as usize].dominator;
        }
    }
}

/// The node with the least semidominator between `start` and its root in the forest.
fn best_above(visits: &mut [Visit], start: usize, path: &mut List<usize>) -> usize {
    let mut at = start;
    while visits.get(visits[at].ancestor as usize).is_some_and(|above| above.ancestor != NONE) {
        path.push(at);
        at = visits[at].ancestor as usize;
    }
    while let Some(below) = path.pop() {
        let above = visits[visits[below].ancestor as usize];
        if visits[above.best as usize].semidominator
            < visits[visits[below].best as usize].semidominator
        {
            visits[below].best = above.best;
        }
        visits[below].ancestor = above.ancestor;
    }
    visits[start].best as usize
}

fn number_tree(visits: &mut [Visit]) {
    for at in (1..visits.len()).rev() {
        let above = visits[at].dominator as usize;
        visits[at].first = visits[above].size;
        visits[above].size += visits[at].size;
    }
    // So far `first` counts from the immediate dominator.
    for at in 1..visits.len() {
        visits[at].first += visits[visits[at].dominator as usize].first;
    }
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
        for _ in 0..500 {
            let (mut graph, count) = (Graph::new(), 1 + below(14));
            for _ in 0..count {
                (0..below(4)).for_each(|_| graph.add_edge(below(count)));
                graph.end_node();
            }
            let dominators = Dominators::new(&graph, &graph.reversed());
            for (above, node) in graph.nodes().flat_map(|a| graph.nodes().map(move |b| (a, b))) {
                let expected = reaches(&graph, node, NONE) && !reaches(&graph, node, above);
                assert_eq!(dominators.dominates(above, node), expected);
            }
        }
    }
}
