//! Merging blocks that do the same with different values, which become arguments.

use hashbrown::{HashMap, HashSet};
use spirelet_dialect::op;
use spirelet_ir::{Block, DialectId, Dict, Ir, Op, OpKind, Region, Type, Value};

use super::{Rewriter, blocks};

/// Says whether anything was merged. A `spirv.func` is left alone: its constructs cannot share
/// blocks, and logical pointers cannot be arguments.
pub(super) fn merge_blocks(rewriter: &mut Rewriter<'_>, root: Op) -> bool {
    let mut changed = false;
    for region in blocks::regions_in(rewriter, root) {
        let mut around =
            rewriter.region_op(region).into_iter().flat_map(|it| rewriter.ancestors(it));
        if rewriter.blocks(region).len() > 2
            && !around.any(|it| rewriter.kind(it) == op::mlir::Func)
        {
            drop(around);
            changed |= Merger::new(rewriter, region).run(region);
        }
    }
    changed
}

/// One item of a block's description, which is equal for blocks that can merge.
#[derive(PartialEq, Eq, Hash)]
enum SketchItem {
    Op(OpKind, Dict),
    Defines(Type),
    UsesOwn(usize),
    UsesOuter(Type),
    Edge(Block),
}

#[derive(Default)]
struct BlockSketch {
    parts: Vec<SketchItem>,
    /// Each operand that comes from outside the block: its op, its number and its value.
    outer: Vec<(Op, usize, Value)>,
}

struct Merger<'a, 'ir> {
    rewriter: &'a mut Rewriter<'ir>,
    /// The branch and the edge number of each way into a block.
    incoming: HashMap<Block, Vec<(Op, usize)>>,
    merged: HashSet<Block>,
}

impl<'a, 'ir> Merger<'a, 'ir> {
    fn new(rewriter: &'a mut Rewriter<'ir>, region: Region) -> Self {
        let mut incoming = HashMap::<_, Vec<_>>::new();
        for branch in rewriter.blocks(region).iter().filter_map(|&it| rewriter.last_op(it)) {
            for (number, target) in rewriter.successors(branch).enumerate() {
                incoming.entry(target).or_default().push((branch, number));
            }
        }
        Self { rewriter, incoming, merged: HashSet::new() }
    }

    fn run(mut self, region: Region) -> bool {
        let mut groups = vec![self.rewriter.blocks(region).to_vec()];
        while let Some(group) = groups.pop() {
            let mut leaders = HashMap::new();
            let mut clusters = Vec::<Vec<Block>>::new();
            let mut seen = HashSet::new();
            for block in group.into_iter().filter(|&block| seen.insert(block)) {
                if let Some(shape) = self.shape(block) {
                    let index = *leaders.entry(shape.parts).or_insert(clusters.len());
                    clusters.resize_with(clusters.len().max(index + 1), Vec::new);
                    clusters[index].push(block);
                }
            }
            // The blocks before a merged one now branch alike, so they may merge in turn.
            groups.extend(clusters.iter().filter_map(|cluster| self.merge(cluster)));
        }
        blocks::erase(self.rewriter.ir, region, &self.merged);
        !self.merged.is_empty()
    }

    /// The description of a block that can merge.
    fn shape(&mut self, block: Block) -> Option<BlockSketch> {
        let is_known = |&(branch, _): &(Op, usize)| {
            self.rewriter.kind(branch).dialect != DialectId::Unregistered
        };
        self.incoming.get(&block).filter(|edges| edges.iter().all(is_known))?;
        let (shape, own) = describe(self.rewriter, block)?;
        let stays_inside = |value| {
            let users = self.rewriter.users(value);
            users.into_iter().all(|user| self.rewriter.parent_block(user) == Some(block))
        };
        own.into_keys().all(stays_inside).then_some(shape)
    }

    /// Merges the blocks into the first, and returns the blocks that branch to it.
    fn merge(&mut self, cluster: &[Block]) -> Option<Vec<Block>> {
        cluster.get(1)?;
        // An earlier merge may have changed their edges since they were grouped.
        let shapes: Vec<BlockSketch> =
            cluster.iter().map(|&it| self.shape(it)).collect::<Option<_>>()?;
        let (leader, first) = (cluster[0], &shapes[0]);
        let is_own_target =
            |part: &SketchItem| matches!(part, SketchItem::Edge(to) if cluster.contains(to));
        if shapes.iter().any(|it| it.parts != first.parts) || first.parts.iter().any(is_own_target)
        {
            return None;
        }
        let varies = |&at: &usize| shapes.iter().any(|it| it.outer[at].2 != first.outer[at].2);
        let varying = Vec::from_iter((0..first.outer.len()).filter(varies));
        for &at in &varying {
            let (user, number, value) = first.outer[at];
            let argument = self.rewriter.ir.add_argument(leader, self.rewriter.type_of(value));
            self.rewriter.modify(user, |ir| ir.set_operand(user, number, argument));
        }
        let mut incoming = Vec::new();
        for (block, shape) in cluster.iter().zip(&shapes) {
            for (branch, number) in self.incoming.remove(block).unwrap_or_default() {
                self.redirect(branch, number, leader, varying.iter().map(|&at| shape.outer[at].2));
                incoming.push((branch, number));
            }
        }
        self.merged.extend(&cluster[1..]);
        let sources =
            incoming.iter().filter_map(|edge| self.rewriter.parent_block(edge.0)).collect();
        self.incoming.insert(leader, incoming);
        Some(sources)
    }

    fn redirect(
        &mut self,
        branch: Op,
        number: usize,
        to: Block,
        extra: impl ExactSizeIterator<Item = Value>,
    ) {
        self.rewriter.ir.set_successor(branch, number, to);
        if extra.len() > 0 {
            let edges = self.rewriter.edges(branch).map(|it| (it.target, it.arguments.to_vec()));
            let mut edges = Vec::from_iter(edges);
            edges[number].1.extend(extra);
            self.rewriter.modify(branch, |ir| ir.set_edges(branch, &edges));
        }
    }
}

/// The shape of a block without regions, and the number of each value that it defines.
fn describe(ir: &Ir, block: Block) -> Option<(BlockSketch, HashMap<Value, usize>)> {
    let mut shape = BlockSketch::default();
    let mut own: HashMap<Value, usize> = ir.arguments(block).iter().copied().zip(0..).collect();
    shape.parts.extend(ir.types_of(ir.arguments(block)).map(SketchItem::Defines));
    for op in ir.ops(block) {
        ir.regions(op).is_empty().then_some(())?;
        shape.parts.push(SketchItem::Op(ir.kind(op), ir.attrs(op)));
        for (number, &operand) in ir.operands(op).iter().enumerate() {
            shape.parts.push(own.get(&operand).map_or_else(
                || {
                    shape.outer.push((op, number, operand));
                    SketchItem::UsesOuter(ir.type_of(operand))
                },
                |&position| SketchItem::UsesOwn(position),
            ));
        }
        shape.parts.extend(ir.successors(op).map(SketchItem::Edge));
        shape.parts.extend(ir.result_types(op).map(SketchItem::Defines));
        own.extend(ir.results(op).zip(own.len()..));
    }
    Some((shape, own))
}
