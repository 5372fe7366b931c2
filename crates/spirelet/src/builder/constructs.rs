//! The functions, selections and loops that are being built.
//!
//! They form a stack. Each is opened with all the blocks that have a fixed role, and closing it
//! writes the branch of its header. A construct's results are only known then, so until that time a
//! stand-in op holds its region inside the function. A `break` or a `continue` is first written as a
//! branch out of the selections around it, and closing the loop dissolves those.

use std::collections::HashSet;

use spirelet_dialect::{op, states};
use spirelet_ir::{
    Block, Cursor, Op, OpKind, OpState, Origin, Region, Type as IrType, Value as IrValue,
};
use spirelet_passes::flatten_around;

use super::Builder;
use crate::attribute::checked_int;
use crate::{Error, Result, Value};

/// One function or construct on the stack.
pub(super) struct OpenOp {
    /// The function, or the stand-in.
    pub op: Op,
    /// Where the builder goes on afterwards.
    pub outer: Option<Cursor>,
    pub kind: OpenKind,
}

pub(super) enum OpenKind {
    /// For a compute kernel, it has the size of a workgroup.
    Function(Option<[u32; 3]>),
    Selection(OpenSelection),
    Loop(OpenLoop),
}

pub(super) struct OpenSelection {
    selector: IrValue,
    is_switch: bool,
    /// The first branch to it gives it its arguments.
    merge: Block,
    is_reached: bool,
    /// The arm for `true`, or for each case.
    arms: Vec<Block>,
    literals: Vec<u64>,
    /// The same, cut to the selector's width.
    seen: HashSet<Option<u64>>,
    /// The arm for `false`, or the default.
    otherwise: Option<Block>,
}

pub(super) struct OpenLoop {
    header: Block,
    latch: Block,
    merge: Block,
    /// The carried values that the body sees. A counter comes before them among the header's.
    carried: Vec<IrValue>,
    /// Each branch to the latch or the merge block.
    jumps: Vec<Op>,
    pub is_continuing: bool,
}

/// Which way a branch leaves the body of a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LoopExit {
    Break,
    Continue,
}

/// Selections.
impl Builder<'_> {
    pub(super) fn open_selection(&mut self, selector: Value, is_switch: bool) -> Result<()> {
        let (selector, merge) = (self.materialize(selector)?, self.ir.new_block());
        let (arms, literals, seen, otherwise) = Default::default();
        let is_reached = false;
        let open = OpenSelection {
            selector,
            is_switch,
            merge,
            is_reached,
            arms,
            literals,
            seen,
            otherwise,
        };
        self.open_construct(op::mlir::Selection, &[merge], OpenKind::Selection(open))?;
        self.cursor = None;
        Ok(())
    }

    /// Starts the arm for a case, where `true` is case 1, or given `None` the arm for all others.
    pub(super) fn open_arm(&mut self, case: Option<i64>) -> Result<()> {
        let (region, block) = (self.open_region()?, self.ir.new_block());
        let (ir, selection) = (&mut self.module.ir, innermost_selection(&mut self.open)?);
        match case {
            None if selection.otherwise.is_some() => {
                return Err(Error::new("this selection has its `else` or its default already"));
            }
            None => selection.otherwise = Some(block),
            Some(number) => {
                if selection.is_switch {
                    let literal = checked_int(ir, ir.type_of(selection.selector), number)?;
                    if !selection.seen.insert(ir.scalar_bits(literal)) {
                        return Err(Error::new(format!(
                            "the case {number} repeats an earlier one"
                        )));
                    }
                    selection.literals.push(number.cast_unsigned());
                }
                selection.arms.push(block);
            }
        }
        self.place_block(region, block);
        self.cursor = Some(Cursor::End(block));
        Ok(())
    }

    /// Ends the current arm with a branch to the merge block. Says whether it had not ended yet.
    pub(super) fn close_arm(&mut self, yielded: &[Value]) -> Result<bool> {
        if self.cursor.is_none() || self.is_terminated() {
            return Ok(false);
        }
        let yielded = self.materialize_all(yielded)?;
        let (ir, selection) = (&mut self.module.ir, innermost_selection(&mut self.open)?);
        if !std::mem::replace(&mut selection.is_reached, true) {
            yielded
                .iter()
                .for_each(|&value| _ = ir.add_argument(selection.merge, ir.type_of(value)));
        }
        let merge = selection.merge;
        self.expect_arguments(merge, &yielded, "this closure to yield")?;
        self.add(OpState::new(op::Branch).edge(merge, &yielded)).map(|_| true)
    }

    pub(super) fn close_selection(&mut self) -> Result<Vec<Value>> {
        let (ir, selection) = (&mut self.module.ir, innermost_selection(&mut self.open)?);
        let (merge, otherwise) = (selection.merge, selection.otherwise.unwrap_or(selection.merge));
        let mut branch = match selection.is_switch {
            true => states::switch(ir, selection.selector, &selection.literals),
            false => OpState::new(op::BranchConditional).operands([selection.selector]),
        };
        let mut targets = std::mem::take(&mut selection.arms);
        targets.insert(if selection.is_switch { 0 } else { targets.len() }, otherwise);
        targets.into_iter().for_each(|target| branch.add_edge(target, &[]));
        self.close_construct(branch, merge)
    }
}

