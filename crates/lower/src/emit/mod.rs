//! Writes `arith` and `scf` code for the passes that rewrite one source op as several.
//!
//! A [`Term`] is a scalar or a short vector whose operators add ops at the emitter's cursor, so an
//! expansion reads as its formula. Writing needs only `&self`, which lets expressions and closures
//! nest. Constants, and whatever is [hoisted](Emitter::hoisted), gather in a prologue that is put
//! at the start of the function once the function is done.

mod bounds;
mod compare;
mod control;
mod lanes;
mod memory;
mod term;

use std::cell::{Cell, RefCell, RefMut};

use hashbrown::HashMap;
use spirelet_ir::limits::KERNEL_OPS;
use spirelet_ir::{Attr, Block, Cursor, DialectId, Dict, Error, Ir, Op, OpKind, OpState, Origin};
use spirelet_ir::{Result, Signedness, Type, Value};
use spirelet_sources::{arith, evaluate};

pub(crate) use bounds::Bounds;
pub(crate) use lanes::{LaneRef, pack, per_lane, regroup};
pub(crate) use memory::{WORKGROUP, base_type};

/// A value of the IR that is being written.
#[derive(Clone, Copy)]
pub(crate) struct Term<'e> {
    pub emitter: &'e Emitter,
    pub value: Value,
    pub ty: Type,
}

/// Several values, such as the parts of a large vector.
pub(crate) type Terms<'e> = Vec<Term<'e>>;

pub(crate) struct Emitter {
    ir: RefCell<Ir>,
    cursor: Cell<Cursor>,
    prologue: Block,
    constants: RefCell<HashMap<Attr, Value>>,
    bounds: RefCell<HashMap<Value, Bounds>>,
    /// Given to each new op.
    pub origin: Cell<Origin>,
    /// How much more work may be done, in ops and in parts of values.
    budget: Cell<usize>,
}

impl Emitter {
    /// Lends `ir` to an emitter for as long as `write` runs.
    pub fn on<T>(ir: &mut Ir, write: impl FnOnce(&Self) -> T) -> T {
        let prologue = ir.new_block();
        let emitter = Self {
            ir: RefCell::new(std::mem::replace(ir, Ir::new(&[]))),
            cursor: Cell::new(Cursor::End(prologue)),
            prologue,
            constants: RefCell::default(),
            bounds: RefCell::default(),
            origin: Cell::default(),
            budget: Cell::new(KERNEL_OPS),
        };
        let result = write(&emitter);
        *ir = emitter.ir.into_inner();
        result
    }

