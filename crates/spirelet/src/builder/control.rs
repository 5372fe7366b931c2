//! Structured control flow, with a closure for each part.

use super::Builder;
use super::constructs::LoopExit;
use crate::{Result, Value};

/// Control flow. Values enter and leave a construct as an array or a `Vec`: `[]` for none.
///
/// A closure may end its block early, with [`break_`](Self::break_) or [`return_`](Self::return_)
/// for one, and the values that it yields are then ignored.
impl Builder<'_> {
    /// Runs `then` if `condition` holds.
    pub fn if_then(
        &mut self,
        condition: impl Into<Value>,
        then: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.whole(|b| {
            b.open_selection(condition.into(), false)?;
            b.arm(Some(1), |b| then(b).map(|()| []))?;
            b.close_selection().map(drop)
        })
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
        self.whole(|b| {
            b.open_selection(condition.into(), false)?;
            let (first, first_yields) = b.arm(Some(1), then)?;
            let (second, _) = b.arm(None, otherwise)?;
            Ok(filled(if first_yields { first } else { second }, &b.close_selection()?))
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
        self.whole(|b| {
            b.open_selection(selector.into(), true)?;
            let mut yielded = None;
            for &number in cases {
                let (values, yields) = b.arm(Some(number), |b| case(b, Some(number)))?;
                yielded = yielded.or(yields.then_some(values));
            }
            let (default, _) = b.arm(None, |b| case(b, None))?;
            Ok(filled(yielded.unwrap_or(default), &b.close_selection()?))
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
        self.whole(|b| {
            let current = b.open_loop(None, carried.as_mut())?;
            let carried = filled(carried, &current);
            let holds = condition(b, carried.clone())?;
            b.leave_body(LoopExit::Break, &current, Some(holds))?;
            let mut next = body(b, carried.clone())?;
            let next = b.open_latch(next.as_mut())?;
            Ok(filled(carried, &b.close_loop(&next)?))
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
        self.whole(|b| {
            let current = b.open_loop(Some(start), carried.as_mut())?;
            let (counter, carried) = (current[0], filled(carried, &current[1..]));
            let counter_type = b.type_of(counter);
            let (one, holds) = (b.int_constant(counter_type, 1)?, b.s_less_than(counter, end)?);
            b.leave_body(LoopExit::Break, &current[1..], Some(holds))?;
            let mut next = body(b, counter, carried.clone())?;
            let mut next = b.open_latch(next.as_mut())?;
            next.insert(0, b.i_add(counter, one)?);
            Ok(filled(carried, &b.close_loop(&next)?))
        })
    }

    /// Leaves the innermost loop, also from inside a `switch`. The loop then returns `carried`.
    ///
    /// ```
    /// # let mut module = spirelet::Module::new();
    /// # module.builder().function("f", &[], spirelet::Type::I32, |b, _| {
    /// let [root] = b.for_range(0, 100, [0.into()], |b, i, [found]| {
    ///     let square = b.i_mul(i, i)?;
    ///     let is_over = b.s_greater_than(square, 50)?;
    ///     b.if_then(is_over, |b| b.break_(&[found]))?;
    ///     Ok([i])
    /// })?;
    /// # b.return_value(root) })?;
    /// # module.to_binary()?;
    /// # Ok::<(), spirelet::Error>(())
    /// ```
    pub fn break_(&mut self, carried: &[Value]) -> Result<()> {
        self.whole(|b| b.leave_body(LoopExit::Break, carried, None))
    }

    /// Starts the next round of the innermost loop, with `carried` as if its body had yielded those.
    pub fn continue_(&mut self, carried: &[Value]) -> Result<()> {
        self.whole(|b| b.leave_body(LoopExit::Continue, carried, None))
    }

    /// Builds one arm of a selection. Gives what it yields, and whether that reaches the merge block.
    fn arm<V: AsMut<[Value]>>(
        &mut self,
        case: Option<i64>,
        build: impl FnOnce(&mut Self) -> Result<V>,
    ) -> Result<(V, bool)> {
        self.open_arm(case)?;
        let mut values = build(self)?;
        self.close_arm(values.as_mut()).map(|yields| (values, yields))
    }
}

/// The caller's kind of list, with other values in it.
fn filled<V: AsMut<[Value]>>(mut list: V, values: &[Value]) -> V {
    list.as_mut().iter_mut().zip(values).for_each(|(slot, &value)| *slot = value);
    list
}
