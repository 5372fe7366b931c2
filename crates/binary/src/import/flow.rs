//! Reads the blocks of a function, with their edges and phis, into structured order.
//!
//! One pass finds each block's merge instruction, branch and phis. Labels are then turned into
//! positions, and the blocks are sorted so that every construct is one run of them, which
//! `constructs` relies on. Blocks that nothing leads to are dropped.

use std::ops::Range;

use hashbrown::HashMap;
use spirelet_grammar::Opcode;
use spirelet_ir::Result;
use spirelet_words::{Id, Inst, Insts, Module};

use super::error;
use crate::order::{positions, structured_order, with_dead_code_last};

/// One block. Blocks are known by their positions in [`FlatBlocks::blocks`].
#[derive(Clone)]
pub struct FlatBlock<'a> {
    pub label: Inst<'a>,
    /// The offset after its last instruction.
    pub end: usize,
    /// Its `OpSelectionMerge` or `OpLoopMerge`.
    pub header: Option<Inst<'a>>,
    /// Its terminator, if that has targets.
    pub branch: Option<Inst<'a>>,
    phis: Range<usize>,
    /// The targets of the branch, then any continue target, then any merge block.
    successors: Range<usize>,
}

/// The blocks that the entry leads to, counting merge blocks and continue targets as successors.
#[derive(Default)]
pub struct FlatBlocks<'a> {
    pub blocks: Vec<FlatBlock<'a>>,
    /// Whether no construct is a region, as when dead code has been moved out of them.
    pub is_flat: bool,
    successors: Vec<usize>,
    phis: Vec<Inst<'a>>,
    /// The value of each phi, by its result and the label of a predecessor.
    incoming: HashMap<(Id, Id), Id>,
}

impl<'a> FlatBlock<'a> {
    pub fn is_loop(&self) -> bool {
        self.header.is_some_and(|it| it.opcode() == Opcode::LoopMerge)
    }

    fn declared_count(&self) -> usize {
        usize::from(self.header.is_some()) + usize::from(self.is_loop())
    }
}

impl<'a> FlatBlocks<'a> {
    /// `body` starts at a function's first label.
    pub fn read(module: &Module<'a>, body: Insts<'a>) -> Result<Self> {
        const USUAL_BLOCKS: usize = 16;
        let mut flow = Self::default();
        flow.blocks.reserve(USUAL_BLOCKS);
        flow.successors.reserve(2 * USUAL_BLOCKS);
        for inst in body.take_while(|inst| inst.opcode() != Opcode::FunctionEnd) {
            flow.add(inst)?;
        }
        flow.link(module)?;
        flow.sort(module);
        Ok(flow)
    }

    #[inline]
    fn add(&mut self, inst: Inst<'a>) -> Result<()> {
        let opcode = inst.opcode();
        if opcode == Opcode::Label {
            let phis = self.phis.len()..self.phis.len();
            self.blocks.push(FlatBlock {
                label: inst,
                end: 0,
                header: None,
                branch: None,
                phis,
                successors: 0..0,
            });
        }
        let Some(block) = self.blocks.last_mut() else { return Ok(()) };
        match opcode {
            Opcode::Branch | Opcode::BranchConditional | Opcode::Switch
                if block.branch.replace(inst).is_some() =>
            {
                return Err(error(inst, "expected a label after the branch that ends a block"));
            }
            Opcode::SelectionMerge | Opcode::LoopMerge if block.header.replace(inst).is_some() => {
                return Err(error(inst, "this block has a merge instruction already"));
            }
            Opcode::Phi => {
                self.phis.push(inst);
                block.phis.end += 1;
                let pairs = inst.words_from(3).as_chunks().0.iter().rev();
                self.incoming.extend(pairs.map(|&[value, parent]| ((inst.word(2), parent), value)));
            }
            _ => {}
        }
        block.end = inst.end();
        Ok(())
    }

