//! The first stage: rewrites a function as *flat code*, whatever the target.
//!
//! Each source value becomes a list of parts: a vector its lanes, a complex number its halves, and
//! a memref a [`View`](view::View) of a one-dimensional base. Calls are inlined on the way. What is
//! left is small enough to legalize for a device or to interpret on the host:
//!
//! - `arith` and `math` ops on scalars, `scf.if` and `scf.while`;
//! - `memref.alloc`, which makes a base, `memref.view`, which changes its element type, and loads,
//!   stores and atomics with one index;
//! - `gpu` ids, barriers and subgroup ops on scalars;
//! - on the host, launches, prints, deallocations and calls to functions that have no body.

mod affine;
mod branches;
mod complex;
mod control;
mod gpu;
mod lanes;
mod memory;
mod scalars;
mod transfers;
mod vectors;
mod view;

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;
use spirelet_ir::limits::{KERNEL_DEPTH, KERNEL_LANES};
use spirelet_ir::{AttrData, Block, Error, Ir, Op, OpKind, OpState, Result, SymbolTables, Traits};
use spirelet_ir::{Type, TypeData, Value};
use spirelet_sources::{func, operands};

use super::abi::{Launch, Signature};
use super::emit::{Emitter, Terms};
use super::term::Term;

pub(super) use memory::{INITIAL_VALUE, READ_ONLY, WORKGROUP};

/// Gives the parts of all of an op's results, one after another.
type Rule = (OpKind, for<'e> fn(&Flattener<'e>, Op) -> Result<Terms<'e>>);

static RULES: &[&[Rule]] = &[
    scalars::RULES,
    memory::RULES,
    control::RULES,
    gpu::RULES,
    view::RULES,
    affine::RULES,
    vectors::RULES,
    transfers::RULES,
    complex::RULES,
];

/// Stands for a position, size or stride that an operand gives.
const DYNAMIC: i64 = i64::MIN;

struct Flattener<'e> {
    ir: &'e Ir,
    emit: &'e Emitter,
    symbols: &'e SymbolTables,
    /// `None` on the host.
    launch: Option<&'e Launch>,
    parts: RefCell<HashMap<Value, Terms<'e>>>,
    /// The parts that each `memref.global` has in this function.
    globals: RefCell<HashMap<Op, Terms<'e>>>,
    /// The workgroup memory that reductions of each type share.
    scratch: RefCell<HashMap<Type, Term<'e>>>,
    /// The base of dynamic workgroup memory, and how many of its bytes are known to be used.
    dynamic_shared: Cell<Option<(Term<'e>, i64)>>,
    /// The functions being inlined.
    callers: RefCell<Vec<Op>>,
    depth: Cell<usize>,
}

/// A kernel as a flat `func.func`, whose arguments are those of [`Signature::flat_types`].
pub(super) fn kernel(
    ir: &Ir,
    emit: &Emitter,
    symbols: &SymbolTables,
    signature: &Signature,
) -> Result<Op> {
    let kernel = signature.op;
    let flattener = Flattener::new(ir, emit, symbols, Some(&signature.launch));
    let types = signature.flat_types(&mut emit.ir());
    flattener.function(kernel, &types, |flat| flattener.kernel_arguments(kernel, signature, flat))
}

/// A host function with no arguments as a flat `func.func`.
pub(super) fn host(ir: &Ir, emit: &Emitter, symbols: &SymbolTables, function: Op) -> Result<Op> {
    Flattener::new(ir, emit, symbols, None).function(function, &[], Ok)
}

impl<'e> Flattener<'e> {
    fn new(
        ir: &'e Ir,
        emit: &'e Emitter,
        symbols: &'e SymbolTables,
        launch: Option<&'e Launch>,
    ) -> Self {
        Self {
            ir,
            emit,
            symbols,
            launch,
            parts: RefCell::default(),
            globals: RefCell::default(),
            scratch: RefCell::default(),
            dynamic_shared: Cell::new(None),
            callers: RefCell::default(),
            depth: Cell::new(0),
        }
    }

    fn function(
        &self,
        function: Op,
        types: &[Type],
        arguments: impl FnOnce(Terms<'e>) -> Result<Terms<'e>>,
    ) -> Result<Op> {
        self.emit.origin.set(self.ir.origin(function));
        let body = self.emit.function(types, |flat| {
            self.inline(function, &arguments(flat)?)?;
            self.size_dynamic_shared();
            self.emit.add(OpState::new(func::Return));
            Ok(())
        });
        let mut state = OpState::new(func::Func);
        state.origin = self.ir.origin(function);
        let state = state.region(body.map_err(|error| error.at(self.ir.place(function)))?);
        Ok(self.emit.ir().create(&state))
    }

    /// Rewrites the ops of a block but for its terminator, which is returned.
    fn block(&self, block: Block) -> Result<Op> {
        for op in self.ir.ops(block) {
            if self.ir.has_trait(op, Traits::TERMINATOR) {
                return Ok(op);
            }
            self.emit.origin.set(self.ir.origin(op));
            self.op(op).map_err(|error| error.at(self.ir.place(op)))?;
        }
        Err(Error::new("a block has no terminator"))
    }

    fn op(&self, op: Op) -> Result<()> {
        let (kind, results) = (self.ir.kind(op), Vec::from_iter(self.ir.results(op)));
        for &result in &results {
            self.part_count(self.ir.type_of(result))?;
        }
        let parts = match RULES.iter().copied().flatten().find(|rule| rule.0 == kind) {
            Some(rule) => rule.1(self, op)?,
            None => scalars::elementwise(self, op)?,
        };
        self.emit.spend(parts.len().max(1))?;
        self.bind(&results, &parts)
    }

    /// Runs `work` one level further in.
    fn nested<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.depth.get() == KERNEL_DEPTH {
            let message =
                format!("loops, branches and calls nest past the limit of {KERNEL_DEPTH}");
            return Err(Error::new(message));
        }
        self.depth.set(self.depth.get() + 1);
        let result = work();
        self.depth.set(self.depth.get() - 1);
        result
    }

