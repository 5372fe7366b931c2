//! Turning selection regions into flat constructs, since no branch can leave a region.

use hashbrown::HashSet;
use spirelet_dialect::op;
use spirelet_ir::{Block, Builder, Cursor, Op, OpState, Region, Type};

use crate::Rewriter;

/// Dissolves the selections around `ops` into `region`, which no op owns yet.
pub(super) fn flatten_around(rewriter: &mut Rewriter<'_>, region: Region, ops: &[Op]) {
    let selections = ops.iter().flat_map(|&op| rewriter.ancestors(op).skip(1)).collect();
    let blocks = rewriter.ir.take_blocks(region);
    let mut flattener = Flattener { rewriter, region, selections };
    for block in blocks {
        flattener.append(block);
    }
}

struct Flattener<'a, 'ir> {
    rewriter: &'a mut Rewriter<'ir>,
    region: Region,
    selections: HashSet<Op>,
}

impl Flattener<'_, '_> {
    /// Adds a block to the region, and returns the block in which its last op ends up.
    fn append(&mut self, block: Block) -> Block {
        self.rewriter.ir.append_block(self.region, block);
        self.pour(block, block)
    }

    /// Moves the ops of `source` to the end of `current`, going on in each merge block on the way.
    fn pour(&mut self, source: Block, mut current: Block) -> Block {
        for op in Vec::from_iter(self.rewriter.ops(source)) {
            if self.selections.contains(&op) {
                current = self.dissolve(op, current).unwrap_or(current);
            } else {
                self.rewriter.ir.insert(op, Cursor::End(current));
            }
        }
        current
    }

    fn dissolve(&mut self, selection: Op, current: Block) -> Option<Block> {
        let blocks = self.rewriter.ir.take_blocks(*self.rewriter.regions(selection).first()?);
        let [header, arms @ .., merge] = &blocks[..] else { return None };
        let header = self.pour(*header, current);
        let branch = self.rewriter.last_op(header)?;
        if self.rewriter.kind(branch) != op::Branch {
            let control = self.rewriter.attr(selection, "selection_control");
            let marker = OpState::new(op::SelectionMerge).attr("selection_control", control);
            let token = self.rewriter.before(branch).value(marker, Type::NONE);
            let label = OpState::new(op::mlir::Label).operands([token]);
            Builder::new(self.rewriter.ir, Cursor::Start(*merge)).add(label);
        }
        for &arm in arms {
            self.append(arm);
        }
        let end = self.append(*merge);
        let exit = self.rewriter.last_op(end)?;
        let yielded = self.rewriter.operands(exit).to_vec();
        self.rewriter.erase(exit);
        self.rewriter.replace(selection, &yielded);
        Some(end)
    }
}
