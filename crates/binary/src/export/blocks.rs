//! Collects the blocks of a function, then writes them in order with their phis.

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::smallvec;
use spirelet_grammar::{Capability, Opcode};
use spirelet_ir::{Block, Ir, Op, Result, Value};
use spirelet_words::Id;

use super::sections::{Mark, Part, Section};
use super::{Exporter, Words};
use crate::order::{completed, positions, structured_order, with_dead_code_last};

/// The index of a function's first block.
pub const ENTRY: usize = 0;

/// How a merge instruction names a block that may not have been met yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    /// By the IR block that starts it, unless a marker names another.
    Block(Block),
    /// By the token that its `spirv.mlir.label` uses.
    Token(Value),
    /// The header itself.
    Header,
}

/// A block of the binary.
#[derive(Clone)]
struct BinaryBlock<'a> {
    label: Id,
    /// The op that its label and phis are blamed on.
    op: Op,
    phis: &'a [Value],
    /// `None` until the block is met.
    code: Option<Range<Mark>>,
    /// Whether that code is in `Body::asides`.
    is_aside: bool,
    edges: Range<usize>,
    construct: Option<Construct>,
}

/// A merge instruction, whose labels are not filled in yet.
#[derive(Clone, Copy)]
struct Construct {
    op: Op,
    /// Where its first operand stands in the code.
    at: usize,
    /// The merge block, and a loop's continue target.
    targets: [Option<Target>; 2],
}

#[derive(Clone, Copy)]
struct Edge<'a> {
    target: usize,
    arguments: &'a [Value],
}

/// The function being encoded. Its buffers serve every function in turn.
pub struct Body<'a> {
    code: Section,
    /// The code of blocks that were written while another was open.
    asides: Section,
    /// The variables that come after other code, and so move up to `prologue_end`.
    hoisted: Section,
    prologue_end: Option<Mark>,
    /// What follows the next terminator.
    deferred: Section,
    blocks: Vec<BinaryBlock<'a>>,
    edges: Vec<Edge<'a>>,
    /// For each IR block, the number of its function and the binary block that it starts.
    starts: Vec<(u32, u32)>,
    function_number: u32,
    marks: HashMap<Target, usize>,
    /// The block that takes the next instruction, or `None` after a terminator.
    pub open: Option<usize>,
    /// The `OpLine` in force.
    pub line: Option<[u32; 3]>,
    /// The last op of each region around the current op.
    pub merge_ops: Vec<Op>,
}

