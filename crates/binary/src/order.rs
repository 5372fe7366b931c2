//! The order of a function's blocks, which import and export share.

/// The blocks that block 0 leads to, in reverse postorder.
///
/// `successors` lists a header's continue target and merge block after the targets of its branch.
/// The search takes them last to first, so each construct comes out as one run of blocks: header,
/// body, continue construct, and then the merge block. Dominators come first, as SPIR-V requires.
pub fn structured_order<I>(count: usize, successors: impl Fn(usize) -> I) -> Vec<usize>
where
    I: DoubleEndedIterator<Item = usize>,
{
    let (mut order, mut seen) = (Vec::with_capacity(count), vec![false; count]);
    let mut path = Vec::with_capacity(count.min(16));
    if let Some(entry) = seen.first_mut() {
        *entry = true;
        path.push((0, successors(0)));
    }
    while let Some((block, rest)) = path.last_mut() {
        match rest.rfind(|&next| !seen[next]) {
            Some(next) => {
                seen[next] = true;
                path.push((next, successors(next)));
            }
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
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