/// Loops.
impl Builder<'_> {
    /// Goes on in the header of a new loop, and gives its arguments: any counter, then the rest.
    pub(super) fn open_loop(
        &mut self,
        counter: Option<Value>,
        carried: &[Value],
    ) -> Result<Vec<Value>> {
        let initial = self.materialize_all(&[counter.as_slice(), carried].concat())?;
        let ir = &mut self.module.ir;
        let types: Vec<IrType> = ir.types_of(&initial).collect();
        let hidden = usize::from(counter.is_some());
        let blocks @ [header, latch, merge] = [0, hidden, hidden].map(|skipped| {
            let block = ir.new_block();
            types[skipped..].iter().for_each(|&ty| _ = ir.add_argument(block, ty));
            block
        });
        let (carried, jumps) = (ir.arguments(header)[hidden..].to_vec(), Vec::new());
        let open = OpenLoop { header, latch, merge, carried, jumps, is_continuing: false };
        self.open_construct(op::mlir::Loop, &blocks, OpenKind::Loop(open))?;
        self.add(OpState::new(op::Branch).edge(header, &initial))?;
        self.cursor = Some(Cursor::End(header));
        Ok(self.locals(self.ir.arguments(header).iter().copied()))
    }

    /// Leaves the innermost loop's body with these carried values, always or unless `stay` holds.
    pub(super) fn leave_body(
        &mut self,
        exit: LoopExit,
        carried: &[Value],
        stay: Option<Value>,
    ) -> Result<()> {
        let open = self.innermost_loop()?;
        let target = if exit == LoopExit::Break { open.merge } else { open.latch };
        let carried = self.materialize_all(carried)?;
        self.expect_arguments(target, &carried, "this closure to yield")?;
        let jump = match stay {
            None => self.add(OpState::new(op::Branch).edge(target, &carried))?,
            Some(condition) => {
                let (condition, next) = (self.materialize(condition)?, self.ir.new_block());
                let (region, branch) =
                    (self.current_region()?, OpState::new(op::BranchConditional));
                let jump =
                    self.add(branch.operands([condition]).edge(next, &[]).edge(target, &carried))?;
                self.place_block(region, next);
                self.cursor = Some(Cursor::End(next));
                jump
            }
        };
        self.innermost_loop().map(|open| open.jumps.push(jump))
    }

    /// Ends the body, which yields `carried` unless it has ended already. Goes on in the continue
    /// block, and gives the carried values as they are there.
    pub(super) fn open_latch(&mut self, carried: &[Value]) -> Result<Vec<Value>> {
        if !self.is_terminated() {
            self.leave_body(LoopExit::Continue, carried, None)?;
        }
        let Some(OpenOp { kind: OpenKind::Loop(open), .. }) = self.open.last_mut() else {
            return Err(Error::new("the innermost open construct is not a loop"));
        };
        let (ir, latch) = (&mut self.module.ir, open.latch);
        open.is_continuing = true;
        open.jumps.retain(|&jump| ir.parent_block(jump).is_some());
        let mut carried = ir.arguments(latch).to_vec();
        if !open.jumps.iter().any(|&jump| ir.successors(jump).any(|target| target == latch)) {
            ir.retain_arguments(latch, |_| false);
            carried.clone_from(&open.carried);
        }
        self.cursor = Some(Cursor::End(latch));
        Ok(self.locals(carried))
    }

    /// Ends the continue block with the header's next arguments, and gives the loop's results.
    pub(super) fn close_loop(&mut self, next: &[Value]) -> Result<Vec<Value>> {
        let (region, next) = (self.open_region()?, self.materialize_all(next)?);
        let Some(OpenOp { kind: OpenKind::Loop(open), .. }) = self.open.last_mut() else {
            return Err(Error::new("the innermost open construct is not a loop"));
        };
        let (header, merge, jumps) = (open.header, open.merge, std::mem::take(&mut open.jumps));
        self.add(OpState::new(op::Branch).edge(header, &next))?;
        let ir = &mut self.module.ir;
        let is_nested =
            |&jump: &Op| ir.parent_block(jump).and_then(|it| ir.block_region(it)) != Some(region);
        let nested = Vec::from_iter(jumps.into_iter().filter(is_nested));
        if !nested.is_empty() {
            flatten_around(ir, region, &nested);
        }
        // A block can head only one construct, so a flat one that starts in the header moves out.
        let opens_construct = |op| matches!(ir.kind(op), op::SelectionMerge | op::LoopMerge);
        if let Some(first) = ir.first_op(header).filter(|_| ir.ops(header).any(opens_construct)) {
            let rest = ir.new_block();
            ir.move_tail(first, rest);
            ir.insert_blocks(region, 2, &[rest]);
            ir.append(header, &OpState::new(op::Branch).edge(rest, &[]));
        }
        self.replace_stand_in(merge)
    }

    fn innermost_loop(&mut self) -> Result<&mut OpenLoop> {
        let around = self.open.iter_mut().rev().map(|open| &mut open.kind);
        match { around }.find(|kind| !matches!(kind, OpenKind::Selection(_))) {
            Some(OpenKind::Loop(open)) if !open.is_continuing => Ok(open),
            _ => Err(Error::new("`break` and `continue` must be in the body of a loop")),
        }
    }
}

