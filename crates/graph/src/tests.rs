//! Each analysis is held against its definition, on many small random graphs.

use crate::*;

fn random_graphs() -> impl Iterator<Item = Graph> {
    let mut state = 1u32;
    let mut below = move |limit: u32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) % limit
    };
    (0..1500).map(move |_| {
        let count = 1 + below(12);
        (0..count).map(|_| Vec::from_iter((0..below(4)).map(|_| below(count)))).collect()
    })
}

fn pairs(graph: &Graph) -> impl Iterator<Item = (Node, Node)> {
    graph.nodes().flat_map(|first| graph.nodes().map(move |second| (first, second)))
}

fn reaches(graph: &Graph, from: Node, to: Node, avoiding: Node) -> bool {
    let (mut pending, mut seen) = (vec![from], vec![avoiding]);
    while let Some(node) = pending.pop() {
        if !seen.contains(&node) {
            seen.push(node);
            pending.extend(graph.edges(node));
        }
    }
    seen[1..].contains(&to)
}

#[test]
fn dominance_and_frontiers_match_their_definitions() {
    let mut tree = DominatorTree::default();
    for graph in random_graphs() {
        tree.recompute(&graph);
        let (frontiers, order) = (tree.frontiers(), tree.preorder());
        for (above, node) in pairs(&graph) {
            let expected = reaches(&graph, 0, node, NONE) && !reaches(&graph, 0, node, above);
            assert_eq!(tree.dominates(above, node), expected);
            let position = |node| order.iter().position(|&it| it == node);
            assert!(!expected || position(above) <= position(node));
            let ends_here = tree.predecessors(node).iter().any(|&it| tree.dominates(above, it))
                && (above == node || !expected);
            assert_eq!(frontiers.edges(above).contains(&node), ends_here);
        }
    }
}

#[test]
fn loops_match_their_definition() {
    for graph in random_graphs() {
        let tree = DominatorTree::compute(&graph);
        let loops = Loops::compute(&tree);
        for (header, node) in pairs(&graph).filter(|&(_, node)| tree.is_reachable(node)) {
            let latches =
                tree.predecessors(header).iter().filter(|&&it| tree.dominates(header, it));
            let mut latches = latches.copied();
            let expected = latches.any(|it| node == header || reaches(&graph, node, it, header));
            assert_eq!(loops.contains(header, node), expected);
        }
    }
}

#[test]
fn callees_come_before_their_callers() {
    let calls = Graph::from_iter([vec![2], vec![], vec![1, 3], vec![1], vec![0]]);
    assert_eq!(postorder(&calls, [0]), [1, 3, 2, 0]);
}

#[test]
fn blocks_are_placed_in_their_constructs() {
    // Node 1 heads a loop that continues at 5. In it, node 2 heads a switch that merges at 4.
    let branches = [vec![1], vec![2, 6], vec![4, 3], vec![4], vec![5], vec![1], vec![]];
    let mut headings = [Heading::default(); 7];
    headings[1] = Heading { merge: Some(6), continue_target: Some(5), is_switch: false };
    headings[2] = Heading { merge: Some(4), continue_target: None, is_switch: true };
    let constructs = Constructs::compute(&Graph::from_iter(branches), &headings);
    let starts = Vec::from_iter((0..7).map(|node| constructs.at_start(node).innermost));
    let (outside, in_loop) = (Construct::Function, Construct::Loop(1));
    let (case, continuing) = (Construct::Case(2, 3), Construct::Continue(1));
    assert_eq!(starts, [outside, outside, in_loop, case, in_loop, continuing, outside]);
    assert!(constructs.dominators().reverse_postorder().eq(0..7));
}
