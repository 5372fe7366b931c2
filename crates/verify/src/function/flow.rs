//! The control flow graph of a function.

use spirelet_grammar::Opcode as Op;
use spirelet_graph::{DominatorTree, Graph, Node};
use spirelet_words::Id;

use super::blocks::{BlockMarks, Landmark};
use crate::context::ModuleFacts;
use crate::report::{Report, Verdict, ensure, fail};

/// The blocks of a function, and how control passes between them. One serves function after
/// function, to save allocations.
pub(super) struct BlockFlow<'a> {
    pub(super) cx: &'a ModuleFacts<'a>,
    pub(super) blocks: Vec<BlockMarks>,
    /// The word offset of each block's label.
    starts: Vec<usize>,
    /// Each branch's targets in the order written, repeats included.
    pub(super) successors: Graph,
    pub(super) dominators: DominatorTree,
}

impl<'a> BlockFlow<'a> {
    pub(super) fn new(cx: &'a ModuleFacts<'a>) -> Self {
        let (blocks, starts, successors, dominators) = Default::default();
        Self { cx, blocks, starts, successors, dominators }
    }

    /// Joins `blocks`, which cannot be empty, and says whether every branch leads to one of them.
    #[inline(never)]
    pub(super) fn connect(&mut self, report: &mut Report) -> bool {
        self.starts.clear();
        self.starts.extend(self.blocks.iter().map(|block| block.label.offset()));
        self.successors.clear();
        let mut is_whole = true;
        let mut successors = std::mem::take(&mut self.successors);
        for block in &self.blocks {
            let (labels, step) = self.targets(block.terminator);
            successors.add_node(labels.iter().step_by(step).filter_map(|&label| {
                let target = self.branch_target(label);
                let node = target.as_ref().ok().copied();
                is_whole &= report.note_at(block.terminator.offset(), target.map(drop));
                node
            }));
        }
        self.successors = successors;
        if is_whole {
            self.dominators.recompute(&self.successors);
            self.check_order(report);
        }
        is_whole
    }

    #[inline]
    fn branch_target(&self, label: Id) -> Verdict<Node> {
        let target = self.labelled(label)?;
        ensure!(target != 0, "no branch can lead to a function's first block");
        Ok(target)
    }

    /// The words of a branch from its first target on, and the distance between targets.
    #[inline]
    fn targets(&self, branch: Landmark) -> (&'a [Id], usize) {
        let (cx, at) = (self.cx, branch.offset());
        match branch.opcode {
            Op::Branch => (cx.words().get(at + 1..at + 2).unwrap_or_default(), 1),
            Op::BranchConditional => (cx.words().get(at + 2..at + 4).unwrap_or_default(), 1),
            Op::Switch => {
                let [_, selector, cases @ ..] = self.words(branch) else { return (&[], 1) };
                (cases, 1 + cx.numeric(cx.type_of(*selector)).width.div_ceil(32) as usize)
            }
            _ => (&[], 1),
        }
    }

    /// The words of a marked instruction.
    #[inline]
    fn words(&self, mark: Landmark) -> &'a [u32] {
        self.cx.inst_at(mark.offset()).map_or(&[], |inst| inst.words())
    }

    fn check_order(&self, report: &mut Report) {
        let parent = |block| Some((block, self.dominators.parent(block).filter(|&it| it > block)?));
        for (block, dominator) in self.successors.nodes().filter_map(parent) {
            let message =
                format!("the block must come after {}, which dominates it", self.show(dominator));
            report.add(self.block(block).label.offset(), message);
        }
    }

    /// The blocks that branch to `node`, sorted, once for each edge.
    pub(super) fn predecessors(&self, node: Node) -> &[Node] {
        self.dominators.predecessors(node)
    }

    pub(super) fn block(&self, node: Node) -> &BlockMarks {
        &self.blocks[node as usize]
    }

    #[inline]
    pub(super) fn labelled(&self, label: Id) -> Verdict<Node> {
        match self.starts.binary_search(&self.cx.def_offset(label).unwrap_or(0)) {
            Ok(index) => Ok(index as Node),
            Err(_) => self.no_such_block(label),
        }
    }

    #[cold]
    fn no_such_block(&self, label: Id) -> Verdict<Node> {
        if self.cx.def_offset(label).is_none() {
            return Err(crate::ids::undefined(self.cx, label));
        }
        fail!("{} is not a block of this function", self.cx.show(label))
    }

    /// Whether what is defined at a word offset of this function is always computed by the end of
    /// `block`. Parameters are, and anything passes in a block that cannot be reached.
    #[inline]
    pub(super) fn is_available(&self, offset: usize, block: Node) -> bool {
        if offset < self.blocks[0].terminator.offset() {
            return true;
        }
        let home = self.starts.partition_point(|&start| start <= offset).saturating_sub(1);
        self.dominators.dominates(home as Node, block) || !self.dominators.is_reachable(block)
    }

    pub(super) fn show(&self, node: Node) -> String {
        match self.cx.label(self.words(self.block(node).label)[1]) {
            Some(label) => format!("block {label}"),
            None => "another block".into(),
        }
    }
}