/// The stack.
impl Builder<'_> {
    /// Runs `build`. If that fails, all that it left open is taken out of the module again.
    pub(super) fn whole<T>(&mut self, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.open.len();
        // Each level of nesting is a closure inside the last.
        let outcome = spirelet_ir::deeper(|| build(self));
        while self.open.len() > depth {
            self.abandon();
        }
        outcome.map_err(|error| self.located(error))
    }

    /// Takes the innermost open function or construct out of the module, after a failure in it.
    #[doc(hidden)]
    pub fn abandon(&mut self) {
        if let Some(open) = self.open.pop() {
            self.ir.erase(open.op);
            self.cursor = open.outer;
        }
    }

    /// Goes on in the first block of a new construct, which has `blocks` after that one.
    fn open_construct(&mut self, kind: OpKind, blocks: &[Block], open: OpenKind) -> Result<()> {
        let (outer, region) = (self.cursor_for(kind)?, self.ir.new_region());
        if self.open.len() >= spirelet_ir::limits::REGION_DEPTH {
            return Err(Error::new("control flow is nested too deeply"));
        }
        let entry = self.ir.add_block(region, &[]);
        self.ir.insert_blocks(region, 1, blocks);
        let mut state = OpState::new(kind).region(region);
        state.origin = self.origin;
        let op = self.ir.create(&state);
        self.ir.insert(op, outer);
        self.open.push(OpenOp { op, outer: Some(outer), kind: open });
        self.cursor = Some(Cursor::End(entry));
        Ok(())
    }

    fn open_region(&self) -> Result<Region> {
        let open = self.open.last().ok_or_else(|| Error::new("nothing is open"))?;
        Ok(self.ir.regions(open.op)[0])
    }

    /// Ends the first block of the innermost construct with `branch`, and closes the construct.
    fn close_construct(&mut self, mut branch: OpState, merge: Block) -> Result<Vec<Value>> {
        let region = self.open_region()?;
        branch.origin = self.open_origin();
        self.cursor = self.ir.entry_block(region).map(Cursor::End);
        self.add(branch)?;
        self.replace_stand_in(merge)
    }

    fn replace_stand_in(&mut self, merge: Block) -> Result<Vec<Value>> {
        let (region, origin) = (self.open_region()?, self.open_origin());
        let ir = &mut self.module.ir;
        let yielded = ir.arguments(merge).to_vec();
        ir.append(merge, &OpState::new(op::mlir::Merge).operands(yielded.iter().copied()));
        let Some(OpenOp { op: stand_in, outer, .. }) = self.open.pop() else {
            return Ok(Vec::new());
        };
        let kind = ir.kind(stand_in);
        let mut state = states::construct(ir, kind).region(region).results(ir.types_of(&yielded));
        state.origin = origin;
        ir.detach(stand_in);
        self.cursor = outer;
        self.add(state).map(|op| self.locals(self.ir.results(op)))
    }

    /// The source location at which the innermost construct was opened.
    fn open_origin(&self) -> Origin {
        self.open.last().map_or(self.origin, |open| self.ir.origin(open.op))
    }
}

fn innermost_selection(open: &mut [OpenOp]) -> Result<&mut OpenSelection> {
    match open.last_mut() {
        Some(OpenOp { kind: OpenKind::Selection(selection), .. }) => Ok(selection),
        _ => Err(Error::new("the innermost open construct is not a selection")),
    }
}
