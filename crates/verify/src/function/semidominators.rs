//! Immediate dominators by Lengauer and Tarjan's algorithm with path compression, which takes
//! nearly linear time on any graph.

use super::graph::{Graph, NONE, Node, Search, Visitor};

/// A reachable node, as the search sees it. Links are positions in preorder.
#[derive(Clone, Copy)]
struct Visit {
    node: Node,
    parent: u32,
    semidominator: u32,
    dominator: u32,
    /// The forest of finished nodes, and the least semidominator on the way to its root.
    ancestor: u32,
    best: u32,
    /// The list of nodes that have this one as their semidominator.
    bucket: u32,
    next_in_bucket: u32,
}

struct Preorder {
    visits: Vec<Visit>,
    /// Each node's position in `visits`.
    positions: Vec<u32>,
}

impl Visitor for Preorder {
    fn enter(&mut self, node: Node, parent: Node) -> bool {
        if self.positions[node as usize] != NONE {
            return false;
        }
        let at = self.visits.len() as u32;
        self.positions[node as usize] = at;
        self.visits.push(Visit {
            node,
            parent: self.positions[parent as usize],
            semidominator: at,
            dominator: 0,
            ancestor: NONE,
            best: at,
            bucket: NONE,
            next_in_bucket: NONE,
        });
        true
    }
}

/// Each reachable node but the root, with its immediate dominator.
pub(super) fn immediate_dominators(graph: &Graph) -> impl Iterator<Item = (Node, Node)> {
    let mut preorder = Preorder { visits: Vec::new(), positions: vec![NONE; graph.nodes().len()] };
    Search::default().run(graph, &mut preorder);
    let Preorder { mut visits, positions } = preorder;
    find_dominators(&mut visits, &positions, &graph.reversed());
    (1..visits.len()).map(move |at| (visits[at].node, visits[visits[at].dominator as usize].node))
}

fn find_dominators(visits: &mut [Visit], positions: &[u32], predecessors: &Graph) {
    let mut path = Vec::new();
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
fn best_above(visits: &mut [Visit], start: usize, path: &mut Vec<usize>) -> usize {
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