    fn link(&mut self, module: &Module<'a>) -> Result<()> {
        let mut labels = smallvec::SmallVec::<[_; 4]>::new();
        for index in 0..self.blocks.len() {
            let FlatBlock { header, branch, .. } = self.blocks[index];
            labels.clear();
            match branch.map(|inst| (inst, inst.opcode())) {
                Some((inst, Opcode::Branch)) => labels.push((inst, inst.word(1))),
                Some((inst, Opcode::BranchConditional)) => {
                    labels.extend([(inst, inst.word(2)), (inst, inst.word(3))])
                }
                Some((inst, _)) => module.for_each_operand(inst, |operand| {
                    labels.extend(
                        (operand.is_id() && operand.index > 1).then_some((inst, operand.word())),
                    );
                }),
                None => {}
            }
            if let Some(inst) = header {
                labels.extend((inst.opcode() == Opcode::LoopMerge).then_some((inst, inst.word(2))));
                labels.push((inst, inst.word(1)));
            }
            let start = self.successors.len();
            for &(user, id) in &labels {
                let found = self
                    .blocks
                    .binary_search_by_key(&module.def_offset(id), |it| Some(it.label.offset()));
                let message =
                    |_| error(user, format!("expected a block of this function, found %{id}"));
                self.successors.push(found.map_err(message)?);
            }
            self.blocks[index].successors = start..self.successors.len();
        }
        Ok(())
    }

    fn sort(&mut self, module: &Module<'a>) {
        let count = self.blocks.len();
        let order = structured_order(count, |block| self.successors(block).iter().copied());
        // In the order of the binary, every value is defined before it is used.
        if order.iter().copied().eq(0..count) && self.phis.is_empty() {
            return;
        }
        let targets = |block| self.targets(block).iter().copied();
        let uses_later = |block, positions: &[usize]| self.uses_later(module, block, positions);
        let moved = with_dead_code_last(&order, count, targets, uses_later);
        self.is_flat = moved.is_some();
        let order = moved.unwrap_or(order);
        let positions = positions(&order, count);
        self.blocks = order.iter().map(|&block| self.blocks[block].clone()).collect();
        self.successors.iter_mut().for_each(|block| *block = positions[*block]);
    }

    /// Whether the code of a block, or a value on one of its edges, comes from a later block.
    fn uses_later(&self, module: &Module<'a>, block: usize, positions: &[usize]) -> bool {
        let FlatBlock { label, end, .. } = self.blocks[block];
        let mut ids = Vec::new();
        for inst in module.insts_in(label.end()..end).filter(|it| it.opcode() != Opcode::Phi) {
            module.for_each_operand(inst, |it| ids.extend(it.is_id().then(|| it.word())));
        }
        let phis = self.targets(block).iter().flat_map(|&target| self.phis(target));
        ids.extend(phis.filter_map(|&phi| self.incoming(phi, block)));
        let values = ids.into_iter().filter_map(|id| module.def(id));
        values.filter(|def| def.result_type().is_some()).any(|def| {
            let owner = self.blocks.partition_point(|it| it.end <= def.offset());
            self.blocks.get(owner).is_some_and(|it| it.label.offset() < def.offset())
                && positions[owner] > positions[block]
        })
    }

    pub fn successors(&self, block: usize) -> &[usize] {
        &self.successors[self.blocks[block].successors.clone()]
    }

    /// The targets of a block's branch.
    pub fn targets(&self, block: usize) -> &[usize] {
        let all = self.successors(block);
        &all[..all.len() - self.blocks[block].declared_count()]
    }

    pub fn merge(&self, header: usize) -> Option<usize> {
        self.blocks[header].header.and(self.successors(header).last().copied())
    }

    pub fn continue_target(&self, header: usize) -> Option<usize> {
        self.successors(header)
            .iter()
            .nth_back(1)
            .copied()
            .filter(|_| self.blocks[header].is_loop())
    }

    pub fn phis(&self, block: usize) -> &[Inst<'a>] {
        &self.phis[self.blocks[block].phis.clone()]
    }

    /// The id that `phi` takes on the edge from `source`.
    pub fn incoming(&self, phi: Inst<'_>, source: usize) -> Option<Id> {
        self.incoming.get(&(phi.word(2), self.blocks[source].label.word(1))).copied()
    }
}
