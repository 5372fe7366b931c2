//! Structures a function: turns its flat blocks into regions, where its constructs allow that.
//!
//! A selection's header stays in its block up to the branch, which opens the region. The merge block
//! holds only what the region yields, and its instructions go on after the region's op. So text
//! without `break` or `continue` reads as straight code with nested regions.

use smallvec::SmallVec;
use spirelet_dialect::attrs::u32_array;
use spirelet_dialect::{op, states};
use spirelet_grammar::Opcode;
use spirelet_ir::{Block, Cursor, OpKind, OpState, Region, Result, Type, Value};
use spirelet_words::Inst;

use super::Importer;
use super::constructs::{BlockPlan, plan};
use super::flow::FlatBlocks;

type PhiValues = SmallVec<[Value; 4]>;

/// A region whose merge block has not been reached.
struct OpenConstruct {
    region: Region,
    /// The block that holds the region's op.
    outer: Block,
    header: usize,
}

/// The state of one function's conversion. Lists are by position in the flow.
struct Structuring<'f, 'a> {
    flow: &'f FlatBlocks<'a>,
    plans: Vec<BlockPlan>,
    function: Region,
    open: Vec<OpenConstruct>,
    /// Where edges from earlier blocks lead, and where back edges do. Only a loop region has two.
    entries: Vec<[Option<Block>; 2]>,
    /// The results of the merge markers that name each block.
    tokens: Vec<PhiValues>,
    /// The branch into a loop that goes on in the current block, with the values for its phis.
    fused: Option<(OpState, PhiValues)>,
}

impl Structuring<'_, '_> {
    fn region(&self) -> Region {
        self.open.last().map_or(self.function, |open| open.region)
    }

    fn is_loop_region(&self, block: usize) -> bool {
        self.plans[block].is_region && self.flow.blocks[block].is_loop()
    }
}

impl<'a> Importer<'a> {
    pub(super) fn structure(&mut self, flow: &FlatBlocks<'a>, function: Region) -> Result<()> {
        let count = flow.blocks.len();
        let (entries, tokens) = (vec![[None; 2]; count], vec![PhiValues::new(); count]);
        let mut body = Structuring {
            flow,
            plans: plan(flow),
            function,
            open: Vec::new(),
            entries,
            tokens,
            fused: None,
        };
        for (at, block) in flow.blocks.iter().enumerate() {
            self.line = None;
            self.arrive(&mut body, at)?;
            self.instructions(block.label.end()..block.end)?;
            self.depart(&mut body, at)?;
        }
        Ok(())
    }

    /// The IR block for the edges to `target`.
    fn entry_for(
        &mut self,
        body: &mut Structuring<'_, 'a>,
        target: usize,
        is_back_edge: bool,
    ) -> Result<Block> {
        let which = usize::from(is_back_edge && body.is_loop_region(target));
        if let Some(block) = body.entries[target][which] {
            return Ok(block);
        }
        let block = self.ir.new_block();
        for &phi in body.flow.phis(target) {
            let ty = self.ty(phi.word(1), phi)?;
            self.ir.add_argument(block, ty);
        }
        Ok(*body.entries[target][which].insert(block))
    }

    /// Goes on in `block`, and returns its arguments.
    fn start(&mut self, region: Region, block: Block) -> PhiValues {
        self.ir.append_block(region, block);
        self.scopes.block = block;
        self.ir.arguments(block).into()
    }

