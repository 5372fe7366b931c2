//! Writes scalar code and structured control flow, for both stages of `compile`.
//!
//! A stage reads one IR and writes into a copy of it, where the types and attributes of the
//! original keep their handles. Writing needs only `&self`, so expressions and closures can nest.

use std::cell::{Cell, RefCell, RefMut};

use hashbrown::HashMap;
use spirelet_ir::limits::KERNEL_OPS;
use spirelet_ir::{Attr, Block, Cursor, Dict, Ir, Op, OpKind, OpState, Origin, Region, Result};
use spirelet_ir::{Error, Type, Value};
use spirelet_sources::{arith, scf};

use super::term::Term;

/// Several values, such as the lanes of a vector.
pub(super) type Terms<'e> = Vec<Term<'e>>;

pub(super) struct Emitter {
    ir: RefCell<Ir>,
    block: Cell<Block>,
    /// Ops that will stand at the start of the function, where they dominate everything.
    prologue: Block,
    constants: RefCell<HashMap<Attr, Value>>,
    /// Given to each new op.
    pub origin: Cell<Origin>,
    /// How much more work may be done, in ops and lanes.
    budget: Cell<usize>,
}

impl Emitter {
    pub fn new(source: &Ir) -> Self {
        let mut ir = source.clone();
        let prologue = ir.new_block();
        let (block, origin) = (Cell::new(prologue), Cell::default());
        let (constants, budget) = (RefCell::default(), Cell::new(KERNEL_OPS));
        Self { ir: RefCell::new(ir), block, prologue, constants, origin, budget }
    }

    /// The IR being written. Hold it for one statement at most.
    pub fn ir(&self) -> RefMut<'_, Ir> {
        self.ir.borrow_mut()
    }

    pub fn finish(self) -> Ir {
        self.ir.into_inner()
    }

    /// Fails once this work and the ops written so far are over the limit.
    pub fn spend(&self, work: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(work).filter(|&left| left > 0);
        let over = || Error::new(format!("the code grows past the limit of {KERNEL_OPS} ops"));
        self.budget.set(left.ok_or_else(over)?);
        Ok(())
    }

    fn term(&self, value: Value) -> Term<'_> {
        Term { emitter: self, value, ty: self.ir().type_of(value) }
    }

    pub fn add(&self, mut state: OpState) -> Op {
        state.origin = self.origin.get();
        self.budget.set(self.budget.get().saturating_sub(1));
        let mut ir = self.ir();
        let op = ir.create(&state);
        ir.insert(op, Cursor::End(self.block.get()));
        op
    }

    pub fn results(&self, op: Op) -> Terms<'_> {
        let results = self.ir().results(op);
        results.map(|value| self.term(value)).collect()
    }

    /// Adds an op with one result.
    pub fn value(&self, state: OpState, ty: Type) -> Term<'_> {
        self.add(state.result(ty));
        Term { emitter: self, value: self.ir().latest_value(), ty }
    }

    pub fn op(&self, kind: OpKind, operands: &[Term<'_>], ty: Type) -> Term<'_> {
        self.value(state(kind, operands), ty)
    }

    /// Adds an op that takes over the attributes of another.
    pub fn op_with(
        &self,
        kind: OpKind,
        operands: &[Term<'_>],
        results: &[Type],
        attrs: Dict,
    ) -> Terms<'_> {
        let op = self.add(state(kind, operands).results(results.iter().copied()));
        self.ir().set_attrs(op, attrs);
        self.results(op)
    }

    /// The scalar with these bits.
    pub fn constant(&self, ty: Type, bits: u64) -> Term<'_> {
        let attr = self.ir().scalar_attr(ty, bits);
        let known = self.constants.borrow().get(&attr).copied();
        let value = known.unwrap_or_else(|| {
            self.hoisted(|| self.value(OpState::new(arith::Constant).attr("value", attr), ty)).value
        });
        self.constants.borrow_mut().insert(attr, value);
        Term { emitter: self, value, ty }
    }

    pub fn index(&self, value: i64) -> Term<'_> {
        self.constant(Type::INDEX, value as u64)
    }

    pub fn word(&self, value: i64) -> Term<'_> {
        self.constant(Type::I32, value as u64)
    }

    pub fn boolean(&self, value: bool) -> Term<'_> {
        self.constant(Type::I1, value.into())
    }

    /// Writes at the start of the function.
    pub fn hoisted<T>(&self, write: impl FnOnce() -> T) -> T {
        self.inside(self.prologue, write)
    }

    /// Whether every op of the function can use `term`.
    pub fn is_everywhere(&self, term: Term<'_>) -> bool {
        self.ir().defining_block(term.value) == Some(self.prologue)
    }

    fn inside<T>(&self, block: Block, write: impl FnOnce() -> T) -> T {
        let (outer, origin) = (self.block.replace(block), self.origin.get());
        let result = write();
        self.block.set(outer);
        self.origin.set(origin);
        result
    }

    /// A region of one block, which `write` fills and ends.
    pub fn region<'e, T>(
        &'e self,
        arguments: &[Type],
        write: impl FnOnce(Terms<'e>) -> Result<T>,
    ) -> Result<(Region, T)> {
        let region = self.ir().new_region();
        let block = self.ir().add_block(region, arguments);
        let arguments = self.ir().arguments(block).to_vec();
        let arguments = arguments.into_iter().map(|value| self.term(value)).collect();
        Ok((region, self.inside(block, || write(arguments))?))
    }

    /// The body of a function.
    pub fn function<'e>(
        &'e self,
        arguments: &[Type],
        write: impl FnOnce(Terms<'e>) -> Result<()>,
    ) -> Result<Region> {
        let (region, entry) = self.region(arguments, |it| write(it).map(|()| self.block.get()))?;
        let mut ir = self.ir();
        while let Some(op) = ir.last_op(self.prologue) {
            ir.insert(op, Cursor::Start(entry));
        }
        self.constants.borrow_mut().clear();
        Ok(region)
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
    pub fn when<'e>(&'e self, condition: Term<'e>, then: impl Fn() -> Result<()>) -> Result<()> {
        self.guarded(condition, &[], || then().map(|()| Vec::new())).map(drop)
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

    /// A loop whose counter goes from `start` in steps of `step` while `goes_on` says so.
    pub fn count<'e>(
        &'e self,
        (start, step): (Term<'e>, Term<'e>),
        goes_on: impl FnOnce(Term<'e>) -> Term<'e>,
        initial: &[Term<'e>],
        body: impl FnOnce(Term<'e>, &[Term<'e>]) -> Result<Terms<'e>>,
    ) -> Result<Terms<'e>> {
        let advance = |carried: Terms<'e>| {
            let mut next = body(carried[0], &carried[1..])?;
            next.insert(0, carried[0] + step);
            Ok(next)
        };
        let initial = [&[start], initial].concat();
        Ok(self
            .repeat(&initial, |carried| Ok((goes_on(carried[0]), carried)), advance)?
            .split_off(1))
    }

    fn yielding(&self, values: &[Term<'_>]) -> Vec<Type> {
        self.add(state(scf::Yield, values));
        types(values)
    }
}

pub(super) fn state(kind: OpKind, operands: &[Term<'_>]) -> OpState {
    OpState::new(kind).operands(operands.iter().map(|term| term.value))
}

pub(super) fn types(terms: &[Term<'_>]) -> Vec<Type> {
    terms.iter().map(|term| term.ty).collect()
}
