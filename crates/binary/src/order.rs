//! The order of a function's blocks, which import and export share.

use spirelet_graph::{Graph, Node, postorder};

/// The blocks that block 0 leads to, in reverse postorder.
///
/// `successors` lists a header's continue target and merge block after the targets of its branch.
/// The search takes them last to first, so each construct comes out as one run of blocks: header,
/// body, continue construct, and then the merge block. Dominators come first, as SPIR-V requires.
pub fn structured_order<I>(count: usize, successors: impl Fn(usize) -> I) -> Vec<usize>
where
    I: DoubleEndedIterator<Item = usize>,
{
    if count <= 1 {
        return Vec::from_iter(0..count);
    }
    let edges = |block| successors(block).rev().map(|target| target as Node);
    let graph = Graph::from_iter((0..count).map(edges));
    postorder(&graph, [0]).into_iter().rev().map(|block| block as usize).collect()
}

/// The order for a function whose dead code uses a value from further on in `order`, and `None`
/// for any other function.
///
/// A merge block or a continue target that no branch leads to never runs, so it may use any value
/// that was written before it. The dead blocks then go last, in the order of their numbers.
/// `uses_later` tells whether a block uses a value from a later one, given each block's position.
pub fn with_dead_code_last<I>(
    order: &[usize],
    count: usize,
    targets: impl Fn(usize) -> I,
    mut uses_later: impl FnMut(usize, &[usize]) -> bool,
) -> Option<Vec<usize>>
where
    I: Iterator<Item = usize>,
{
    let (mut is_live, mut pending) = (vec![false; count], vec![0]);
    while let Some(block) = pending.pop() {
        if !std::mem::replace(is_live.get_mut(block)?, true) {
            pending.extend(targets(block));
        }
    }
    let mut dead = Vec::from_iter(order.iter().copied().filter(|&block| !is_live[block]));
    dead.first()?;
    let positions = positions(order, count);
    dead.iter().find(|&&block| uses_later(block, &positions))?;
    dead.sort_unstable();
    Some(order.iter().copied().filter(|&block| is_live[block]).chain(dead).collect())
}

/// For each of `count` blocks, where it stands in `order`. One that is not there gets 0.
pub fn positions(order: &[usize], count: usize) -> Vec<usize> {
    let mut positions = vec![0; count];
    order.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
    positions
}

/// `order`, and then each of `others` that it lacks. There are `count` blocks in all.
pub fn completed(
    mut order: Vec<usize>,
    others: impl IntoIterator<Item = usize>,
    count: usize,
) -> Vec<usize> {
    if order.len() < count {
        let mut is_listed = vec![false; count];
        order.iter().for_each(|&block| is_listed[block] = true);
        order.extend(others.into_iter().filter(|&block| !is_listed[block]));
    }
    order
}

#[test]
fn a_loop_is_one_run_of_blocks() {
    // Block 1 heads a loop with body 4, continue target 3 and merge block 2. Nothing leads to 5.
    let edges: [&[usize]; 6] = [&[1], &[2, 4, 3, 2], &[], &[1], &[3], &[2]];
    assert_eq!(structured_order(6, |block| edges[block].iter().copied()), [0, 1, 4, 3, 2]);
}
