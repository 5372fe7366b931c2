//! Structured control flow, with a closure for each part.

use std::collections::HashSet;

use spirelet_dialect::op;
use spirelet_grammar::OperandKind;
use spirelet_ir::{Block, Cursor, OpKind, OpState, Region, Type as IrType, Value as IrValue};

use super::Builder;
use crate::attribute::checked_int;
use crate::{Error, Result, Value};

/// A selection or loop that is being built.
struct Construct {
    region: Region,
    entry: Block,
    /// Joins the region last. The first branch to it gives it its arguments.
    merge: Block,
    is_reached: bool,
}

/// Control flow. Values enter and leave a construct as an array or a `Vec`: `[]` for none.
///
/// A closure may end its block early, with [`return_`](Self::return_) or [`kill`](Self::kill)
/// for one, and the values that it yields are then ignored.
impl Builder<'_> {
    /// Runs `then` if `condition` holds.
    pub fn if_then(
        &mut self,
        condition: impl Into<Value>,
        then: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let condition = self.materialize(condition.into())?;
        let [] = self.construct(op::mlir::Selection, |b, selection| {
            let (arm, none) = b.arm(selection, |b| then(b).map(|()| []))?;
            let branch = OpState::new(op::BranchConditional).operands([condition]);
            b.end(selection.entry, branch.edge(arm, &[]).edge(selection.merge, &[]))?;
            Ok(none)
        })?;
        Ok(())
    }

    /// Runs one of two closures, and returns the values that it yields.
    ///
    /// ```
    /// # let mut module = spirelet::Module::new();
    /// # module.builder().function("f", &[spirelet::Type::F32], spirelet::Type::F32, |b, x| {
    /// # let x = x[0];
    /// let negative = b.f_ord_less_than(x, 0f32)?;
    /// let [magnitude] = b.if_else(negative, |b| Ok([b.f_negate(x)?]), |_| Ok([x]))?;
    /// # b.return_value(magnitude) })?;
    /// # Ok::<(), spirelet::Error>(())
    /// ```
    pub fn if_else<V: AsMut<[Value]>>(
        &mut self,
        condition: impl Into<Value>,
        then: impl FnOnce(&mut Self) -> Result<V>,
        otherwise: impl FnOnce(&mut Self) -> Result<V>,
    ) -> Result<V> {
        let condition = self.materialize(condition.into())?;
        self.construct(op::mlir::Selection, |b, selection| {
            let (then, first) = b.arm(selection, then)?;
            let first_yields = selection.is_reached;
            let (otherwise, second) = b.arm(selection, otherwise)?;
            let branch = OpState::new(op::BranchConditional).operands([condition]);
            b.end(selection.entry, branch.edge(then, &[]).edge(otherwise, &[]))?;
            Ok(if first_yields { first } else { second })
        })
    }

    /// Runs the case that `selector` equals, and returns the values that it yields.
    ///
    /// `case` builds each case given its number, and then the default given `None`.
    pub fn switch<V: AsMut<[Value]>>(
        &mut self,
        selector: impl Into<Value>,
        cases: &[i64],
        mut case: impl FnMut(&mut Self, Option<i64>) -> Result<V>,
    ) -> Result<V> {
        let selector = self.materialize(selector.into())?;
        let ty = self.ir.type_of(selector);
        self.construct(op::mlir::Selection, |b, selection| {
            let (mut targets, mut literals, mut yielded) = (Vec::new(), Vec::new(), None);
            let mut seen = HashSet::new();
            for &number in cases {
                let literal = checked_int(&mut b.ir, ty, number)?;
                if !seen.insert(b.ir.scalar_bits(literal)) {
                    return Err(Error::new(format!("the case {number} repeats an earlier one")));
                }
                let (target, values) = b.arm(selection, |b| case(b, Some(number)))?;
                yielded = yielded.or(selection.is_reached.then_some(values));
                targets.push(target);
                literals.push(number.cast_unsigned());
            }
            let (default, values) = b.arm(selection, |b| case(b, None))?;
            let mut branch = OpState::new(op::Switch).operands([selector]).edge(default, &[]);
            if !cases.is_empty() {
                let literals_type = b.ir.vector_type(cases.len() as u32, ty);
                branch.set_attr("literals", b.ir.dense_attr(literals_type, &literals));
            }
            b.end(selection.entry, targets.into_iter().fold(branch, |it, to| it.edge(to, &[])))?;
            Ok(yielded.unwrap_or(values))
        })
    }

    /// Runs `body` for as long as `condition` holds, and returns the carried values as they are
    /// when it fails. Both closures see the carried values, and `body` yields the next ones.
    pub fn while_loop<V: AsMut<[Value]> + Clone>(
        &mut self,
        mut carried: V,
        condition: impl FnOnce(&mut Self, V) -> Result<Value>,
        body: impl FnOnce(&mut Self, V) -> Result<V>,
    ) -> Result<V> {
        let initial = self.materialize_all(carried.as_mut())?;
        let types: Vec<IrType> = self.ir.types_of(&initial).collect();
        self.construct(op::mlir::Loop, |b, construct| {
            let [header, start, latch] =
                [&types[..], &[], &types].map(|it| b.ir.add_block(construct.region, it));
            let current = b.ir.arguments(header).to_vec();
            fill(carried.as_mut(), current.iter().copied());
            b.end(construct.entry, OpState::new(op::Branch).edge(header, &initial))?;
            b.inside(header, |b| {
                let holds = condition(b, carried.clone()).and_then(|it| b.materialize(it))?;
                b.reach_merge(construct, &current);
                let branch = OpState::new(op::BranchConditional).operands([holds]);
                b.add(branch.edge(start, &[]).edge(construct.merge, &current))
            })?;
            b.inside(start, |b| {
                let mut next = body(b, carried.clone())?;
                if b.is_terminated() {
                    return Ok(());
                }
                let next = b.materialize_all(next.as_mut())?;
                b.branch(latch, &next)
            })?;
            let next = b.ir.arguments(latch).to_vec();
            b.end(latch, OpState::new(op::Branch).edge(header, &next))?;
            Ok(carried)
        })
    }

    /// Runs `body` for each integer from `start` up to but not including `end`, compared as
    /// signed. `body` sees that integer and the carried values, and yields the next ones.
    ///
    /// ```
    /// # let mut module = spirelet::Module::new();
    /// # module.builder().function("f", &[], spirelet::Type::I32, |b, _| {
    /// let [sum] = b.for_range(0, 10, [0.into()], |b, i, [sum]| Ok([b.i_add(sum, i)?]))?;
    /// # b.return_value(sum) })?;
    /// # Ok::<(), spirelet::Error>(())
    /// ```
    pub fn for_range<V: AsMut<[Value]> + Clone>(
        &mut self,
        start: impl Into<Value>,
        end: impl Into<Value>,
        mut carried: V,
        body: impl FnOnce(&mut Self, Value, V) -> Result<V>,
    ) -> Result<V> {
        let (start, end) = (start.into(), end.into());
        start.check(&self.ir)?;
        let counter_type = self.type_of(start);
        let one = self.int_constant(counter_type, 1)?;
        let mut seen = carried.clone();
        let all = self.while_loop(
            [&[start], &*carried.as_mut()].concat(),
            |b, all| b.s_less_than(all[0], end),
            |b, all| {
                seen.as_mut().copy_from_slice(&all[1..]);
                let mut next = body(b, all[0], seen)?;
                if b.is_terminated() {
                    return Ok(all);
                }
                b.expect_yield(&all[1..], next.as_mut())?;
                Ok([&[b.i_add(all[0], one)?], &*next.as_mut()].concat())
            },
        )?;
        carried.as_mut().copy_from_slice(&all[1..]);
        Ok(carried)
    }

    /// Adds a selection or a loop, and puts its results in place of the values that `build` gives.
    fn construct<V: AsMut<[Value]>>(
        &mut self,
        kind: OpKind,
        build: impl FnOnce(&mut Self, &mut Construct) -> Result<V>,
    ) -> Result<V> {
        let (region, merge) = (self.ir.new_region(), self.ir.new_block());
        let entry = self.ir.add_block(region, &[]);
        // The results are not known yet, so a stand-in holds the region inside the function.
        let stand_in = self.ir.create(&OpState::new(kind).region(region));
        let cursor = self.cursor_for(kind)?;
        self.ir.insert(stand_in, cursor);
        let built = build(self, &mut Construct { region, entry, merge, is_reached: false });
        self.ir.detach(stand_in);
        let mut results = built?;

        let yielded = self.ir.arguments(merge).to_vec();
        let end = self.ir.create(&OpState::new(op::mlir::Merge).operands(yielded.iter().copied()));
        self.ir.insert(end, Cursor::End(merge));
        self.ir.append_block(region, merge);
        let (name, mask) = match kind {
            op::mlir::Loop => ("loop_control", OperandKind::LoopControl),
            _ => ("selection_control", OperandKind::SelectionControl),
        };
        let state = OpState::new(kind).attr(name, self.ir.spirv_enum_attr(mask, 0)).region(region);
        let op = self.add(state.results(self.ir.types_of(&yielded)))?;
        fill(results.as_mut(), self.ir.results(op));
        Ok(results)
    }

    /// Runs `build` with the cursor at the end of `block`.
    pub(super) fn inside<T>(
        &mut self,
        block: Block,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.cursor.replace(Cursor::End(block));
        let outcome = build(self);
        self.cursor = outer;
        outcome
    }

    fn end(&mut self, block: Block, terminator: OpState) -> Result<()> {
        self.inside(block, |b| b.add(terminator).map(drop))
    }

    /// Builds one block of a selection, which goes on to the merge unless `build` ends it.
    fn arm<V: AsMut<[Value]>>(
        &mut self,
        selection: &mut Construct,
        build: impl FnOnce(&mut Self) -> Result<V>,
    ) -> Result<(Block, V)> {
        let block = self.ir.add_block(selection.region, &[]);
        self.inside(block, |b| {
            let mut values = build(b)?;
            if !b.is_terminated() {
                let yielded = b.materialize_all(values.as_mut())?;
                b.reach_merge(selection, &yielded);
                b.branch(selection.merge, &yielded)?;
            }
            Ok((block, values))
        })
    }

    fn reach_merge(&mut self, construct: &mut Construct, values: &[IrValue]) {
        if !std::mem::replace(&mut construct.is_reached, true) {
            for &value in values {
                let ty = self.ir.type_of(value);
                self.ir.add_argument(construct.merge, ty);
            }
        }
    }

    fn branch(&mut self, target: Block, values: &[IrValue]) -> Result<()> {
        let [wanted, found] = [self.ir.arguments(target), values]
            .map(|it| Vec::from_iter(it.iter().copied().map(Value::local)));
        self.expect_yield(&wanted, &found)?;
        self.add(OpState::new(op::Branch).edge(target, values)).map(drop)
    }

    /// Fails unless a closure yielded values of the same types as `wanted`.
    fn expect_yield(&self, wanted: &[Value], found: &[Value]) -> Result<()> {
        found.iter().try_for_each(|value| value.check(&self.ir))?;
        let types = |values: &[Value]| Vec::from_iter(values.iter().map(|&it| self.type_of(it).0));
        let (wanted, found) = (types(wanted), types(found));
        if wanted == found {
            return Ok(());
        }
        let [wanted, found] = [wanted, found].map(|it| self.ir.types_text(it));
        Err(Error::new(format!("expected this closure to yield ({wanted}), found ({found})")))
    }
}

fn fill(slots: &mut [Value], values: impl Iterator<Item = IrValue>) {
    for (slot, value) in slots.iter_mut().zip(values) {
        *slot = Value::local(value);
    }
}
