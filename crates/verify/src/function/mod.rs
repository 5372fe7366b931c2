//! Checks functions: their parameters, their blocks, and each instruction in its place.

mod flow;
mod graph;
mod memo;
mod structure;
mod switch;

use std::ops::Range;

use spirelet_grammar::{Class, Instruction, Opcode as Op};
use spirelet_words::{Id, Inst, Type};

use self::flow::Flow;
use self::graph::{List, Node};
use self::memo::Memo;
use crate::context::Context;
use crate::ids;
use crate::report::{Fault, Report, Verdict, ensure, fail};
use crate::rules::Rule;
use crate::sections::Section;
use crate::site::Site;

/// Something in a function that an entry point must answer for, if it reaches the function.
#[derive(Clone, Copy)]
pub(crate) enum Mention {
    Call(Id),
    Global(Id),
    /// An instruction whose rule depends on the entry point.
    Staged,
}

/// What checking some functions has found.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) report: Report,
    /// With the word offsets of their instructions, in order.
    pub(crate) mentions: Vec<(u32, Mention)>,
}

pub(crate) fn check_all<'a>(cx: &'a Context<'a>, functions: &[Range<usize>]) -> Findings {
    let (mut findings, mut memo) = (Findings::default(), Memo::new());
    for range in functions {
        check(cx, range.clone(), &mut findings, &mut memo);
    }
    findings
}

fn check<'a>(cx: &'a Context<'a>, range: Range<usize>, findings: &mut Findings, memo: &mut Memo) {
    let Findings { report, mentions } = findings;
    let Some(head) = cx.inst_at(range.start) else { return };
    let blocks = flow::blocks(cx, range.clone(), report);
    if let Some(blocks) = &blocks {
        report.note(head, linkage(cx, head.word(2), !blocks.is_empty()));
    }
    parameters(cx, head, range.end, report);
    let flow =
        blocks.filter(|blocks| !blocks.is_empty()).and_then(|blocks| Flow::new(cx, blocks, report));
    if let Some(flow) = &flow
        && let Some(headers) = structure::headers(flow, report)
        && cx.is_shader()
    {
        structure::check(flow, &headers, report);
    }
    let globals_end = cx.functions().first().map_or(0, |first| first.start);
    let mut walk = Walk {
        range: range.clone(),
        globals_end,
        flow: flow.as_ref(),
        block: None,
        block_start: 0,
        has_code: false,
        mentions,
        memo,
    };
    for inst in cx.insts_in(range) {
        let (site, rule) = cx.site(inst, head.word(2));
        report.note(inst, walk.instruction(&site, rule));
    }
}

fn linkage(cx: &Context<'_>, function: Id, has_body: bool) -> Verdict {
    let is_imported = cx.is_imported(function);
    ensure!(has_body || is_imported, "a function without a body needs Import linkage");
    ensure!(!has_body || !is_imported, "an imported function cannot have a body");
    Ok(())
}

fn parameters<'a>(cx: &'a Context<'a>, head: Inst<'a>, end: usize, report: &mut Report) {
    let Type::Function { parameters, .. } = cx.ty(head.word(4)) else { return };
    let before_body = cx.insts_in(head.end()..end).take_while(|inst| inst.opcode() != Op::Label);
    let mut count = 0;
    for inst in before_body.filter(|inst| inst.opcode() == Op::FunctionParameter) {
        if let Some(&ty) = parameters.get(count) {
            report.note(
                inst,
                cx.site(inst, 0).0.expect_type(crate::site::RESULT, ty, "from the function's type"),
            );
        }
        count += 1;
    }
    if count > parameters.len() || cx.is_strict && count < parameters.len() {
        report.add(
            head.offset(),
            format!(
                "the function's type has {} parameters, but the function has {count}",
                parameters.len()
            ),
        );
    }
}

/// A position in a walk over one function.
struct Walk<'w> {
    range: Range<usize>,
    globals_end: usize,
    /// Absent when the blocks are too broken to say what dominates what.
    flow: Option<&'w Flow<'w>>,
    block: Option<Node>,
    block_start: usize,
    /// Whether the block has had anything but phis, variables and line information.
    has_code: bool,
    mentions: &'w mut Vec<(u32, Mention)>,
    memo: &'w mut Memo,
}

impl Walk<'_> {
    #[inline]
    fn instruction(&mut self, site: &Site<'_>, rule: &Rule) -> Verdict {
        self.position(site, rule.section)?;
        ids::check(site, rule, |id, offset, opcode| self.operand(site, id, offset, opcode))?;
        self.memo.apply(site, rule)?;
        if rule.row.depends_on_entry_point(site) {
            self.mention(site, Mention::Staged);
        }
        match (site.opcode, self.flow, self.block) {
            (Op::Phi, Some(flow), Some(block)) => self.phi(site, flow, block),
            _ => Ok(()),
        }
    }

    fn mention(&mut self, site: &Site<'_>, mention: Mention) {
        self.mentions.push((site.inst.offset() as u32, mention));
    }

    #[inline]
    fn position(&mut self, site: &Site<'_>, section: Section) -> Verdict {
        match site.opcode {
            Op::Label => {
                self.block = Some(self.block.map_or(0, |block| block + 1));
                (self.block_start, self.has_code) = (site.inst.offset(), false);
            }
            Op::FunctionParameter => {
                ensure!(self.block.is_none(), "parameters must come before the first block")
            }
            Op::Phi => ensure!(
                self.block != Some(0) && !self.has_code,
                "an OpPhi must be at the start of a block other than the first"
            ),
            Op::Variable | Op::UntypedVariableKHR => {
                ensure!(
                    self.block == Some(0) && !self.has_code,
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
                self.mention(site, Mention::Global(id));
            }
            return Ok(());
        }
        match opcode {
            Op::Function if site.opcode == Op::FunctionCall => {
                self.mention(site, Mention::Call(id))
            }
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
            let is_missing =
                self.flow.zip(block).is_some_and(|(flow, block)| !flow.is_available(offset, block));
            is_missing.then_some("is not computed on every path to this use")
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
        let mut parents = List::new();
        for slot in site.slots_from(1).step_by(2) {
            let (value, parent) = (site.at(slot), flow.labelled(site.at(slot + 1))?);
            ensure!(
                flow.predecessors.edges(block).binary_search(&parent).is_ok(),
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
        let predecessors = flow.predecessors.edges(block).chunk_by(Node::eq).map(|edges| edges[0]);
        let count = predecessors.clone().count();
        ensure!(
            predecessors.eq(parents.iter().copied()),
            "expected one value from each of the {count} blocks that branch here"
        );
        Ok(())
    }
}