    /// Moves to where the instructions of block `at` go, and defines its phis.
    fn arrive(&mut self, body: &mut Structuring<'_, 'a>, at: usize) -> Result<()> {
        let (flow, label) = (body.flow, body.flow.blocks[at].label);
        let (mut branch, mut values) = (self.state(op::Branch, label), PhiValues::new());
        if let Some(fused) = body.fused.take() {
            (branch, values) = fused;
        } else if let Some(open) = body.open.pop_if(|open| flow.merge(open.header) == Some(at)) {
            values = self.close(body, open, at)?;
        } else if at > 0 || body.plans[0].has_back_edge() || !flow.phis(0).is_empty() {
            let block = self.entry_for(body, at, false)?;
            if at == 0 {
                // Only a broken module branches to its first block.
                let values = self.edge_values(flow, None, 0, label)?;
                self.add(&branch.clone().edge(block, &values));
            }
            values = self.start(body.region(), block);
        }
        for token in std::mem::take(&mut body.tokens[at]) {
            self.add(&self.state(op::mlir::Label, label).operands([token]));
        }
        if body.is_loop_region(at) {
            let (region, header) =
                (self.open(body, at, op::mlir::Loop), self.entry_for(body, at, true)?);
            self.add(&branch.edge(header, &values));
            values = self.start(region, header);
        }
        for (&phi, value) in flow.phis(at).iter().zip(values) {
            self.define(phi.word(2), value);
            self.decorate_apart(phi, Some(value))?;
        }
        if self.notes(label.word(1)).is_anchored() {
            self.anchor(label.word(1), None);
        }
        self.decorate_apart(label, None)
    }

    /// The op for a merge instruction, with its control.
    fn construct_state(&mut self, kind: OpKind, inst: Inst<'a>) -> OpState {
        let (name, control) = states::control(kind);
        let at = if inst.opcode() == Opcode::LoopMerge { 3 } else { 2 };
        let mut state =
            self.state(kind, inst).attr(name, self.ir.spirv_enum_attr(control, inst.word(at)));
        state.origin.location = None;
        let parameters = inst.words_from(at + 1);
        state.attr("parameters", (!parameters.is_empty()).then(|| u32_array(self.ir, parameters)))
    }

    /// Adds the op for the construct at `header`, and goes on in the first block of its region.
    fn open(&mut self, body: &mut Structuring<'_, 'a>, header: usize, kind: OpKind) -> Region {
        let (block, region) = (&body.flow.blocks[header], self.ir.new_region());
        let state = self.construct_state(kind, block.header.unwrap_or(block.label)).region(region);
        let op = self.add(&state);
        body.open.push(OpenConstruct { region, outer: self.scopes.block, header });
        self.scopes.enter(Some(op));
        self.scopes.block = self.ir.add_block(region, &[]);
        region
    }

    /// Ends a region at its merge block, and returns the results that stand for that block's phis.
    fn close(
        &mut self,
        body: &mut Structuring<'_, 'a>,
        open: OpenConstruct,
        merge: usize,
    ) -> Result<PhiValues> {
        let label = body.flow.blocks[merge].label;
        // MLIR takes the block with the back edge for the continue target.
        if let Some(continued) =
            body.flow.continue_target(open.header).and_then(|it| body.entries[it][0])
            && self.ir.blocks(open.region).last() != Some(&continued)
        {
            let marker = self.ir.create(&self.state(op::mlir::ContinueTarget, label));
            self.ir.insert(marker, Cursor::Start(continued));
        }
        let block = self.entry_for(body, merge, false)?;
        let arguments = self.start(open.region, block);
        let end = self.add(&self.state(op::mlir::Merge, label));
        self.scopes.block = open.outer;
        Ok(self.scopes.leave(self.ir, end, &arguments).into())
    }

