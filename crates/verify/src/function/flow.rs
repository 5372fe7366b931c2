//! Splits a function into blocks, and joins those into its control flow graph.

use std::ops::Range;

use spirelet_grammar::Opcode as Op;
use spirelet_words::{Id, Inst};

use super::graph::{Dominators, Graph, List, Node};
use crate::context::Context;
use crate::report::{Report, Verdict, ensure, fail};
use crate::sections::Section;

/// A block's label, and the instructions that end it.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub(super) label: Inst<'a>,
    pub(super) merge: Option<Inst<'a>>,
    pub(super) terminator: Inst<'a>,
}

/// The blocks of a function, and how control passes between them.
pub(super) struct Flow<'a> {
    pub(super) cx: &'a Context<'a>,
    pub(super) blocks: Vec<Block<'a>>,
    /// Each branch's targets in the order written, repeats included.
    pub(super) successors: Graph,
    pub(super) predecessors: Graph,
    pub(super) dominators: Dominators,
}

/// A quick test that passes most instructions that leave the blocks as they are.
fn is_straight(opcode: Op) -> bool {
    opcode < Op::LoopMerge && opcode != Op::FunctionEnd
}

fn is_terminator(opcode: Op) -> bool {
    (Op::Branch..=Op::Unreachable).contains(&opcode)
        || matches!(
            opcode,
            Op::TerminateInvocation
                | Op::IgnoreIntersectionKHR
                | Op::TerminateRayKHR
                | Op::EmitMeshTasksEXT
                | Op::AbortKHR
        )
}

/// The function's blocks, unless it does not divide into any cleanly.
pub(super) fn blocks<'a>(
    cx: &'a Context<'a>,
    range: Range<usize>,
    report: &mut Report,
) -> Option<Vec<Block<'a>>> {
    let (mut blocks, known) = (Vec::with_capacity(16), report.len());
    let mut insts = cx.insts_in(range);
    let head = insts.next()?;
    let (mut open, mut previous) = (None, head);
    for inst in insts {
        if open.is_some() && is_straight(inst.opcode()) && is_straight(previous.opcode()) {
            previous = inst;
            continue;
        }
        let merge = Some(previous)
            .filter(|merge| matches!(merge.opcode(), Op::SelectionMerge | Op::LoopMerge));
        if let Some(merge) = merge {
            report.note(merge, merge_precedes(merge.opcode(), inst.opcode()));
        }
        match (inst.opcode(), open) {
            (Op::Label | Op::FunctionEnd, _) => {
                if let Some(label) = open.replace(inst) {
                    report.add(label.offset(), "the block does not end with a branch or a return");
                }
            }
            (opcode, Some(label)) if is_terminator(opcode) => {
                blocks.push(Block { label, merge, terminator: inst });
                open = None;
            }
            (Op::FunctionParameter, _) | (_, Some(_)) => {}
            (_, None) => {
                let is_remark = matches!(
                    cx.site(inst, 0).1.section,
                    Section::Remarks | Section::FunctionRemarks
                );
                if !is_remark && report.len() == known {
                    report.add(inst.offset(), "this instruction is outside any block");
                }
            }
        }
        previous = inst;
    }
    if previous.opcode() != Op::FunctionEnd {
        report.add(head.offset(), "the function has no OpFunctionEnd");
    }
    (report.len() == known).then_some(blocks)
}

fn merge_precedes(merge: Op, next: Op) -> Verdict {
    let other = if merge == Op::LoopMerge { Op::Branch } else { Op::Switch };
    ensure!(
        next == Op::BranchConditional || next == other,
        "expected an OpBranchConditional or an {other} next, found an {next}"
    );
    Ok(())
}

fn block_of_label(cx: &Context<'_>, blocks: &[Block<'_>], label: Id) -> Verdict<Node> {
    let offset = cx.def_offset(label).unwrap_or(0);
    match blocks.binary_search_by_key(&offset, |block| block.label.offset()) {
        Ok(index) => Ok(index as Node),
        Err(_) if offset == 0 => Err(crate::ids::undefined(cx, label)),
        Err(_) => fail!("{} is not a block of this function", cx.show(label)),
    }
}

fn targets(cx: &Context<'_>, branch: Inst<'_>) -> List<Id> {
    match branch.opcode() {
        Op::Branch => List::from_slice(&[branch.word(1)]),
        Op::BranchConditional => List::from_slice(&[branch.word(2), branch.word(3)]),
        Op::Switch => {
            let literal_words = cx.numeric(cx.type_of(branch.word(1))).width.div_ceil(32) as usize;
            branch.words_from(2).iter().copied().step_by(literal_words + 1).collect()
        }
        _ => List::new(),
    }
}

impl<'a> Flow<'a> {
    /// The graph of one or more blocks, unless a branch leads to none of them.
    pub(super) fn new(
        cx: &'a Context<'a>,
        blocks: Vec<Block<'a>>,
        report: &mut Report,
    ) -> Option<Self> {
        let (mut successors, mut is_whole) = (Graph::new(), true);
        for block in &blocks {
            for label in targets(cx, block.terminator) {
                let added = block_of_label(cx, &blocks, label).and_then(|target| {
                    ensure!(target != 0, "no branch can lead to a function's first block");
                    successors.add_edge(target);
                    Ok(())
                });
                is_whole &= report.note(block.terminator, added);
            }
            successors.end_node();
        }
        if !is_whole {
            return None;
        }
        let predecessors = successors.reversed();
        let dominators = Dominators::new(&successors, &predecessors);
        let flow = Self { cx, blocks, successors, predecessors, dominators };
        for (block, dominator) in
            flow.dominators.tree().filter(|(block, dominator)| dominator > block)
        {
            let message =
                format!("the block must come after {}, which dominates it", flow.show(dominator));
            report.add(flow.block(block).label.offset(), message);
        }
        Some(flow)
    }

    pub(super) fn block(&self, node: Node) -> &Block<'a> {
        &self.blocks[node as usize]
    }

    pub(super) fn labelled(&self, label: Id) -> Verdict<Node> {
        block_of_label(self.cx, &self.blocks, label)
    }

    /// Whether what is defined at a word offset of this function is always computed by the end of
    /// `block`. Parameters are, and anything passes in a block that cannot be reached.
    pub(super) fn is_available(&self, offset: usize, block: Node) -> bool {
        if offset < self.blocks[0].terminator.offset() {
            return true;
        }
        let home =
            self.blocks.partition_point(|block| block.label.offset() <= offset).saturating_sub(1);
        self.dominators.dominates(home as Node, block) || !self.dominators.is_reachable(block)
    }

    pub(super) fn show(&self, node: Node) -> String {
        match self.cx.label(self.block(node).label.word(1)) {
            Some(label) => format!("block {label}"),
            None => "another block".into(),
        }
    }
}
