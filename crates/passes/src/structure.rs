//! What SPIR-V's structured control flow asks of any pass that changes blocks.

use spirelet_dialect::op;
use spirelet_ir::{Block, Ir};

/// Whether a construct names the block as its merge or continue target. Such a block must stay
/// even when nothing reaches it.
pub(crate) fn is_structural(ir: &Ir, block: Block) -> bool {
    let (Some(region), Some(owner)) = (ir.block_region(block), ir.block_op(block)) else {
        return false;
    };
    let named = match ir.kind(owner) {
        op::mlir::Selection => 1,
        op::mlir::Loop => 2,
        _ => 0,
    };
    ir.blocks(region).iter().rev().take(named).any(|&it| it == block)
}
