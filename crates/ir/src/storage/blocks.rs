//! The order of things: ops in blocks, blocks in regions, and walks over both.

use std::iter::successors;

use super::{BlockData, RegionData, ValueOwner};
use crate::{Block, Cursor, Ir, Op, OpKind, OpState, Region, Traits, Type, Value};

/// Regions and blocks.
impl Ir {
    /// An empty region that no op owns yet.
    pub fn new_region(&mut self) -> Region {
        self.regions.push(RegionData::default());
        Region::from_index(self.regions.len() - 1)
    }

    /// An empty block that is in no region yet.
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::from_index(self.blocks.len() - 1)
    }

    /// A new block at the end of `region`, with arguments of the given types.
    pub fn add_block(&mut self, region: Region, arguments: &[Type]) -> Block {
        let block = self.new_block();
        self.append_block(region, block);
        for &ty in arguments {
            self.add_argument(block, ty);
        }
        block
    }

    /// How many blocks were ever made, for dense side tables.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The blocks of a region, entry first.
    #[inline]
    pub fn blocks(&self, region: Region) -> &[Block] {
        &self.regions[region.index()].blocks
    }

    /// The first block of a region.
    pub fn entry_block(&self, region: Region) -> Option<Block> {
        self.blocks(region).first().copied()
    }

    /// Puts a block that is in no region at the end of `region`.
    pub fn append_block(&mut self, region: Region, block: Block) {
        self.regions[region.index()].blocks.push(block);
        self.blocks[block.index()].parent = Some(region);
    }

    /// Puts blocks that are in no region at position `at` of `region`.
    pub fn insert_blocks(&mut self, region: Region, at: usize, blocks: &[Block]) {
        self.regions[region.index()].blocks.insert_from_slice(at, blocks);
        for block in blocks {
            self.blocks[block.index()].parent = Some(region);
        }
    }

    /// Empties a region, and returns its blocks.
    pub fn take_blocks(&mut self, region: Region) -> Vec<Block> {
        let blocks = std::mem::take(&mut self.regions[region.index()].blocks).into_vec();
        for block in &blocks {
            self.blocks[block.index()].parent = None;
        }
        blocks
    }

    /// The arguments of a block.
    #[inline]
    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.blocks[block.index()].arguments
    }

    /// Gives a block one more argument.
    pub fn add_argument(&mut self, block: Block, ty: Type) -> Value {
        let argument = self.push_value(ty, ValueOwner::Block(block));
        self.blocks[block.index()].arguments.push(argument);
        argument
    }

    /// Drops the arguments that `keep` turns down. Edges to the block do not change.
    pub fn retain_arguments(&mut self, block: Block, mut keep: impl FnMut(Value) -> bool) {
        self.blocks[block.index()].arguments.retain(|argument| keep(*argument));
    }
}

/// Parents.
impl Ir {
    /// The block that holds an op. A detached or erased op has none.
    #[inline]
    pub fn parent_block(&self, op: Op) -> Option<Block> {
        self.op(op).parent
    }

    /// The region that holds a block.
    #[inline]
    pub fn block_region(&self, block: Block) -> Option<Region> {
        self.blocks[block.index()].parent
    }

    /// The op that owns a region.
    #[inline]
    pub fn region_op(&self, region: Region) -> Option<Op> {
        self.regions[region.index()].parent
    }

    /// The op whose region holds a block.
    #[inline]
    pub fn block_op(&self, block: Block) -> Option<Op> {
        self.region_op(self.block_region(block)?)
    }

    /// The op whose region holds an op.
    #[inline]
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.block_op(self.parent_block(op)?)
    }

    /// The op itself, then each op around it, outwards.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> + '_ {
        successors(Some(op), |&op| self.parent_op(op))
    }

    /// The nearest op of the given kind around `op`.
    pub fn enclosing(&self, op: Op, kind: OpKind) -> Option<Op> {
        self.ancestors(op).skip(1).find(|&outer| self.kind(outer) == kind)
    }
}

