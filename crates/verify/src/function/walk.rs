//! Checks each instruction of a function in its place.

use std::ops::Range;

use smallvec::SmallVec;
use spirelet_grammar::{Class, Instruction, Opcode as Op};
use spirelet_words::{Id, Inst};

use super::flow::Flow;
use super::graph::Node;
use super::{Findings, Mention, Mentions};
use crate::context::Context;
use crate::ids;
use crate::memo::Memo;
use crate::report::{Fault, Verdict, ensure, fail};
use crate::rules::Rule;
use crate::sections::Section;
use crate::site::Site;

#[inline(never)]
pub(super) fn check<'a>(
    cx: &'a Context<'a>,
    range: Range<usize>,
    flow: Option<&Flow<'a>>,
    has_headers: bool,
    memo: &mut Memo,
    Findings { report, mentions }: &mut Findings,
) {
    let mut walk = Walk {
        cx,
        function: cx.inst_at(range.start).map_or(0, |head| head.word(2)),
        range: range.clone(),
        globals_end: cx.globals_end(),
        flow,
        has_headers,
        block: None,
        block_start: 0,
        plain_start: range.start,
        plain_in_first_block: 0..0,
        has_code: false,
        mentions,
    };
    let mut insts = cx.insts_in(range);
    while let Some((inst, signature)) = walk.next_to_check(&mut insts, memo) {
        let (site, rule) = cx.site(inst, walk.function);
        if report.note(inst, walk.instruction(&site, rule))
            && let Some(signature) = signature
        {
            memo.add(signature, &site, rule);
        }
    }
}

/// A position in a walk over one function.
pub(super) struct Walk<'w> {
    pub(super) cx: &'w Context<'w>,
    function: Id,
    pub(super) range: Range<usize>,
    pub(super) globals_end: usize,
    /// Absent when the blocks are too broken to say what dominates what.
    pub(super) flow: Option<&'w Flow<'w>>,
    /// Whether each merge instruction is known to name blocks of this function.
    pub(super) has_headers: bool,
    pub(super) block: Option<Node>,
    block_start: usize,
    /// From this offset on, the block has defined only values that are [`Self::is_plain`].
    pub(super) plain_start: usize,
    /// Such a stretch of the first block, whose values every later block can use.
    pub(super) plain_in_first_block: Range<usize>,
    /// Whether the block has had anything but phis, variables and line information.
    pub(super) has_code: bool,
    pub(super) mentions: &'w mut Mentions,
}

impl<'w> Walk<'w> {
    pub(super) fn enter_block(&mut self, label: Inst<'_>) {
        if self.block == Some(0) {
            self.plain_in_first_block = self.plain_start..label.offset();
        }
        // The parameters count as part of the first block.
        if self.block.is_some() {
            self.plain_start = label.offset();
        }
        self.block = Some(self.block.map_or(0, |block| block + 1));
        (self.block_start, self.has_code) = (label.offset(), false);
    }

    /// Whether what this function defines at `offset` is always computed by the end of `block`.
    #[inline]
    pub(super) fn is_available(&self, offset: usize, block: Option<Node>) -> bool {
        self.flow.zip(block).is_none_or(|(flow, block)| flow.is_available(offset, block))
    }

    #[inline]
    fn instruction(&mut self, site: &Site<'_>, rule: &Rule) -> Verdict {
        if !self.is_plain(site.inst) {
            self.plain_start = site.inst.end();
        }
        self.position(site, rule.section)?;
        ids::check(site, rule, |id, offset, opcode| self.operand(site, id, offset, opcode))?;
        rule.apply(site)?;
        if rule.row.depends_on_entry_point(site) {
            self.mentions.add(site.inst.offset(), Mention::Staged);
        }
        match (site.opcode, self.flow, self.block) {
            (Op::Phi, Some(flow), Some(block)) => self.phi(site, flow, block),
            _ => Ok(()),
        }
    }

    pub(super) fn is_among_variables(&self) -> bool {
        self.block == Some(0) && !self.has_code
    }

