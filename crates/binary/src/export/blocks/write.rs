//! Writes the collected blocks in order, each with its label and its phis.

use hashbrown::HashMap;
use smallvec::smallvec;
use spirelet_grammar::{Capability, ModuleSection, Opcode};
use spirelet_ir::{Op, Result, Value};
use spirelet_words::Id;

use super::{BinaryBlock, ENTRY, FunctionCode, MergeInstruction, NamedBlock};
use crate::export::sections::SectionOffset;
use crate::export::{Exporter, Words};
use crate::order::{completed, positions, structured_order, with_dead_code_last};

impl FunctionCode<'_> {
    /// A number that grows with the order in which blocks were written. The entry has the least.
    fn start_of(&self, index: usize) -> usize {
        let BinaryBlock { code, is_aside, .. } = &self.blocks[index];
        match code {
            _ if index == ENTRY => 0,
            Some(code) if !is_aside => code.start.word + 1,
            _ => usize::MAX,
        }
    }

    /// The op behind each instruction of a block.
    fn ops(&self, index: usize) -> &[Op] {
        let BinaryBlock { code, is_aside, .. } = &self.blocks[index];
        let section = if *is_aside { &self.asides } else { &self.code };
        code.clone().map_or(&[], |code| section.ops_in(code))
    }

    fn resolve(&self, header: usize, target: NamedBlock) -> Option<usize> {
        self.marks.get(&target).copied().or_else(|| match target {
            NamedBlock::Block(block) => self.started_by(block),
            NamedBlock::Token(_) => None,
            NamedBlock::Header => Some(header),
        })
    }

    /// The targets of a block's branch.
    fn targets(&self, index: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.edges[self.blocks[index].edges.clone()].iter().map(|edge| edge.target)
    }

    /// The targets of a block's branch, then its continue target and its merge block.
    fn successors(&self, index: usize) -> impl DoubleEndedIterator<Item = usize> {
        let block = &self.blocks[index];
        let declared = block.construct.map_or([None; 2], |it| it.targets).into_iter().rev();
        let declared = declared.filter_map(move |target| self.resolve(index, target?));
        self.targets(index).chain(declared)
    }
}

impl<'a> Exporter<'a> {
    /// Writes the code of a body that has no label and no terminator.
    pub(in crate::export) fn write_straight_body(&mut self, part: ModuleSection) {
        self.out
            .section(part)
            .copy(&self.body.code, SectionOffset::default()..self.body.code.end());
    }

    /// The blocks in structured order, and then those that nothing leads to.
    fn block_order(&self) -> Vec<usize> {
        let (body, count) = (&self.body, self.body.blocks.len());
        let mut order = structured_order(count, |block| body.successors(block));
        // Outside a shader, a merge instruction may name any block, and so put it before its
        // dominator. There the branches alone decide.
        if self.declares(Capability::Kernel) && !self.declares(Capability::Shader) {
            let reached = structured_order(count, |block| body.targets(block));
            order = completed(reached, order, count);
        }
        let order = completed(order, 0..count, count);
        self.with_dead_code_last(&order).unwrap_or(order)
    }

    /// See [`with_dead_code_last`]. The dead blocks keep the order of the text.
    fn with_dead_code_last(&self, order: &[usize]) -> Option<Vec<usize>> {
        let (ir, body) = (self.ir, &self.body);
        if order.is_sorted_by_key(|&block| body.start_of(block)) {
            return None;
        }
        let mut written = Vec::from_iter(0..body.blocks.len());
        written.sort_by_key(|&block| body.start_of(block));
        // From here on, blocks are numbered as they were written.
        let numbers = positions(&written, written.len());
        let order = Vec::from_iter(order.iter().map(|&block| numbers[block]));
        let ops = |block: usize| body.ops(written[block]).iter().copied();
        let mut owners: Option<HashMap<Id, usize>> = None;
        let uses_later = |block: usize, positions: &[usize]| {
            let mut used = ops(block).flat_map(|op| ir.own_operands(op));
            used.any(|value| {
                let owners = owners.get_or_insert_with(|| {
                    let values = |block: usize| {
                        let phis = body.blocks[written[block]].phis.iter().copied();
                        let values = phis.chain(ops(block).flat_map(|op| ir.results(op)));
                        values.map(move |value| (self.value_ids[value.index()], block))
                    };
                    (0..written.len()).flat_map(values).collect()
                });
                let owner = owners.get(&self.value_ids[value.index()]);
                owner.is_some_and(|&owner| positions[owner] > positions[block])
            })
        };
        let targets = |block: usize| body.targets(written[block]).map(|it| numbers[it]);
        let moved = with_dead_code_last(&order, written.len(), targets, uses_later)?;
        Some(moved.into_iter().map(|block| written[block]).collect())
    }

