//! The two ways to write a SPIR-V construct, as a region or flat with [markers](crate::flow), and the
//! way from the first to the second.

use hashbrown::HashSet;
use spirelet_dialect::{op, states};
use spirelet_ir::{Block, Builder, Cursor, Ir, Op, OpKind, OpState, Region, Type, deeper};

const MARKERS: [OpKind; 4] =
    [op::SelectionMerge, op::LoopMerge, op::mlir::Label, op::mlir::ContinueTarget];

/// Whether the block holds a part of a flat construct.
pub(crate) fn has_marker(ir: &Ir, block: Block) -> bool {
    ir.ops(block).any(|op| MARKERS.contains(&ir.kind(op)))
}

/// How many blocks at the end of `region` have a fixed role: a merge block, and a continue block.
pub fn fixed_blocks(ir: &Ir, region: Region) -> usize {
    match ir.region_op(region).map(|owner| ir.kind(owner)) {
        Some(op::mlir::Selection) => 1,
        Some(op::mlir::Loop) => 2,
        _ => 0,
    }
}

/// Whether a construct needs the block, which must then stay even if nothing reaches it.
pub(crate) fn is_structural(ir: &Ir, block: Block) -> bool {
    ir.block_region(block).is_some_and(|region| {
        let mut fixed = ir.blocks(region).iter().rev().take(fixed_blocks(ir, region));
        fixed.any(|&it| it == block) || has_marker(ir, block)
    })
}

/// Dissolves the selections between `region` and each of `ops` into flat constructs of `region`.
/// No branch can leave a region, so this is what lets those ops be a `break` or a `continue`.
pub fn flatten_around(ir: &mut Ir, region: Region, ops: &[Op]) {
    let selections = ops.iter().flat_map(|&op| ir.ancestors(op).skip(1)).collect();
    let blocks = ir.take_blocks(region);
    let mut dissolver = Dissolver { ir, region, selections };
    for block in blocks {
        dissolver.append(block);
    }
}

struct Dissolver<'a> {
    ir: &'a mut Ir,
    region: Region,
    selections: HashSet<Op>,
}

impl Dissolver<'_> {
    /// Adds a block to the region, and returns the block in which its last op ends up.
    fn append(&mut self, block: Block) -> Block {
        self.ir.append_block(self.region, block);
        self.pour(block, block)
    }

    /// Moves the ops of `source` to the end of `current`, going on in each merge block on the way.
    fn pour(&mut self, source: Block, mut current: Block) -> Block {
        for op in Vec::from_iter(self.ir.ops(source)) {
            if self.selections.contains(&op) {
                current = deeper(|| self.dissolve(op, current)).unwrap_or(current);
            } else {
                self.ir.insert(op, Cursor::End(current));
            }
        }
        current
    }

    fn dissolve(&mut self, selection: Op, current: Block) -> Option<Block> {
        let blocks = self.ir.take_blocks(*self.ir.regions(selection).first()?);
        let [header, arms @ .., merge] = &blocks[..] else { return None };
        let header = self.pour(*header, current);
        let branch = self.ir.last_op(header)?;
        if matches!(self.ir.kind(branch), op::BranchConditional | op::Switch) {
            let (control, _) = states::control(op::SelectionMerge);
            let marker =
                OpState::new(op::SelectionMerge).attr(control, self.ir.attr(selection, control));
            let token = Builder::before(self.ir, branch).value(marker, Type::NONE);
            let label = OpState::new(op::mlir::Label).operands([token]);
            Builder::new(self.ir, Cursor::Start(*merge)).add(label);
        }
        for &arm in arms {
            self.append(arm);
        }
        let end = self.append(*merge);
        let exit = self.ir.last_op(end)?;
        let yielded = self.ir.operands(exit).to_vec();
        self.ir.erase(exit);
        self.ir.replace_op(selection, &yielded);
        Some(end)
    }
}
