//! Blocks and branches of one's own.

use spirelet_dialect::{op, states};
use spirelet_ir::{
    Block as IrBlock, Cursor, OpKind, OpState, Region, Type as IrType, Value as IrValue,
};
use spirelet_passes::fixed_blocks;

use super::Builder;
use crate::attribute::checked_int;
use crate::{Block, Error, Result, Type, Value};

/// Raw blocks, for a front end that has a control-flow graph of its own.
///
/// Blocks take arguments in place of phis. Those made inside a closure belong to its construct, so no
/// branch can lead into or out of them, and the closure ends in whichever block is current. A shader
/// must name the merge block of each construct, as SPIR-V does. Export checks that.
///
/// ```
/// use spirelet::{Module, Type};
///
/// let mut module = Module::new();
/// module.builder().function("halvings", &[Type::I32], Type::I32, |b, n| {
///     let header = b.add_block(&[Type::I32; 2])?;
///     let [step, done] = [b.add_block(&[])?, b.add_block(&[])?];
///     b.branch(header, &[n[0], 0.into()])?;
///
///     b.switch_to_block(header)?;
///     let [rest, count] = b.block_arguments(header)[..] else { unreachable!() };
///     let is_left = b.i_not_equal(rest, 0)?;
///     b.loop_merge(done, step)?;
///     b.branch_conditional(is_left, (step, &[]), (done, &[]))?;
///
///     b.switch_to_block(step)?;
///     let next = [b.u_div(rest, 2)?, b.i_add(count, 1)?];
///     b.branch(header, &next)?;
///
///     b.switch_to_block(done)?;
///     b.return_value(count)
/// })?;
/// module.to_binary()?;
/// # Ok::<(), spirelet::Error>(())
/// ```
impl Builder<'_> {
    /// Adds an empty block, with arguments of the given types, after those added so far.
    pub fn add_block(&mut self, arguments: &[Type]) -> Result<Block> {
        let types = arguments.iter().map(|&ty| self.resolve(ty)).collect::<Result<Vec<_>>>()?;
        let (region, block) = (self.current_region()?, self.ir.new_block());
        if self.ir.blocks(region).iter().nth_back(1).copied() == self.cursor_block()
            && fixed_blocks(&self.ir, region) == 2
        {
            return Err(Error::new("the continue block of a loop cannot branch to new blocks"));
        }
        types.into_iter().for_each(|ty| _ = self.ir.add_argument(block, ty));
        self.place_block(region, block);
        Ok(self.handle(block))
    }

    /// The block that takes the next op, unless the builder is outside any function.
    pub fn current_block(&self) -> Option<Block> {
        self.cursor_block().map(|block| self.handle(block))
    }

    /// Goes on at the end of `block`.
    pub fn switch_to_block(&mut self, block: Block) -> Result<()> {
        self.cursor = Some(Cursor::End(self.neighbour(block)?));
        Ok(())
    }

    /// Ends the current block with a branch, which passes `arguments` to `target`.
    pub fn branch(&mut self, target: Block, arguments: &[Value]) -> Result<()> {
        self.add_branch(OpState::new(op::Branch), &[(target, arguments)])
    }

    /// Ends the current block with a branch to one of two, each with its arguments.
    pub fn branch_conditional(
        &mut self,
        condition: impl Into<Value>,
        if_true: (Block, &[Value]),
        if_false: (Block, &[Value]),
    ) -> Result<()> {
        let condition = self.materialize(condition.into())?;
        self.add_branch(
            OpState::new(op::BranchConditional).operands([condition]),
            &[if_true, if_false],
        )
    }

    /// Ends the current block with a branch to the case that `selector` equals, or else to `default`.
    pub fn branch_switch(
        &mut self,
        selector: impl Into<Value>,
        default: (Block, &[Value]),
        cases: &[(i64, Block, &[Value])],
    ) -> Result<()> {
        let selector = self.materialize(selector.into())?;
        let ty = self.ir.type_of(selector);
        let (mut edges, mut literals) = (vec![default], Vec::new());
        for &(number, target, arguments) in cases {
            checked_int(&mut self.ir, ty, number)?;
            literals.push(number.cast_unsigned());
            edges.push((target, arguments));
        }
        let state = states::switch(&mut self.ir, selector, &literals);
        self.add_branch(state, &edges)
    }

    /// Says that the branch which ends the current block opens a selection that ends at `merge`.
    pub fn selection_merge(&mut self, merge: Block) -> Result<()> {
        self.add_marker(op::SelectionMerge, &[merge])
    }

    /// Says that the current block is the header of a loop. It may be its own continue target.
    pub fn loop_merge(&mut self, merge: Block, continue_target: Block) -> Result<()> {
        let named = &[merge, continue_target]
            [..2 - usize::from(self.current_block() == Some(continue_target))];
        self.add_marker(op::LoopMerge, named)
    }

    fn add_marker(&mut self, kind: OpKind, named: &[Block]) -> Result<()> {
        let named = named.iter().map(|&block| self.neighbour(block)).collect::<Result<Vec<_>>>()?;
        let state = states::construct(&mut self.ir, kind);
        let marker = self.add(state.results(named.iter().map(|_| IrType::NONE)))?;
        for (token, block) in self.ir.results(marker).zip(named) {
            let label = self.ir.create(&OpState::new(op::mlir::Label).operands([token]));
            self.ir.insert(label, Cursor::Start(block));
        }
        Ok(())
    }

    fn add_branch(&mut self, mut state: OpState, edges: &[(Block, &[Value])]) -> Result<()> {
        for &(target, arguments) in edges {
            let (target, arguments) = (self.neighbour(target)?, self.materialize_all(arguments)?);
            self.expect_arguments(target, &arguments, "the branch to pass")?;
            state.add_edge(target, &arguments);
        }
        self.add(state).map(drop)
    }

    /// A block of the same region as the current one.
    fn neighbour(&self, block: Block) -> Result<IrBlock> {
        let block = self.resolve(block)?;
        if self.ir.block_region(block) != Some(self.current_region()?) {
            let error = Error::new("this block belongs to another function or construct");
            return Err(self.located(error.with_help("leave a loop with `break_` or `continue_`")));
        }
        Ok(block)
    }

    /// Fails unless `values` have the types that `target` takes.
    pub(super) fn expect_arguments(
        &self,
        target: IrBlock,
        values: &[IrValue],
        what: &str,
    ) -> Result<()> {
        let [wanted, found] = [self.ir.arguments(target), values].map(|it| self.ir.types_of(it));
        if wanted.clone().eq(found.clone()) {
            return Ok(());
        }
        let [wanted, found] = [wanted, found].map(|types| self.ir.types_text(types));
        Err(self.located(Error::new(format!("expected {what} ({wanted}), found ({found})"))))
    }

    /// Puts a block last in `region`, but for the blocks that must end a construct.
    pub(super) fn place_block(&mut self, region: Region, block: IrBlock) {
        let at = self.ir.blocks(region).len().saturating_sub(fixed_blocks(&self.ir, region));
        self.ir.insert_blocks(region, at, &[block]);
    }

    pub(super) fn current_region(&self) -> Result<Region> {
        let region = self.cursor_block().and_then(|block| self.ir.block_region(block));
        region.ok_or_else(|| self.located(Error::new("blocks must be built inside a function")))
    }

    pub(super) fn cursor_block(&self) -> Option<IrBlock> {
        match self.cursor? {
            Cursor::Start(block) | Cursor::End(block) => Some(block),
            Cursor::Before(op) | Cursor::After(op) => self.ir.parent_block(op),
        }
    }
}
