//! Splits a function into blocks.

use std::ops::Range;

use spirelet_effects::Effects;
use spirelet_grammar::{ExtSet, Instruction, ModuleSection, Opcode as Op};
use spirelet_words::{Inst, Insts};

use crate::context::ModuleFacts;
use crate::report::{Report, Verdict, ensure};
use crate::rules::OpcodeRule;

/// An instruction that starts or ends a block.
#[derive(Clone, Copy)]
pub(super) struct Landmark {
    offset: u32,
    pub(super) opcode: Op,
}

impl Landmark {
    fn of(inst: Inst<'_>) -> Self {
        Self { offset: inst.offset() as u32, opcode: inst.opcode() }
    }

    pub(super) fn offset(self) -> usize {
        self.offset as usize
    }
}

/// A block's label, and the instructions that end it.
#[derive(Clone, Copy)]
pub(super) struct BlockMarks {
    pub(super) label: Landmark,
    pub(super) merge: Option<Landmark>,
    pub(super) terminator: Landmark,
}

/// A quick test that passes most instructions that leave the blocks as they are.
fn is_straight(opcode: Op) -> bool {
    opcode < Op::LoopMerge && opcode != Op::FunctionEnd
}

fn is_terminator(opcode: Op) -> bool {
    Instruction::core(opcode).is_some_and(|it| Effects::of(it).is_terminator())
}

/// Replaces `blocks` with the function's, and says whether it divides into them cleanly.
#[inline(never)]
pub(super) fn split(
    cx: &ModuleFacts<'_>,
    range: Range<usize>,
    blocks: &mut Vec<BlockMarks>,
    report: &mut Report,
) -> bool {
    blocks.clear();
    let (start, known) = (range.start, report.len());
    let mut insts = cx.insts_in(range);
    let mut next = insts.nth(1);
    loop {
        let Some(inst) = next else {
            report.add(start, "the function has no OpFunctionEnd");
            return false;
        };
        next = match inst.opcode() {
            Op::FunctionEnd => return report.len() == known,
            Op::Label => read_block(Landmark::of(inst), &mut insts, blocks, report),
            Op::FunctionParameter => insts.next(),
            opcode => {
                if report.len() == known && !may_stand_between_blocks(cx, inst) {
                    report.add(inst.offset(), "this instruction is outside any block");
                }
                if matches!(opcode, Op::SelectionMerge | Op::LoopMerge) {
                    report.note(inst, merge_precedes(opcode, &insts));
                }
                insts.next()
            }
        };
    }
}

/// Reads the block that `label` starts, and gives the instruction after it.
#[inline(always)]
fn read_block<'a>(
    label: Landmark,
    insts: &mut Insts<'a>,
    blocks: &mut Vec<BlockMarks>,
    report: &mut Report,
) -> Option<Inst<'a>> {
    let mut merge = None;
    loop {
        let inst = insts.find(|inst| !is_straight(inst.opcode()))?;
        match inst.opcode() {
            opcode if is_terminator(opcode) => {
                blocks.push(BlockMarks { label, merge, terminator: Landmark::of(inst) });
                return insts.next();
            }
            opcode @ (Op::SelectionMerge | Op::LoopMerge) => {
                report.note(inst, merge_precedes(opcode, insts));
                merge = Some(Landmark::of(inst));
            }
            Op::Label | Op::FunctionEnd => {
                report.add(label.offset(), "the block does not end with a branch or a return");
                return Some(inst);
            }
            _ => {}
        }
    }
}

/// Lines and debug info may, but other non-semantic instructions may not.
fn may_stand_between_blocks(cx: &ModuleFacts<'_>, inst: Inst<'_>) -> bool {
    match OpcodeRule::of(cx.kind(inst)).section {
        ModuleSection::Remarks if cx.is_non_semantic(inst) => {
            // A later revision of debug info may have instructions that the grammar lacks.
            let set = cx.import(inst.word(3)).and_then(|import| import.set());
            matches!(set, Some(ExtSet::ShaderDebugInfo100 | ExtSet::ShaderDebugInfo))
        }
        section => matches!(section, ModuleSection::Remarks | ModuleSection::FunctionRemarks),
    }
}

#[inline(always)]
fn merge_precedes(merge: Op, rest: &Insts<'_>) -> Verdict {
    let Some(next) = rest.clone().next().map(Inst::opcode) else { return Ok(()) };
    let other = if merge == Op::LoopMerge { Op::Branch } else { Op::Switch };
    ensure!(
        next == Op::BranchConditional || next == other,
        "expected an OpBranchConditional or an {other} next, found an {next}"
    );
    Ok(())
}