/// Ops in blocks.
impl Ir {
    /// The ops of a block, in order.
    #[inline]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + Clone + '_ {
        successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The ops in the [body](Self::body) of `op`, which are none if it has no body.
    pub fn body_ops(&self, op: Op) -> impl Iterator<Item = Op> + Clone + '_ {
        successors(self.body(op).and_then(|body| self.first_op(body)), |&op| self.next_op(op))
    }

    /// The first op of a block.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block.index()].first
    }

    /// The last op of a block.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block.index()].last
    }

    /// The last op of a block, if it is a terminator.
    pub fn terminator(&self, block: Block) -> Option<Op> {
        self.last_op(block).filter(|&op| self.has_trait(op, Traits::TERMINATOR))
    }

    /// The op after this one in its block.
    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.op(op).next
    }

    /// The op before this one in its block.
    #[inline]
    pub fn prev_op(&self, op: Op) -> Option<Op> {
        self.op(op).prev
    }

    /// Moves an op to `cursor`, from wherever it is. Next to a detached op, it is detached too.
    #[inline]
    pub fn insert(&mut self, op: Op, cursor: Cursor) {
        if cursor == Cursor::Before(op) || cursor == Cursor::After(op) {
            return;
        }
        let was_placed = self.unlink(op);
        let (parent, prev, next) = match cursor {
            Cursor::Start(block) => (Some(block), None, self.first_op(block)),
            Cursor::End(block) => (Some(block), self.last_op(block), None),
            Cursor::Before(next) => (self.parent_block(next), self.prev_op(next), Some(next)),
            Cursor::After(prev) => (self.parent_block(prev), Some(prev), self.next_op(prev)),
        };
        if let Some(block) = parent {
            self.op_mut(op).parent = parent;
            self.join(block, prev, Some(op));
            self.join(block, Some(op), next);
        }
        match (was_placed, parent) {
            (false, Some(_)) => self.note_placed(op),
            (true, None) => self.note_removed(op),
            _ => {}
        }
    }

    /// Makes an op at the end of a block.
    #[inline]
    pub fn append(&mut self, block: Block, state: &OpState) -> Op {
        let op = self.create(state);
        self.link_last(op, block);
        op
    }

    /// Puts an op that is in no block at the end of one.
    #[inline(always)]
    pub fn link_last(&mut self, op: Op, block: Block) {
        let prev = self.follow_last(block, op);
        let data = self.op_mut(op);
        (data.parent, data.prev) = (Some(block), prev);
        self.note_placed(op);
    }

    /// Has a block and its last op, which is returned, lead on to `op`.
    #[inline(always)]
    pub(super) fn follow_last(&mut self, block: Block, op: Op) -> Option<Op> {
        let data = &mut self.blocks[block.index()];
        let prev = data.last.replace(op);
        match prev {
            Some(prev) => self.op_mut(prev).next = Some(op),
            None => data.first = Some(op),
        }
        prev
    }

    /// Takes an op out of its block, with all that it holds.
    #[inline]
    pub fn detach(&mut self, op: Op) {
        if self.unlink(op) {
            self.note_removed(op);
        }
    }

    /// Detaches an op and every op inside it, so that a work list can tell that they are gone.
    pub fn erase(&mut self, op: Op) {
        if self.regions(op).is_empty() {
            return self.detach(op);
        }
        for inner in self.collect_ops(op) {
            self.detach(inner);
        }
    }

    /// Moves the ops of `block` to `cursor`, and lets `arguments` stand for the block's own.
    pub fn inline_block(&mut self, block: Block, mut cursor: Cursor, arguments: &[Value]) {
        for (old, &new) in self.arguments(block).to_vec().into_iter().zip(arguments) {
            self.replace_uses(old, new);
        }
        while let Some(op) = self.first_op(block) {
            self.insert(op, cursor);
            cursor = Cursor::After(op);
        }
    }

    /// Moves `first` and the ops after it to the end of `target`.
    pub fn move_tail(&mut self, first: Op, target: Block) {
        let tail: Vec<Op> = successors(Some(first), |&op| self.next_op(op)).collect();
        for op in tail {
            self.insert(op, Cursor::End(target));
        }
    }

    /// Every op that is in a block, oldest first.
    pub(super) fn placed_ops(&self) -> impl Iterator<Item = Op> + '_ {
        (0..self.op_count()).map(Op::from_index).filter(|&op| self.parent_block(op).is_some())
    }

    #[inline(always)]
    pub(super) fn note_placed(&mut self, op: Op) {
        if self.use_index.get().is_some() || self.symbol_index.get().is_some() {
            self.list_operands(op);
            self.list_symbols(op);
        }
    }

    fn note_removed(&mut self, op: Op) {
        self.unlist_operands(op);
        self.unlist_symbols(op);
    }

    /// Closes the gap that `op` leaves in its block. Says whether it was in one.
    #[inline]
    fn unlink(&mut self, op: Op) -> bool {
        let data = self.op_mut(op);
        let Some(block) = data.parent.take() else { return false };
        let (prev, next) = (data.prev.take(), data.next.take());
        self.join(block, prev, next);
        true
    }

    #[inline]
    fn join(&mut self, block: Block, prev: Option<Op>, next: Option<Op>) {
        match prev {
            Some(prev) => self.op_mut(prev).next = next,
            None => self.blocks[block.index()].first = next,
        }
        match next {
            Some(next) => self.op_mut(next).prev = prev,
            None => self.blocks[block.index()].last = prev,
        }
    }
}

/// Walks.
impl Ir {
    /// `root` and every op inside it, in the order of the text.
    pub fn walk(&self, root: Op) -> impl Iterator<Item = Op> + '_ {
        let (mut next, mut pending) = (Some(root), Vec::new());
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let op = next.or_else(|| pending.pop())?;
                next = self.next_op(op).filter(|_| op != root);
                if !self.regions(op).is_empty() {
                    self.defer_regions(op, next.take(), &mut pending);
                }
                Some(op)
            },
        )
    }

    /// Stacks up the first op of each block in `op`, to be walked before `next`.
    fn defer_regions(&self, op: Op, next: Option<Op>, pending: &mut Vec<Op>) {
        let blocks = self.regions(op).iter().flat_map(|&region| self.blocks(region));
        pending.extend(next);
        pending.extend(blocks.rev().filter_map(|&block| self.first_op(block)));
    }

    /// [`walk`](Self::walk) as a list, for changing the IR on the way.
    pub fn collect_ops(&self, root: Op) -> Vec<Op> {
        self.walk(root).collect()
    }
}