    /// How many parts a value of this type has. An unranked memref has as many as it is given.
    fn part_count(&self, ty: Type) -> Result<Option<usize>> {
        Ok(match self.ir.type_data(ty) {
            TypeData::MemRef { shape, .. } => shape.as_ref().map(|shape| 2 + 2 * shape.len()),
            TypeData::Dialect { name: "async.token", .. } => Some(0),
            _ => Some(scalars_of(self.ir, ty)?.1),
        })
    }

    /// Deals `parts` out to `values`.
    fn bind(&self, values: &[Value], mut parts: &[Term<'e>]) -> Result<()> {
        for &value in values {
            let count = self.part_count(self.ir.type_of(value))?;
            let count = count.or((values.len() == 1).then_some(parts.len()));
            let own;
            (own, parts) = count
                .and_then(|count| parts.split_at_checked(count))
                .ok_or_else(|| self.cannot_hold(self.ir.type_of(value)))?;
            self.parts.borrow_mut().insert(value, own.to_vec());
        }
        Ok(())
    }

    fn cannot_hold(&self, ty: Type) -> Error {
        Error::new(format!("a value of type `{}` cannot be used here", self.ir.type_text(ty)))
    }

    fn parts(&self, value: Value) -> Terms<'e> {
        self.parts.borrow().get(&value).cloned().unwrap_or_default()
    }

    /// The parts of several values, one after another.
    fn all_parts(&self, values: &[Value]) -> Terms<'e> {
        values.iter().flat_map(|&value| self.parts(value)).collect()
    }

    /// The parts of the operand with this number, or none if it is absent.
    fn operand(&self, op: Op, number: usize) -> Terms<'e> {
        self.ir.operands(op).get(number).map(|&value| self.parts(value)).unwrap_or_default()
    }

    /// The parts of the operands from this number on.
    fn operands_from(&self, op: Op, number: usize) -> Terms<'e> {
        self.all_parts(self.ir.operands(op).get(number..).unwrap_or_default())
    }

    /// The parts of the group of operands that is called `name`.
    fn named(&self, op: Op, name: &str) -> Terms<'e> {
        self.all_parts(operands(self.ir, op, name))
    }

    fn operand_type(&self, op: Op, number: usize) -> Type {
        self.ir.operand_types(op).nth(number).unwrap_or(Type::NONE)
    }

    fn result_type(&self, op: Op) -> Type {
        self.ir.result_types(op).next().unwrap_or(Type::NONE)
    }

    /// An attribute that lists integers, in either spelling.
    fn numbers(&self, op: Op, name: &str) -> Vec<i64> {
        match self.ir.attr(op, name).map(|attr| self.ir.attr_data(attr)) {
            Some(AttrData::DenseArray { values, .. }) => values.to_vec(),
            Some(AttrData::Array(items)) => {
                items.iter().filter_map(|&item| self.ir.as_int(item)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The list called `name` as indices, with its dynamic entries taken from `operands`.
    fn mixed(&self, op: Op, name: &str, operands: Terms<'e>) -> Terms<'e> {
        let mut operands = operands.into_iter();
        let entry = |number| match number {
            DYNAMIC => operands.next(),
            _ => Some(self.emit.index(number)),
        };
        self.numbers(op, name).into_iter().filter_map(entry).collect()
    }

    fn unsupported(&self, op: Op) -> Error {
        let place = if self.launch.is_some() { "a kernel" } else { "a host function" };
        self.ir.error(op, format_args!("cannot be used in {place}"))
    }
}

/// The type and number of the scalars in a value of type `ty`, which is not a memref.
pub(super) fn scalars_of(ir: &Ir, ty: Type) -> Result<(Type, usize)> {
    let refuse = |why: &str| Error::new(format!("the type `{}` {why}", ir.type_text(ty)));
    match *ir.type_data(ty) {
        TypeData::Int { width: 1..=64, .. } | TypeData::Index | TypeData::Float(_) => Ok((ty, 1)),
        TypeData::Complex(half) => Ok((half, 2)),
        TypeData::Vector { element, scalable: 0, .. } | TypeData::Tensor { element, .. } => {
            let (scalar, each) = scalars_of(ir, element)?;
            let count = ir.element_count(ty).ok_or_else(|| refuse("has no fixed size"))?;
            match count.saturating_mul(each) {
                count @ 1..=KERNEL_LANES => Ok((scalar, count)),
                _ => Err(refuse(&format!("must have from 1 to {KERNEL_LANES} elements"))),
            }
        }
        _ => Err(refuse("cannot be compiled")),
    }
}
