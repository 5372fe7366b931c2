//! Collects the blocks of a function.
//!
//! Code goes into one buffer as its ops are met, and each block knows its range there. The order of
//! the blocks, their phis and the labels in merge instructions are only settled at the end.

mod write;

use std::ops::Range;

use hashbrown::HashMap;
use spirelet_grammar::Opcode;
use spirelet_ir::{Block, Ir, Op, Result, Value};
use spirelet_words::Id;

use super::sections::{InstructionRun, SectionOffset};
use super::{Exporter, Words};

/// The index of a function's first block.
pub const ENTRY: usize = 0;

/// How a merge instruction names a block that may not have been met yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NamedBlock {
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
    code: Option<Range<SectionOffset>>,
    /// Whether that code is in `FunctionCode::asides`.
    is_aside: bool,
    edges: Range<usize>,
    construct: Option<MergeInstruction>,
}

/// A merge instruction, whose labels are not filled in yet.
#[derive(Clone, Copy)]
struct MergeInstruction {
    op: Op,
    /// Where its first operand stands in the code.
    at: usize,
    /// The merge block, and a loop's continue target.
    targets: [Option<NamedBlock>; 2],
}

#[derive(Clone, Copy)]
struct BinaryEdge<'a> {
    target: usize,
    arguments: &'a [Value],
}

/// The function being encoded. Its buffers serve every function in turn.
pub struct FunctionCode<'a> {
    code: InstructionRun,
    /// The code of blocks that were written while another was open.
    asides: InstructionRun,
    /// The variables that come after other code, and so move up to `prologue_end`.
    hoisted: InstructionRun,
    prologue_end: Option<SectionOffset>,
    /// What follows the next terminator.
    deferred: InstructionRun,
    blocks: Vec<BinaryBlock<'a>>,
    edges: Vec<BinaryEdge<'a>>,
    /// For each IR block, the number of its function and the binary block that it starts.
    starts: Vec<(u32, u32)>,
    function_number: u32,
    marks: HashMap<NamedBlock, usize>,
    /// The block that takes the next instruction, or `None` after a terminator.
    pub open: Option<usize>,
    /// The `OpLine` in force.
    pub line: Option<[u32; 3]>,
    /// The last op of each region around the current op.
    pub merge_ops: Vec<Op>,
}

impl FunctionCode<'_> {
    pub fn new(ir: &Ir) -> Self {
        Self {
            code: InstructionRun::default(),
            asides: InstructionRun::default(),
            hoisted: InstructionRun::default(),
            prologue_end: None,
            deferred: InstructionRun::default(),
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
        self.code.copy(&self.deferred, SectionOffset::default()..self.deferred.end());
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

    fn started_by(&self, block: Block) -> Option<usize> {
        let (function, index) = self.starts[block.index()];
        (function == self.function_number).then_some(index as usize)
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
    fn jump(&mut self, edge: BinaryEdge<'a>) -> Result<()> {
        self.body.end_prologue();
        self.push_code(Opcode::Branch, &[self.body.blocks[edge.target].label])?;
        self.set_edges(&[edge]);
        self.body.close();
        Ok(())
    }

    fn set_edges(&mut self, edges: &[BinaryEdge<'a>]) {
        let FunctionCode { blocks, edges: all, open, .. } = &mut self.body;
        blocks[open.unwrap_or(ENTRY)].edges = all.len()..all.len() + edges.len();
        all.extend_from_slice(edges);
    }

    /// Goes on in a new block.
    pub(super) fn split_block(&mut self) -> Result<()> {
        let target = self.new_block(&[]);
        self.jump(BinaryEdge { target, arguments: &[] })?;
        self.body.start(target);
        Ok(())
    }

    /// Makes what follows a block that merge instructions know as `target`.
    pub(super) fn mark(&mut self, target: NamedBlock) -> Result<()> {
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
        targets: [Option<NamedBlock>; 2],
        opcode: Opcode,
        words: &[u32],
    ) -> Result<()> {
        let construct = |this: &Self| {
            Some(MergeInstruction { op: this.op, at: this.body.code.end().word + 1, targets })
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
            this.jump(BinaryEdge { target: moved, arguments: &[] })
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
        let mut edges = smallvec::SmallVec::<[BinaryEdge<'a>; 2]>::new();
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
            let mut edge = BinaryEdge { target: self.block_for(target), arguments };
            if !is_alone && !arguments.is_empty() {
                let first = *first_arguments.entry(target).or_insert(arguments);
                if self.value_ids_of(first)? != self.value_ids_of(arguments)? {
                    let detour = self.new_block(&[]);
                    self.aside(detour, |this| this.jump(edge))?;
                    edge = BinaryEdge { target: detour, arguments: &[] };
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
}
