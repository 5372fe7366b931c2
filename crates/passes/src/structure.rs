//! Where ops stand in SPIR-V's structured control flow.
//!
//! A construct is a `spirv.mlir.selection` or `spirv.mlir.loop` region, or it is flat: a
//! `spirv.SelectionMerge` or `spirv.LoopMerge` before the header's branch yields tokens, and a
//! `spirv.mlir.label` that uses one marks the merge block or the continue target.

use hashbrown::{HashMap, HashSet};
use spirelet_dialect::op;
use spirelet_ir::{Block, Ir, Op, OpKind, Region, Value};

const MARKERS: [OpKind; 4] =
    [op::SelectionMerge, op::LoopMerge, op::mlir::Label, op::mlir::ContinueTarget];

/// Whether the block holds a part of a flat construct.
pub(crate) fn has_marker(ir: &Ir, block: Block) -> bool {
    ir.ops(block).any(|op| MARKERS.contains(&ir.kind(op)))
}

/// Whether a construct needs the block, which must then stay even if nothing reaches it.
pub(crate) fn is_structural(ir: &Ir, block: Block) -> bool {
    let (Some(region), Some(owner)) = (ir.block_region(block), ir.block_op(block)) else {
        return false;
    };
    let named = match ir.kind(owner) {
        op::mlir::Selection => 1,
        op::mlir::Loop => 2,
        _ => 0,
    };
    ir.blocks(region).iter().rev().take(named).any(|&it| it == block) || has_marker(ir, block)
}

/// The constructs around an op.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nesting {
    /// How many there are. Any op's region counts as one.
    pub depth: usize,
    pub in_loop: bool,
    /// Whether one is a continue construct, which only its loop's back edge or exit may leave.
    pub in_continue: bool,
}

impl Nesting {
    fn inside(self, kind: OpKind) -> Self {
        let in_loop = self.in_loop || matches!(kind, op::mlir::Loop | op::LoopMerge);
        Self { depth: self.depth + 1, in_loop, ..self }
    }

    fn continuing(self) -> Self {
        Self { in_continue: true, ..self }
    }
}

/// Every op inside a function, with its nesting. The ops of a block are in order.
pub(crate) fn nestings(ir: &Ir, function: Op) -> Vec<(Op, Nesting)> {
    let mut walk = Walk { ir, found: Vec::new(), labels: HashMap::new() };
    for &region in ir.regions(function) {
        walk.region(region, Nesting::default(), None);
    }
    walk.found
}

struct Walk<'a> {
    ir: &'a Ir,
    found: Vec<(Op, Nesting)>,
    /// The nesting that starts at the label of each token.
    labels: HashMap<Value, Nesting>,
}

impl Walk<'_> {
    /// A block starts as its predecessor ended: whatever leaves a construct goes to a label.
    fn region(&mut self, region: Region, outer: Nesting, continue_block: Option<Block>) {
        let blocks = self.ir.blocks(region);
        let mut seen = HashSet::new();
        let mut pending = Vec::from_iter(blocks.iter().rev().map(|&block| (block, outer)));
        while let Some((block, start)) = pending.pop() {
            if seen.insert(block) {
                let start = if continue_block == Some(block) { start.continuing() } else { start };
                let end = self.block(block, start);
                let targets =
                    self.ir.last_op(block).into_iter().flat_map(|it| self.ir.successors(it));
                pending.extend(targets.map(|target| (target, end)));
            }
        }
    }

    fn block(&mut self, block: Block, mut nesting: Nesting) -> Nesting {
        let ir = self.ir;
        // The whole header of a flat loop is in the loop, and may be its continue target too.
        let heads_loop = ir.ops(block).any(|op| ir.kind(op) == op::LoopMerge);
        for op in ir.ops(block) {
            let here =
                if heads_loop { nesting.inside(op::LoopMerge).continuing() } else { nesting };
            self.found.push((op, here));
            match (ir.kind(op), ir.operands(op)) {
                (kind @ (op::SelectionMerge | op::LoopMerge), _) => {
                    let starts = [nesting, nesting.inside(kind).continuing()];
                    self.labels.extend(ir.results(op).zip(starts));
                    nesting = nesting.inside(kind);
                }
                (op::mlir::Label, [token]) => nesting = *self.labels.get(token).unwrap_or(&nesting),
                (op::mlir::ContinueTarget, _) => nesting = nesting.continuing(),
                (kind, _) => {
                    for &region in ir.regions(op) {
                        let last_but_one = ir.blocks(region).iter().nth_back(1).copied();
                        self.region(
                            region,
                            here.inside(kind),
                            last_but_one.filter(|_| kind == op::mlir::Loop),
                        );
                    }
                }
            }
        }
        nesting
    }
}
