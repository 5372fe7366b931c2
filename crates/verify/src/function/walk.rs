//! Checks each instruction of a function in its place.
//!
//! The walk keeps the current block, so that it can say whether an operand's definition dominates
//! its use. An instruction whose operands are plainly visible is first looked up in the `memo`. Any
//! other has its position, its ids and its rule checked in turn. Globals and calls are noted on the
//! way, for the checks of entry points.

use std::ops::Range;

use smallvec::SmallVec;
use spirelet_grammar::{Class, Instruction, ModuleSection, Opcode as Op};
use spirelet_words::{Definition, Id, Inst};

use super::flow::BlockFlow;
use super::memo::{Fingerprint, Memo};
use super::{Findings, Mention, Mentions};
use crate::context::ModuleFacts;
use crate::ids;
use crate::report::{Fault, Verdict, ensure, fail};
use crate::rules::{OpcodeRule, Reads};
use crate::site::Site;
use spirelet_graph::Node;

#[inline(never)]
pub(super) fn check<'a>(
    cx: &'a ModuleFacts<'a>,
    range: Range<usize>,
    flow: Option<&BlockFlow<'a>>,
    memo: &mut Memo,
    Findings { report, mentions }: &mut Findings,
) {
    let mut walk = Walk {
        cx,
        function: cx.inst_at(range.start).map_or(0, |head| head.word(2)),
        range: range.clone(),
        globals_end: cx.globals_end(),
        flow,
        block: None,
        block_start: 0,
        has_code: false,
        mentions,
    };
    for inst in cx.insts_in(range) {
        if inst.opcode() == Op::Label {
            walk.enter_block(inst);
            continue;
        }
        let (site, rule) = cx.site(inst, walk.function);
        let fingerprint = walk.fingerprint(inst, rule);
        if fingerprint.is_some_and(|it| memo.has(it)) {
            walk.has_code |= rule.reads != Reads::More;
            continue;
        }
        // The full check makes these again, unless it fails first.
        walk.mentions.withdraw(inst.offset());
        if report.note(inst, walk.instruction(&site, rule))
            && let Some(fingerprint) = fingerprint.filter(|_| cx.has_memo)
        {
            memo.add(fingerprint, &site, rule);
        }
    }
}

/// A position in a walk over one function.
struct Walk<'w> {
    cx: &'w ModuleFacts<'w>,
    function: Id,
    range: Range<usize>,
    globals_end: usize,
    /// Absent when the blocks are too broken to say what dominates what.
    flow: Option<&'w BlockFlow<'w>>,
    block: Option<Node>,
    block_start: usize,
    /// Whether the block has had anything but phis, variables and line information.
    has_code: bool,
    mentions: &'w mut Mentions,
}

impl Walk<'_> {
    fn enter_block(&mut self, label: Inst<'_>) {
        self.block = Some(self.block.map_or(0, |block| block + 1));
        (self.block_start, self.has_code) = (label.offset(), false);
    }

    #[inline(always)]
    fn fingerprint(&mut self, inst: Inst<'_>, rule: &OpcodeRule) -> Option<Fingerprint> {
        let is_decided = match inst.opcode() {
            Op::FunctionParameter => self.block.is_none(),
            // The type and the class decide for a local variable that has no initializer.
            Op::Variable => self.is_among_variables() && inst.get(4).is_none(),
            _ => rule.reads != Reads::More,
        };
        if !is_decided {
            return None;
        }
        Fingerprint::of(inst, rule, |id| self.key(id, inst.offset(), rule.reads))
    }

    /// What stands for `id` in the fingerprint of the instruction at `user`: its type, if it is
    /// visible there and like any other value of that type.
    #[inline(always)]
    fn key(&mut self, id: Id, user: usize, reads: Reads) -> Option<u32> {
        let Definition { offset, opcode, ty } = self.cx.definition(id).filter(|def| def.ty != 0)?;
        let is_visible = offset < self.globals_end
            || (self.range.start..user).contains(&offset)
                && (offset >= self.block_start || self.is_available(offset, self.block));
        match opcode {
            _ if !is_visible => None,
            Op::Function | Op::SampledImage => None,
            Op::Undef if self.cx.storage_class(ty).is_some() => None,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR if self.cx.is_non_semantic_id(id) => None,
            Op::Constant | Op::ConstantNull | Op::SpecConstant if reads == Reads::Constants => {
                Some(id)
            }
            Op::Variable | Op::UntypedVariableKHR if offset < self.globals_end => {
                self.mentions.add(user, Mention::Global(id));
                Some(ty)
            }
            _ => Some(ty),
        }
    }

    /// Whether what this function defines at `offset` is always computed by the end of `block`.
    #[inline]
    fn is_available(&self, offset: usize, block: Option<Node>) -> bool {
        self.flow.zip(block).is_none_or(|(flow, block)| flow.is_available(offset, block))
    }

    #[inline(never)]
    fn instruction(&mut self, site: &Site<'_>, rule: &OpcodeRule) -> Verdict {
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

    fn is_among_variables(&self) -> bool {
        self.block == Some(0) && !self.has_code
    }

    #[inline]
    fn position(&mut self, site: &Site<'_>, section: ModuleSection) -> Verdict {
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
                ModuleSection::Block | ModuleSection::GlobalsOrBlock => self.has_code = true,
                ModuleSection::Remarks | ModuleSection::FunctionRemarks => {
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

    fn phi(&self, site: &Site<'_>, flow: &BlockFlow<'_>, block: Node) -> Verdict {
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
        let predecessors = || flow.predecessors(block).chunk_by(Node::eq).map(|edges| edges[0]);
        let count = predecessors().count();
        ensure!(
            predecessors().eq(parents.iter().copied()),
            "expected one value from each of the {count} blocks that branch here"
        );
        Ok(())
    }
}