    /// The IR being written. Hold it for one statement at most.
    pub fn ir(&self) -> RefMut<'_, Ir> {
        self.ir.borrow_mut()
    }

    /// Fails once this work and the ops written so far are over the limit.
    pub fn spend(&self, work: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(work).filter(|&left| left > 0);
        let over = || Error::new(format!("the code grows past the limit of {KERNEL_OPS} ops"));
        self.budget.set(left.ok_or_else(over)?);
        Ok(())
    }

    /// Takes back work that turned out to cost nothing.
    pub fn refund(&self, work: usize) {
        self.budget.set(self.budget.get() + work);
    }

    pub fn term(&self, value: Value) -> Term<'_> {
        Term { emitter: self, value, ty: self.ir().type_of(value) }
    }

    pub fn operands(&self, op: Op) -> Terms<'_> {
        let operands = self.ir().operands(op).to_vec();
        operands.into_iter().map(|value| self.term(value)).collect()
    }

    pub fn results(&self, op: Op) -> Terms<'_> {
        let results = self.ir().results(op);
        results.map(|value| self.term(value)).collect()
    }

    pub fn arguments(&self, block: Block) -> Terms<'_> {
        let arguments = self.ir().arguments(block).to_vec();
        arguments.into_iter().map(|value| self.term(value)).collect()
    }

    pub fn add(&self, mut state: OpState) -> Op {
        state.origin = self.origin.get();
        self.budget.set(self.budget.get().saturating_sub(1));
        let mut ir = self.ir();
        let op = ir.create(&state);
        ir.insert(op, self.cursor.get());
        op
    }

    /// Adds an op with one result.
    pub fn value(&self, state: OpState, ty: Type) -> Term<'_> {
        self.results(self.add(state.result(ty)))[0]
    }

    pub fn op(&self, kind: OpKind, operands: &[Term<'_>], ty: Type) -> Term<'_> {
        self.op_with(kind, operands, &[ty], Dict::EMPTY)[0]
    }

    /// Adds an op with these attributes, or gives the integer that it computes from constants.
    pub fn op_with(
        &self,
        kind: OpKind,
        operands: &[Term<'_>],
        results: &[Type],
        attrs: Dict,
    ) -> Terms<'_> {
        let op = self.add(state(kind, operands).results(results.iter().copied()));
        self.ir().set_attrs(op, attrs);
        let results = self.results(op);
        if let ([result], DialectId::Arith) = (&results[..], kind.dialect) {
            if let Some(bits) = self.folded(op, operands).filter(|_| !result.is_float()) {
                self.ir().erase(op);
                return vec![self.constant(result.ty, &[bits])];
            }
            result.infer_bounds(kind, operands);
        }
        results
    }

    /// Attributes of which there is one at most.
    pub fn attribute(&self, name: &str, value: Option<Attr>) -> Dict {
        self.ir().dict_with(Dict::EMPTY, name, value)
    }

    fn folded(&self, op: Op, operands: &[Term<'_>]) -> Option<u64> {
        // The bits of a negative index depend on its width, which is not the same on every device.
        let kind = self.ir().kind(op);
        let is_any_width = matches!(kind, arith::AddI | arith::SubI | arith::MulI);
        let bits = |it: &Term<'_>| {
            let is_clear = |&known: &i64| known >= 0 || is_any_width || it.element() != Type::INDEX;
            it.known().filter(is_clear).map(i64::cast_unsigned)
        };
        let operands = operands.iter().map(bits).collect::<Option<Vec<u64>>>()?;
        Some(evaluate(&self.ir(), op, &operands)?[0])
    }

    /// The constant with these bits in its lanes. One number serves for every lane.
    pub fn constant(&self, ty: Type, bits: &[u64]) -> Term<'_> {
        let mut ir = self.ir();
        let is_scalar = ir.element_type(ty) == ty;
        let attr = if is_scalar { ir.scalar_attr(ty, bits[0]) } else { ir.dense_attr(ty, bits) };
        // A pass may have replaced a constant since it was made.
        let known = self.constants.borrow().get(&attr).copied();
        let known = known.filter(|&value| ir.defining_block(value).is_some());
        drop(ir);
        let value = known.unwrap_or_else(|| {
            let state = OpState::new(arith::Constant).attr("value", attr);
            self.at(Cursor::Start(self.prologue), || self.value(state, ty)).value
        });
        self.constants.borrow_mut().insert(attr, value);
        Term { emitter: self, value, ty }
    }

    pub fn index(&self, value: i64) -> Term<'_> {
        self.constant(Type::INDEX, &[value as u64])
    }

    pub fn word(&self, value: i64) -> Term<'_> {
        self.constant(Type::I32, &[value as u64])
    }

    pub fn boolean(&self, value: bool) -> Term<'_> {
        self.constant(Type::I1, &[value.into()])
    }

    /// The bits in a lane of `ty`. An index has as many as on a device.
    pub fn width(&self, ty: Type) -> i64 {
        let ir = self.ir();
        let element = Some(ir.element_type(ty)).filter(|&element| element != Type::INDEX);
        element.and_then(|element| ir.bit_width(element)).map_or(32, i64::from)
    }

    pub fn integer_type(&self, width: i64) -> Type {
        self.ir().int_type(width as u32, Signedness::Signless)
    }

    /// A vector of `count` lanes, or the scalar for a count of 1.
    pub fn lanes_type(&self, count: usize, element: Type) -> Type {
        if count == 1 { element } else { self.ir().vector_type(count as u32, element) }
    }

    /// Writes somewhere else.
    pub fn at<T>(&self, cursor: Cursor, write: impl FnOnce() -> T) -> T {
        let (outer, origin) = (self.cursor.replace(cursor), self.origin.get());
        let result = write();
        self.cursor.set(outer);
        self.origin.set(origin);
        result
    }

    /// Writes at the start of the function.
    pub fn hoisted<T>(&self, write: impl FnOnce() -> T) -> T {
        self.at(Cursor::End(self.prologue), write)
    }

    /// Whether every op of the function can use `term`.
    pub fn is_everywhere(&self, term: Term<'_>) -> bool {
        self.ir().defining_block(term.value) == Some(self.prologue)
    }

    /// Writes in the function that starts with `entry`, at first at the end of that block.
    pub fn function<T>(&self, entry: Block, write: impl FnOnce() -> Result<T>) -> Result<T> {
        let result = self.at(Cursor::End(entry), write)?;
        let mut ir = self.ir();
        while let Some(op) = ir.last_op(self.prologue) {
            ir.insert(op, Cursor::Start(entry));
        }
        self.constants.borrow_mut().clear();
        Ok(result)
    }
}

pub(crate) fn state(kind: OpKind, operands: &[Term<'_>]) -> OpState {
    OpState::new(kind).operands(operands.iter().map(|term| term.value))
}

pub(crate) fn types(terms: &[Term<'_>]) -> Vec<Type> {
    terms.iter().map(|term| term.ty).collect()
}