    /// The values for the phis of `target`. Where a broken module gives none, it is undefined.
    fn edge_values(
        &mut self,
        flow: &FlatBlocks<'a>,
        source: Option<usize>,
        target: usize,
        user: Inst<'a>,
    ) -> Result<PhiValues> {
        let value = |&phi: &Inst<'a>| match source.and_then(|source| flow.incoming(phi, source)) {
            Some(id) => self.needed_value(id, phi),
            None => {
                let undef = self.state(op::Undef, user).result(self.ty(phi.word(1), phi)?);
                self.add(&undef);
                Ok(self.ir.latest_value())
            }
        };
        flow.phis(target).iter().map(value).collect()
    }

    /// Adds the branch that ends block `at`, with the region or the marker that goes with it.
    fn depart(&mut self, body: &mut Structuring<'_, 'a>, at: usize) -> Result<()> {
        let (flow, block) = (body.flow, &body.flow.blocks[at]);
        let Some(inst) = block.branch else {
            self.mark_flat(body, at);
            self.move_unreachable(body, at);
            return Ok(());
        };
        let mut branch = self.branch_state(inst)?;
        if let &[next] = flow.successors(at)
            && inst.opcode() == Opcode::Branch
            && next == at + 1
            && body.is_loop_region(next)
            && body.plans[next].forward_edges == 1
            && !self.quirks.splits_blocks
        {
            body.fused = Some((branch, self.edge_values(flow, Some(at), next, inst)?));
            return Ok(());
        }
        for &target in flow.targets(at) {
            let values = self.edge_values(flow, Some(at), target, inst)?;
            branch.add_edge(self.entry_for(body, target, target <= at)?, &values);
        }
        if !body.plans[at].is_region {
            self.mark_flat(body, at);
        } else if !block.is_loop() {
            if self.quirks.splits_blocks && self.ir.first_op(self.scopes.block).is_some() {
                let own = self.ir.new_block();
                self.add(&self.state(op::Branch, inst).edge(own, &[]));
                self.start(body.region(), own);
            }
            self.open(body, at, op::mlir::Selection);
        }
        self.add(&branch);
        Ok(())
    }

    /// After a region that always returns, the merge block's `OpUnreachable` may land in the
    /// function's first block, where MLIR refuses it. It then gets a block of its own.
    fn move_unreachable(&mut self, body: &Structuring<'_, 'a>, at: usize) {
        let is_first = at > 0 && self.ir.entry_block(body.function) == Some(self.scopes.block);
        let last =
            self.ir.last_op(self.scopes.block).filter(|&op| self.ir.kind(op) == op::Unreachable);
        if let Some(last) = last.filter(|_| is_first) {
            let own = self.ir.add_block(body.function, &[]);
            self.add(&self.state(op::Branch, body.flow.blocks[at].label).edge(own, &[]));
            self.ir.insert(last, Cursor::End(own));
        }
    }

    /// Adds the marker for a construct that is no region. Its results are for `spirv.mlir.label`.
    fn mark_flat(&mut self, body: &mut Structuring<'_, 'a>, at: usize) {
        let Some(inst) = body.flow.blocks[at].header else { return };
        let kind = if body.flow.blocks[at].is_loop() { op::LoopMerge } else { op::SelectionMerge };
        let continued = body.flow.continue_target(at).filter(|&it| it != at);
        let targets = body.flow.merge(at).into_iter().chain(continued);
        let marker = self.construct_state(kind, inst).results(targets.clone().map(|_| Type::NONE));
        let marker = self.add(&marker);
        for ((target, token), name) in
            targets.zip(self.ir.results(marker)).zip(["merge", "continue"])
        {
            let name = self.ir.ident(name);
            self.ir.set_value_name(token, Some(name));
            match body.entries[target][0].filter(|_| target <= at) {
                Some(earlier) => {
                    let label =
                        self.ir.create(&self.state(op::mlir::Label, inst).operands([token]));
                    self.ir.insert(label, Cursor::Start(earlier));
                }
                None => body.tokens[target].push(token),
            }
        }
    }

    /// The op for a branch, without its edges.
    fn branch_state(&mut self, inst: Inst<'a>) -> Result<OpState> {
        if inst.opcode() == Opcode::Branch {
            return Ok(self.state(op::Branch, inst));
        }
        let condition = self.needed_value(inst.word(1), inst)?;
        if inst.opcode() == Opcode::BranchConditional {
            let weights = inst.get(4).map(|_| u32_array(self.ir, inst.words_from(4)));
            return Ok(self
                .state(op::BranchConditional, inst)
                .operands([condition])
                .attr("branch_weights", weights));
        }
        let (ty, mut literals) = (self.ir.type_of(condition), Vec::new());
        self.module
            .for_each_operand(inst, |it| literals.extend((!it.is_id()).then(|| it.number())));
        if !matches!(self.ir.as_int_type(ty), Some((..=64, _))) {
            return Err(super::error(
                inst,
                "expected an integer of at most 64 bits as the selector",
            ));
        }
        let mut state = states::switch(self.ir, condition, &literals);
        state.origin = self.origin(inst);
        Ok(state)
    }
}
