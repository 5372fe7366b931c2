//! Keeping one op for each constant, at the top of its function.

use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};
use spirelet_ir::{Block, Cursor, Dict, Ir, Op, OpKind, Traits, Type};

use super::Rewriter;

/// The constants met so far in one walk.
#[derive(Default)]
pub(super) struct HoistedConstants {
    by_value: HashMap<(Block, OpKind, Dict, Type), Op>,
    hoisted: HashSet<Op>,
    /// The block that takes the constants of each block.
    homes: HashMap<Block, Block>,
}

impl HoistedConstants {
    /// Hoists a constant, or replaces it with an equal one. Says whether `op` is still there.
    pub fn keep(&mut self, rewriter: &mut Rewriter<'_>, op: Op) -> bool {
        let ir = &mut *rewriter.ir;
        let (true, [], Some(ty), Some(block)) = (
            ir.has_trait(op, Traits::CONSTANT),
            ir.operands(op),
            ir.result_type(op),
            ir.parent_block(op),
        ) else {
            return true;
        };
        let home = *self.homes.entry(block).or_insert_with(|| home_of(ir, block));
        match self.by_value.entry((home, ir.kind(op), ir.attrs(op), ty)) {
            Entry::Occupied(first) => {
                // It serves several places in the source now.
                ir.set_location(*first.get(), None);
                let results = Vec::from_iter(ir.results(*first.get()));
                rewriter.replace(op, &results);
                false
            }
            Entry::Vacant(slot) => {
                slot.insert(op);
                if block != home || ir.prev_op(op).is_some_and(|it| !self.hoisted.contains(&it)) {
                    ir.insert(op, Cursor::Start(home));
                    ir.set_location(op, None);
                }
                self.hoisted.insert(op);
                true
            }
        }
    }
}

/// The entry block of the nearest isolated region around `block`.
fn home_of(ir: &Ir, mut block: Block) -> Block {
    while let Some(owner) = ir.block_op(block).filter(|&op| !ir.has_trait(op, Traits::ISOLATED))
        && let Some(outer) = ir.parent_block(owner)
    {
        block = outer;
    }
    ir.block_region(block).and_then(|region| ir.entry_block(region)).unwrap_or(block)
}