    /// Writes the blocks, each with its label and its phis.
    pub(in crate::export) fn write_body(&mut self) -> Result<()> {
        self.fill_in_labels()?;
        let (function, order) = (self.op, self.block_order());
        let incoming = self.incoming(&order);
        let mut incoming = &incoming[..];
        for (position, &index) in order.iter().enumerate() {
            let BinaryBlock { label, op, phis, ref code, is_aside, .. } = self.body.blocks[index];
            self.op = op;
            let code = code
                .clone()
                .ok_or_else(|| self.error("branches to the first block of a region"))?;
            self.emit(ModuleSection::Definitions, Opcode::Label, &[label])?;
            let own;
            (own, incoming) =
                incoming.split_at(incoming.iter().take_while(|it| it.0 == position).count());
            self.write_phis(phis, own)?;
            let (out, body) = (self.out.section(ModuleSection::Definitions), &self.body);
            match body.prologue_end.filter(|_| index == ENTRY && !is_aside) {
                Some(middle) => {
                    out.copy(&body.code, code.start..middle);
                    out.copy(&body.hoisted, SectionOffset::default()..body.hoisted.end());
                    out.copy(&body.code, middle..code.end);
                }
                None => out.copy(if is_aside { &body.asides } else { &body.code }, code),
            }
        }
        self.op = function;
        Ok(())
    }

    fn fill_in_labels(&mut self) -> Result<()> {
        let body = &mut self.body;
        for header in 0..body.blocks.len() {
            let Some(MergeInstruction { op, at, targets }) = body.blocks[header].construct else {
                continue;
            };
            for (word, target) in (at..).zip(targets.into_iter().flatten()) {
                let block = body.resolve(header, target).ok_or_else(|| {
                    self.ir
                        .error(op, "has a result that no `spirv.mlir.label` in this function uses")
                })?;
                let code =
                    if body.blocks[header].is_aside { &mut body.asides } else { &mut body.code };
                code.words[word] = body.blocks[block].label;
            }
        }
        Ok(())
    }

    /// The edges that carry values: the position of the target, the source's label, and the values.
    fn incoming(&self, order: &[usize]) -> Vec<(usize, Id, &'a [Value])> {
        let mut incoming = Vec::new();
        for block in order.iter().map(|&index| &self.body.blocks[index]) {
            let edges =
                self.body.edges[block.edges.clone()].iter().filter(|it| !it.arguments.is_empty());
            incoming.extend(edges.map(|edge| (edge.target, block.label, edge.arguments)));
        }
        if !incoming.is_empty() {
            let positions = positions(order, order.len());
            incoming.iter_mut().for_each(|edge| edge.0 = positions[edge.0]);
            incoming.sort_by_key(|edge| edge.0);
            incoming.dedup_by_key(|edge| (edge.0, edge.1));
        }
        incoming
    }

    fn write_phis(&mut self, phis: &[Value], incoming: &[(usize, Id, &[Value])]) -> Result<()> {
        for (index, &phi) in phis.iter().enumerate() {
            let id = self.value_id(phi)?;
            let mut words: Words = smallvec![self.type_id(self.ir.type_of(phi))?, id];
            for &(_, source, values) in incoming {
                words.extend([self.value_id(values[index])?, source]);
            }
            self.emit(ModuleSection::Definitions, Opcode::Phi, &words)?;
            self.name_value(id, phi)?;
        }
        Ok(())
    }
}
