//! Finding the blocks that nothing reaches, and those whose ops must not be rewritten.

use hashbrown::HashSet;
use spirelet_dialect::op;
use spirelet_ir::{Block, DialectId, Ir, Op, Region, Traits};

use crate::structure::is_structural;

/// The regions of `root` and of the ops inside it, outermost first.
pub(super) fn regions_in(ir: &Ir, root: Op) -> Vec<Region> {
    ir.walk(root).flat_map(|op| ir.regions(op)).copied().collect()
}

/// Erases unreachable blocks, except in a region whose structure needs one of them.
pub(super) fn erase_unreachable(ir: &mut Ir, root: Op) -> bool {
    let mut changed = false;
    for region in regions_in(ir, root) {
        let dead = unreachable(ir, region);
        if !dead.is_empty() && !dead.iter().any(|&block| is_structural(ir, block)) {
            erase(ir, region, &dead);
            changed = true;
        }
    }
    changed
}

/// Takes blocks out of their region, and erases their ops.
pub(super) fn erase(ir: &mut Ir, region: Region, dead: &HashSet<Block>) {
    for block in ir.take_blocks(region) {
        if dead.contains(&block) {
            while let Some(op) = ir.first_op(block) {
                ir.erase(op);
            }
        } else {
            ir.append_block(region, block);
        }
    }
}

/// The blocks in which an op may depend on itself, so that a fold might never end, and the
/// bodies of `spirv.SpecConstantOperation`, which must keep their one op.
pub(super) fn frozen(ir: &Ir, root: Op) -> HashSet<Block> {
    let mut frozen = HashSet::new();
    for owner in ir.walk(root) {
        for &region in ir.regions(owner) {
            let blocks = ir.blocks(region).iter().copied();
            if ir.kind(owner) == op::mlir::SpecConstantOperation
                || ir.parent_block(owner).is_some_and(|outer| frozen.contains(&outer))
            {
                frozen.extend(blocks);
            } else if ir.has_trait(owner, Traits::GRAPH)
                || ir.kind(owner).dialect == DialectId::Unregistered
            {
                frozen.extend(blocks.filter(|&block| uses_later_value(ir, block)));
            }
            frozen.extend(unreachable(ir, region));
        }
    }
    frozen
}

fn uses_later_value(ir: &Ir, block: Block) -> bool {
    let mut later: HashSet<_> = ir.ops(block).flat_map(|op| ir.results(op)).collect();
    ir.ops(block).any(|op| {
        let found = ir.operands(op).iter().any(|operand| later.contains(operand));
        for result in ir.results(op) {
            later.remove(&result);
        }
        found
    })
}

fn unreachable(ir: &Ir, region: Region) -> HashSet<Block> {
    let [entry, others @ ..] = ir.blocks(region) else { return HashSet::new() };
    let mut unseen: HashSet<Block> = others.iter().copied().collect();
    let mut pending = vec![*entry];
    while let Some(block) = pending.pop() {
        let targets = ir.last_op(block).into_iter().flat_map(|op| ir.successors(op));
        pending.extend(targets.filter(|target| unseen.remove(target)));
    }
    unseen
}
