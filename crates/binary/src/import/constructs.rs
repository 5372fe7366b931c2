//! Decides which constructs can be regions.
//!
//! In structured order a construct is the run of blocks from its header to just before its merge
//! block. It can be a region if edges enter that run only at the header and leave it only to the
//! merge block. So it is enough to know the least and greatest position at the far end of the edges
//! of a run, and inner runs hand theirs on to outer ones: each block is looked at once.

use spirelet_grammar::Opcode;
use spirelet_grammar::limits::REGION_DEPTH;

use super::flow::FlatBlocks;

/// The regions around a function's constructs: itself and its module, with room to spare.
const OUTER_REGIONS: usize = 8;

/// The least and greatest of some positions.
#[derive(Clone, Copy)]
struct PositionSpan {
    least: usize,
    greatest: usize,
}

impl PositionSpan {
    const EMPTY: Self = Self { least: usize::MAX, greatest: 0 };

    fn add(&mut self, other: Self) {
        *self = Self {
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
        };
    }

    fn within(self, least: usize, greatest: usize) -> bool {
        self.least >= least && self.greatest <= greatest
    }
}

impl From<usize> for PositionSpan {
    fn from(position: usize) -> Self {
        Self { least: position, greatest: position }
    }
}

/// The edges of one block or of a run. Merge blocks and continue targets count as edges.
#[derive(Clone, Copy)]
struct Edges {
    targets: PositionSpan,
    sources: PositionSpan,
    /// How deeply regions nest in the run.
    depth: usize,
}

impl Edges {
    const NONE: Self =
        Self { targets: PositionSpan::EMPTY, sources: PositionSpan::EMPTY, depth: 0 };

    fn add(&mut self, other: Self) {
        self.targets.add(other.targets);
        self.sources.add(other.sources);
        self.depth = self.depth.max(other.depth);
    }
}

/// What becomes of one block.
#[derive(Clone, Copy)]
pub struct BlockPlan {
    /// Whether it heads a construct that is a region.
    pub is_region: bool,
    /// How many edges lead to it from earlier blocks.
    pub forward_edges: usize,
    /// The blocks that branch back to it.
    latches: PositionSpan,
    /// How many merge instructions name it.
    declarations: usize,
    edges: Edges,
    /// For a header, the edges of the blocks between it and its merge block.
    inside: Option<Edges>,
}

impl BlockPlan {
    pub fn has_back_edge(&self) -> bool {
        self.latches.least <= self.latches.greatest
    }
}

pub fn plan(flow: &FlatBlocks<'_>) -> Vec<BlockPlan> {
    let blank = BlockPlan {
        is_region: false,
        forward_edges: 0,
        latches: PositionSpan::EMPTY,
        declarations: 0,
        edges: Edges::NONE,
        inside: None,
    };
    let mut plans = vec![blank; flow.blocks.len()];
    for source in 0..plans.len() {
        let branches = flow.targets(source).len();
        for (index, &target) in flow.successors(source).iter().enumerate() {
            plans[source].edges.targets.add(target.into());
            let plan = &mut plans[target];
            plan.edges.sources.add(source.into());
            plan.declarations += usize::from(index >= branches);
            if source < target { plan.forward_edges += 1 } else { plan.latches.add(source.into()) }
        }
    }
    for header in (0..plans.len()).rev().filter(|_| !flow.is_flat) {
        if let Some(merge) = flow.merge(header).filter(|&merge| merge > header) {
            plans[header].inside = inside(flow, &plans, header, merge);
            plans[header].is_region = can_be_region(flow, &plans, header, merge);
        }
    }
    plans
}

/// The edges of the blocks between a header and its merge block, unless constructs overlap there.
fn inside(
    flow: &FlatBlocks<'_>,
    plans: &[BlockPlan],
    header: usize,
    merge: usize,
) -> Option<Edges> {
    let (mut edges, mut at) = (Edges::NONE, header + 1);
    while at < merge {
        let plan = &plans[at];
        edges.add(plan.edges);
        at = match flow.merge(at).filter(|&end| end > at) {
            Some(end) => {
                let inner = plan.inside.filter(|_| end <= merge)?;
                edges.add(Edges { depth: inner.depth + usize::from(plan.is_region), ..inner });
                end
            }
            None => at + 1,
        };
    }
    Some(edges)
}

fn can_be_region(flow: &FlatBlocks<'_>, plans: &[BlockPlan], header: usize, merge: usize) -> bool {
    let (block, own, end) = (&flow.blocks[header], &plans[header], &plans[merge]);
    let Some(inside) = own.inside.filter(|it| it.depth + OUTER_REGIONS < REGION_DEPTH) else {
        return false;
    };
    // A loop's back edge stays inside its own region, and so does not count against this one.
    let end_is_loop = end.is_region && flow.blocks[merge].is_loop();
    let is_closed = block.branch.is_some()
        && own.edges.targets.within(header + 1, merge)
        && inside.sources.within(header, merge - 1)
        && end.edges.sources.least >= header
        && end.declarations == 1
        && (end_is_loop || !end.has_back_edge());
    let Some(continued) = flow.continue_target(header) else {
        let selects = block.branch.is_some_and(|it| it.opcode() != Opcode::Branch);
        return is_closed && selects && inside.targets.within(header + 1, merge);
    };
    // MLIR wants one back edge, from the last block, and has no place for a control's operands.
    is_closed
        && inside.targets.within(header, merge)
        && own.has_back_edge()
        && own.latches.within(merge - 1, merge - 1)
        && continued < merge
        && block.header.is_some_and(|it| it.get(4).is_none())
}