    #[inline]
    fn position(&mut self, site: &Site<'_>, section: Section) -> Verdict {
        match site.opcode {
            Op::FunctionParameter => {
                ensure!(self.block.is_none(), "parameters must come before the first block")
            }
            Op::Phi => ensure!(
                self.block != Some(0) && !self.has_code,
                "an OpPhi must be at the start of a block other than the first"
            ),
            Op::Variable | Op::UntypedVariableKHR => {
                ensure!(
                    self.is_among_variables(),
                    "a variable must be at the start of its function's first block"
                );
            }
            _ => match section {
                Section::Block | Section::GlobalsOrBlock => self.has_code = true,
                Section::Remarks | Section::FunctionRemarks => {
                    self.has_code |= site.is_non_semantic(site.inst)
                }
                _ => fail!("this instruction cannot be inside a function"),
            },
        }
        Ok(())
    }

    /// Checks that an operand defined at `offset` is visible here.
    #[inline(always)]
    fn operand(&mut self, site: &Site<'_>, id: Id, offset: usize, opcode: Op) -> Verdict {
        if offset < self.globals_end {
            if matches!(opcode, Op::Variable | Op::UntypedVariableKHR)
                && !site.is_non_semantic(site.inst)
            {
                self.mentions.add(site.inst.offset(), Mention::Global(id));
            }
            return Ok(());
        }
        match opcode {
            Op::Function if site.opcode == Op::FunctionCall => self
                .mentions
                .add(site.inst.offset(), Mention::Call(site.function_at(offset) as u32)),
            // The flow graph has checked labels.
            Op::Function | Op::Label => {}
            Op::SampledImage => self.sampled_image(site, id, offset)?,
            _ if (self.block_start..self.range.end).contains(&offset) || site.opcode == Op::Phi => {
            }
            _ => self.is_visible(site, id, offset, self.block)?,
        }
        Ok(())
    }

    fn is_visible(&self, site: &Site<'_>, id: Id, offset: usize, block: Option<Node>) -> Verdict {
        let problem = if !self.range.contains(&offset) {
            (site.opcode_of(id) != Op::ExtInst || !site.is_non_semantic(site.inst))
                .then_some("belongs to another function")
        } else {
            (!self.is_available(offset, block))
                .then_some("is not computed on every path to this use")
        };
        problem
            .map_or(Ok(()), |problem| Err(Fault::about(id, format!("{} {problem}", site.show(id)))))
    }

    fn sampled_image(&self, site: &Site<'_>, id: Id, offset: usize) -> Verdict {
        let is_image_use = site.inst.grammar().map(Instruction::class) == Some(Class::Image);
        let is_allowed = is_image_use
            || matches!(site.opcode, Op::CopyObject | Op::ExtInst)
            || site.has_bindless_handles();
        ensure!(
            is_allowed,
            "only image instructions can use {}, the result of an OpSampledImage",
            site.show(id)
        );
        ensure!(
            offset >= self.block_start,
            "{} must be used in the block of its OpSampledImage",
            site.show(id)
        );
        Ok(())
    }

    fn phi(&self, site: &Site<'_>, flow: &Flow<'_>, block: Node) -> Verdict {
        let mut parents = SmallVec::<[Node; 8]>::new();
        for slot in site.slots_from(1).step_by(2) {
            let (value, parent) = (site.at(slot), flow.labelled(site.at(slot + 1))?);
            ensure!(
                flow.predecessors(block).binary_search(&parent).is_ok(),
                "{} does not branch here",
                flow.show(parent)
            );
            if let Some(offset) =
                site.def_offset(value).filter(|&offset| offset >= self.globals_end)
            {
                self.is_visible(site, value, offset, Some(parent))?;
            }
            parents.push(parent);
        }
        parents.sort_unstable();
        let predecessors = flow.predecessors(block).chunk_by(Node::eq).map(|edges| edges[0]);
        let count = predecessors.clone().count();
        ensure!(
            predecessors.eq(parents.iter().copied()),
            "expected one value from each of the {count} blocks that branch here"
        );
        Ok(())
    }
}