impl Body<'_> {
    pub fn new(ir: &Ir) -> Self {
        Self {
            code: Section::default(),
            asides: Section::default(),
            hoisted: Section::default(),
            prologue_end: None,
            deferred: Section::default(),
            blocks: Vec::new(),
            edges: Vec::new(),
            starts: vec![(0, 0); ir.block_count()],
            function_number: 0,
            marks: HashMap::new(),
            open: None,
            line: None,
            merge_ops: Vec::new(),
        }
    }

    /// Whether a variable may still stand where it is.
    pub fn in_prologue(&self) -> bool {
        self.prologue_end.is_none()
    }

    pub fn end_prologue(&mut self) {
        self.prologue_end.get_or_insert(self.code.end());
    }

    fn start(&mut self, block: usize) {
        self.blocks[block].code = Some(self.code.end()..self.code.end());
        (self.open, self.line) = (Some(block), None);
    }

    /// Closes the open block after its terminator, and whatever was to follow that.
    pub fn end_block(&mut self) {
        self.code.copy(&self.deferred, Mark::default()..self.deferred.end());
        self.deferred.clear();
        self.close();
    }

    fn close(&mut self) {
        if let Some(code) = self.open.take().and_then(|open| self.blocks[open].code.as_mut()) {
            code.end = self.code.end();
        }
    }

    pub fn open_label(&self) -> Id {
        self.blocks[self.open.unwrap_or(ENTRY)].label
    }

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

    fn started_by(&self, block: Block) -> Option<usize> {
        let (function, index) = self.starts[block.index()];
        (function == self.function_number).then_some(index as usize)
    }

    fn resolve(&self, header: usize, target: Target) -> Option<usize> {
        self.marks.get(&target).copied().or_else(|| match target {
            Target::Block(block) => self.started_by(block),
            Target::Token(_) => None,
            Target::Header => Some(header),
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
    pub(super) fn start_body(&mut self) {
        let body = &mut self.body;
        body.code.clear();
        body.asides.clear();
        body.hoisted.clear();
        body.blocks.clear();
        body.edges.clear();
        body.marks = HashMap::new();
        body.prologue_end = None;
        body.function_number += 1;
        let entry = self.new_block(&[]);
        self.body.start(entry);
    }

    fn new_block(&mut self, phis: &'a [Value]) -> usize {
        let (label, op) = (self.out.fresh_id(), self.op);
        self.body.blocks.push(BinaryBlock {
            label,
            op,
            phis,
            code: None,
            is_aside: false,
            edges: 0..0,
            construct: None,
        });
        self.body.blocks.len() - 1
    }

    fn block_for(&mut self, block: Block) -> usize {
        self.body.started_by(block).unwrap_or_else(|| {
            let index = self.new_block(self.ir.arguments(block));
            self.body.starts[block.index()] = (self.body.function_number, index as u32);
            index
        })
    }

    pub(super) fn start_block(&mut self, block: Block) {
        let index = self.block_for(block);
        self.body.start(index);
    }

    #[inline]
    pub(super) fn push_code(&mut self, opcode: Opcode, words: &[u32]) -> Result<()> {
        self.body.code.push(self.op, opcode, words).map_err(|it| self.error(it))
    }

    pub(super) fn hoist(&mut self, opcode: Opcode, words: &[u32]) -> Result<()> {
        self.body.hoisted.push(self.op, opcode, words).map_err(|it| self.error(it))
    }

    pub(super) fn defer(&mut self, opcode: Opcode, words: &[u32]) -> Result<()> {
        self.body.deferred.push(self.op, opcode, words).map_err(|it| self.error(it))
    }

    /// Ends the open block with a plain branch.
    fn jump(&mut self, edge: Edge<'a>) -> Result<()> {
        self.body.end_prologue();
        self.push_code(Opcode::Branch, &[self.body.blocks[edge.target].label])?;
        self.set_edges(&[edge]);
        self.body.close();
        Ok(())
    }

    fn set_edges(&mut self, edges: &[Edge<'a>]) {
        let Body { blocks, edges: all, open, .. } = &mut self.body;
        blocks[open.unwrap_or(ENTRY)].edges = all.len()..all.len() + edges.len();
        all.extend_from_slice(edges);
    }

    /// Goes on in a new block.
    pub(super) fn split_block(&mut self) -> Result<()> {
        let target = self.new_block(&[]);
        self.jump(Edge { target, arguments: &[] })?;
        self.body.start(target);
        Ok(())
    }

    /// Makes what follows a block that merge instructions know as `target`.
    pub(super) fn mark(&mut self, target: Target) -> Result<()> {
        let code = self.body.open.and_then(|open| self.body.blocks[open].code.as_ref());
        if code.is_some_and(|code| code.start.word != self.body.code.end().word) {
            self.split_block()?;
        }
        match self.body.marks.insert(target, self.body.open.unwrap_or(ENTRY)) {
            Some(_) => Err(self.error("names a block that another marker has named")),
            None => Ok(()),
        }
    }

    /// Adds a merge instruction to the block `holder`. If that is not the open block, regions lay
    /// between a loop's label and its branch, and the header's code moves to a block of its own.
    pub(super) fn declare_construct(
        &mut self,
        holder: usize,
        targets: [Option<Target>; 2],
        opcode: Opcode,
        words: &[u32],
    ) -> Result<()> {
        let construct = |this: &Self| {
            Some(Construct { op: this.op, at: this.body.code.end().word + 1, targets })
        };
        let open = self.body.open.unwrap_or(ENTRY);
        if holder == open {
            self.body.blocks[holder].construct = construct(self);
            return self.push_code(opcode, words);
        }
        let moved = self.new_block(&[]);
        let label = self.body.blocks[moved].label;
        self.body.blocks[moved] =
            BinaryBlock { label, phis: &[], ..self.body.blocks[holder].clone() };
        self.aside(holder, |this| {
            this.body.blocks[holder].construct = construct(this);
            this.push_code(opcode, words)?;
            this.jump(Edge { target: moved, arguments: &[] })
        })
    }

    /// Writes a short block while another is open.
    fn aside(&mut self, block: usize, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (open, line) = (self.body.open, self.body.line);
        std::mem::swap(&mut self.body.code, &mut self.body.asides);
        self.body.start(block);
        self.body.blocks[block].is_aside = true;
        write(self)?;
        std::mem::swap(&mut self.body.code, &mut self.body.asides);
        (self.body.open, self.body.line) = (open, line);
        Ok(())
    }

    /// Records the edges of the current op, and returns the label of each.
    ///
    /// A phi has one value for each predecessor, so an edge that repeats a target with other
    /// arguments goes through a block of its own.
    pub(super) fn add_edges(&mut self) -> Result<Words> {
        let ir = self.ir;
        let mut edges = smallvec::SmallVec::<[Edge<'a>; 2]>::new();
        let mut first_arguments = HashMap::new();
        let is_alone = ir.successors(self.op).len() == 1;
        for spirelet_ir::Edge { target, arguments } in ir.edges(self.op) {
            if !ir.types_of(arguments).eq(ir.types_of(ir.arguments(target))) {
                let given = ir.types_text(ir.types_of(arguments));
                let wanted = ir.types_text(ir.types_of(ir.arguments(target)));
                return Err(
                    self.error(format!("passes ({given}) to a block that takes ({wanted})"))
                );
            }
            let mut edge = Edge { target: self.block_for(target), arguments };
            if !is_alone && !arguments.is_empty() {
                let first = *first_arguments.entry(target).or_insert(arguments);
                if self.value_ids_of(first)? != self.value_ids_of(arguments)? {
                    let detour = self.new_block(&[]);
                    self.aside(detour, |this| this.jump(edge))?;
                    edge = Edge { target: detour, arguments: &[] };
                }
            }
            edges.push(edge);
        }
        self.set_edges(&edges);
        Ok(edges.iter().map(|edge| self.body.blocks[edge.target].label).collect())
    }

    fn value_ids_of(&mut self, values: &[Value]) -> Result<Words> {
        values.iter().map(|&value| self.value_id(value)).collect()
    }

    /// Writes the code of a body that has no label and no terminator.
    pub(super) fn write_straight_body(&mut self, part: Part) {
        self.out.section(part).copy(&self.body.code, Mark::default()..self.body.code.end());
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
                    // A region's result shares the id of what it yields, which is defined later.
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
    pub(super) fn write_body(&mut self) -> Result<()> {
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
            self.emit(Part::Definitions, Opcode::Label, &[label])?;
            let own;
            (own, incoming) =
                incoming.split_at(incoming.iter().take_while(|it| it.0 == position).count());
            self.write_phis(phis, own)?;
            let (out, body) = (self.out.section(Part::Definitions), &self.body);
            match body.prologue_end.filter(|_| index == ENTRY && !is_aside) {
                Some(middle) => {
                    out.copy(&body.code, code.start..middle);
                    out.copy(&body.hoisted, Mark::default()..body.hoisted.end());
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
            let Some(Construct { op, at, targets }) = body.blocks[header].construct else {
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
            self.emit(Part::Definitions, Opcode::Phi, &words)?;
            self.name_value(id, phi)?;
        }
        Ok(())
    }
}
