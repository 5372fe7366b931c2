//! Writes branches and loops, as `scf.if` and `scf.while`.

use spirelet_ir::{Cursor, Op, Region, Result, Type, ValueMap};
use spirelet_sources::scf;

use super::{Bounds, Emitter, Term, Terms, state, types};

impl Emitter {
    /// A region of one block, which `write` fills and ends.
    pub fn region<'e, T>(
        &'e self,
        arguments: &[Type],
        write: impl FnOnce(Terms<'e>) -> Result<T>,
    ) -> Result<(Region, T)> {
        let region = self.ir().new_region();
        let block = self.ir().add_block(region, arguments);
        Ok((region, self.at(Cursor::End(block), || write(self.arguments(block)))?))
    }

    /// Writes a copy of the body of `op`, and gives what it yields for these arguments.
    pub fn body_of(&self, op: Op, arguments: &[Term<'_>]) -> Terms<'_> {
        let (mut ir, mut map) = (self.ir(), ValueMap::default());
        let Some(body) = ir.body(op) else { return Vec::new() };
        ir.arguments(body).iter().zip(arguments).for_each(|(&old, new)| map.insert(old, new.value));
        let mut ops = Vec::from_iter(ir.ops(body));
        let yielded = ops.pop().map_or(Vec::new(), |end| ir.operands(end).to_vec());
        for op in ops {
            let copy = ir.clone_op(op, &mut map);
            ir.insert(copy, self.cursor.get());
        }
        drop(ir);
        yielded.into_iter().map(|value| self.term(map.get(value))).collect()
    }

    /// The op that was written last, where the cursor is at the end of a block.
    pub fn last_op(&self) -> Option<Op> {
        let Cursor::End(block) = self.cursor.get() else { return None };
        self.ir().last_op(block)
    }

    /// `side(true)` where `condition` holds, and `side(false)` elsewhere.
    pub fn branch<'e>(
        &'e self,
        condition: Term<'e>,
        side: impl Fn(bool) -> Result<Terms<'e>>,
    ) -> Result<Terms<'e>> {
        if let Some(known) = condition.known() {
            return side(known != 0);
        }
        let write = |taken| self.region(&[], |_| side(taken).map(|it| self.yielding(&it)));
        let ((then, results), (otherwise, _)) = (write(true)?, write(false)?);
        let state = state(scf::If, &[condition]).region(then).region(otherwise);
        Ok(self.results(self.add(state.results(results))))
    }

    /// `then` where `condition` holds, and `otherwise` elsewhere.
    pub fn guarded<'e>(
        &'e self,
        condition: Term<'e>,
        otherwise: &[Term<'e>],
        then: impl Fn() -> Result<Terms<'e>>,
    ) -> Result<Terms<'e>> {
        self.branch(condition, |taken| if taken { then() } else { Ok(otherwise.to_vec()) })
    }

    /// Runs `then` where `condition` holds.
    pub fn when<'e>(&'e self, condition: Term<'e>, then: impl Fn()) -> Result<()> {
        let side = || {
            then();
            Ok(Vec::new())
        };
        self.guarded(condition, &[], side).map(drop)
    }

    /// A loop. `test` gives a condition and values, which go to `step` or become the results.
    pub fn repeat<'e>(
        &'e self,
        initial: &[Term<'e>],
        test: impl FnOnce(Terms<'e>) -> Result<(Term<'e>, Terms<'e>)>,
        step: impl FnOnce(Terms<'e>) -> Result<Terms<'e>>,
    ) -> Result<Terms<'e>> {
        let (before, results) = self.region(&types(initial), |carried| {
            let (condition, passed) = test(carried)?;
            self.add(state(scf::Condition, &[&[condition], &passed[..]].concat()));
            Ok(types(&passed))
        })?;
        let (after, _) = self.region(&results, |passed| Ok(self.yielding(&step(passed)?)))?;
        let state = state(scf::While, initial).region(before).region(after);
        Ok(self.results(self.add(state.results(results))))
    }

    /// A loop whose counter goes from a start towards an end, which `precedes` holds it against.
    pub fn count<'e>(
        &'e self,
        [start, end, step]: [Term<'e>; 3],
        precedes: fn(Term<'e>, Term<'e>) -> Term<'e>,
        initial: &[Term<'e>],
        body: impl FnOnce(Term<'e>, &[Term<'e>]) -> Result<Terms<'e>>,
    ) -> Result<Terms<'e>> {
        let advance = |carried: Terms<'e>| {
            let counter = carried[0].within(Bounds::of_counter(start, end, step));
            let mut next = body(counter, &carried[1..])?;
            next.insert(0, counter + step);
            Ok(next)
        };
        let test = |carried: Terms<'e>| Ok((precedes(carried[0], end), carried));
        Ok(self.repeat(&[&[start], initial].concat(), test, advance)?.split_off(1))
    }

    fn yielding(&self, values: &[Term<'_>]) -> Vec<Type> {
        self.add(state(scf::Yield, values));
        types(values)
    }
}
