//! The second stage: rewrites flat code for one target, inside a `spirv.module`.
//!
//! Memory, the ABI and everything that threads do together become SPIR-V ops here. Arithmetic
//! stays in `arith`, but only on the types that the target has: see [`formats`].

mod atomics;
mod floats;
mod formats;
mod groups;
mod integers;
mod interface;
mod long_integers;
mod memory;
mod pair;
mod series;

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;
use spirelet_dialect::op;
use spirelet_environment::{Requirement, Target, Vce};
use spirelet_grammar::{AddressingModel, Capability, MemoryModel, OperandKind};
use spirelet_ir::{Attr, Dict, Error, Ir, Op, OpKind, Region, Result, Traits, Type, Value};
use spirelet_sources::arith::{self, RoundingMode};
use spirelet_sources::scf;

use super::Signature;
use super::emit::{Emitter, Terms, state};
use super::term::Term;
use formats::Number;
use interface::Globals;
use memory::{Root, Usage};

type Rule = (OpKind, for<'e> fn(&Legalizer<'e>, Op) -> Result<Terms<'e>>);

static RULES: &[&[Rule]] = &[CONTROL, memory::RULES, atomics::RULES, groups::RULES];

static CONTROL: &[Rule] = &[
    (arith::Constant, |l, op| Ok(vec![l.constant(op)?])),
    (scf::If, |l, op| l.emit.branch(l.operand(op, 0), |it| l.region_of(op, usize::from(!it), &[]))),
    (scf::While, |l, op| {
        let test = |carried: Vec<_>| {
            let mut passed = l.region_of(op, 0, &carried)?;
            Ok((passed.remove(0), passed))
        };
        l.emit.repeat(&l.operands(op), test, |passed| l.region_of(op, 1, &passed))
    }),
];

/// Rewrites one kernel.
struct Legalizer<'e> {
    ir: &'e Ir,
    emit: &'e Emitter,
    globals: &'e Globals,
    /// What every device of the target has. Anything with a fallback is judged by this.
    baseline: Vce,
    /// What some device of the target has. Anything with no fallback is judged by this.
    allowed: &'e Vce,
    usage: Usage,
    /// `vector<2xi32>`.
    pair: Type,
    values: RefCell<HashMap<Value, Term<'e>>>,
    /// All memory. A base is the position of its root here, so it can be chosen at run time.
    roots: RefCell<Vec<Root<'e>>>,
    has_barrier: Cell<bool>,
}

/// A `spirv.module` with an entry point for each flat kernel.
pub(super) fn module<'a>(
    ir: &Ir,
    emit: &Emitter,
    target: &Target,
    kernels: impl Iterator<Item = (&'a Signature, Op)> + Clone,
) -> Result<Op> {
    let globals = Globals::new(emit, kernels.clone().map(|(signature, _)| &*signature.name));
    let pair = emit.ir().vector_type(2, Type::I32);
    for (signature, function) in kernels {
        let legalizer = Legalizer {
            ir,
            emit,
            globals: &globals,
            baseline: target.baseline(),
            allowed: target.allowed(),
            usage: Usage::of(ir, function, &target.baseline()),
            pair,
            values: RefCell::default(),
            roots: RefCell::default(),
            has_barrier: Cell::new(false),
        };
        legalizer.entry_point(signature, function).map_err(|it| it.at(ir.place(function)))?;
    }
    let mut ir = emit.ir();
    let state = state(op::mlir::Module, &[])
        .attr(
            "addressing_model",
            ir.spirv_enum_attr(AddressingModel::KIND, AddressingModel::Logical.0),
        )
        .attr("memory_model", ir.spirv_enum_attr(MemoryModel::KIND, MemoryModel::GLSL450.0))
        .region(globals.region);
    Ok(ir.create(&state))
}

impl<'e> Legalizer<'e> {
    /// Rewrites a region in place, and gives the operands of its terminator.
    fn region(&self, region: Region, arguments: &[Term<'e>]) -> Result<Terms<'e>> {
        let Some(block) = self.ir.entry_block(region) else { return Ok(Vec::new()) };
        self.bind(self.ir.arguments(block).iter().copied(), arguments);
        for op in self.ir.ops(block) {
            if self.ir.has_trait(op, Traits::TERMINATOR) {
                return Ok(self.operands(op));
            }
            self.emit.origin.set(self.ir.origin(op));
            let results = self.emit.spend(0).and_then(|()| self.op(op));
            let results = results.map_err(|error| error.at(self.ir.place(op)))?;
            self.bind(self.ir.results(op), &results);
        }
        Ok(Vec::new())
    }

    fn region_of(&self, op: Op, number: usize, arguments: &[Term<'e>]) -> Result<Terms<'e>> {
        self.region(self.ir.regions(op)[number], arguments)
    }

    fn bind(&self, values: impl Iterator<Item = Value>, terms: &[Term<'e>]) {
        self.values.borrow_mut().extend(values.zip(terms.iter().copied()));
    }

    fn op(&self, op: Op) -> Result<Terms<'e>> {
        let kind = self.ir.kind(op);
        if let Some(rule) = RULES.iter().copied().flatten().find(|rule| rule.0 == kind) {
            return rule.1(self, op);
        }
        let operands =
            Vec::from_iter((0..self.ir.operands(op).len()).map(|it| self.number(op, it)));
        let results = Vec::from_iter(self.ir.result_types(op));
        if RoundingMode::of(self.ir, op).is_some_and(|mode| mode != RoundingMode::ToNearestEven) {
            return Err(self.ir.error(op, "can round only `to_nearest_even` on Vulkan"));
        }
        self.arithmetic(&Scalar { kind, operands: &operands, results: &results, source: Some(op) })
    }

    fn arithmetic(&self, scalar: &Scalar<'_, 'e>) -> Result<Terms<'e>> {
        for &ty in scalar.results {
            self.carrier(ty)?;
        }
        if let Some(results) = self.on_pairs(scalar) {
            return results;
        }
        if let (arith::Select, [condition, a, b]) = (scalar.kind, scalar.operands) {
            return Ok(vec![condition.term.select(a.term, b.term)]);
        }
        self.on_integers(scalar).or_else(|| self.on_floats(scalar)).unwrap_or_else(|| {
            Err(Error::new(format!(
                "`{}` cannot be used in a kernel",
                self.ir.kind_name(scalar.kind)
            )))
        })
    }

    /// An op with two operands and a result, all of one type.
    fn combine(&self, kind: OpKind, a: Number<'e>, b: Term<'e>) -> Result<Term<'e>> {
        let operands = &[a, Number { term: b, ..a }];
        Ok(self.arithmetic(&Scalar { kind, operands, results: &[a.ty], source: None })?[0])
    }

    /// The same op on the terms that carry its operands.
    fn unchanged(&self, scalar: &Scalar<'_, 'e>) -> Result<Terms<'e>> {
        let operands = Vec::from_iter(scalar.operands.iter().map(|it| it.term));
        let results = scalar.results.iter().map(|&ty| self.carrier(ty));
        Ok(self.same_op(scalar, &operands, &results.collect::<Result<Vec<_>>>()?))
    }

    /// The same op on other terms. Of its attributes only a predicate is kept, since flags such
    /// as `nsw` say nothing about a wider type.
    fn same_op(
        &self,
        scalar: &Scalar<'_, 'e>,
        operands: &[Term<'e>],
        results: &[Type],
    ) -> Terms<'e> {
        let predicate = scalar.source.and_then(|op| self.ir.attr(op, "predicate"));
        let attrs = self.emit.ir().dict_with(Dict::EMPTY, "predicate", predicate);
        self.emit.op_with(scalar.kind, operands, results, attrs)
    }

    fn operand(&self, op: Op, number: usize) -> Term<'e> {
        self.values.borrow()[&self.ir.operands(op)[number]]
    }

    fn operands(&self, op: Op) -> Terms<'e> {
        (0..self.ir.operands(op).len()).map(|number| self.operand(op, number)).collect()
    }

    fn number(&self, op: Op, number: usize) -> Number<'e> {
        Number { term: self.operand(op, number), ty: self.ir.type_of(self.ir.operands(op)[number]) }
    }

    fn has(&self, capability: Capability) -> bool {
        is_usable(&self.baseline, capability)
    }

    fn may_use(&self, capability: Capability) -> bool {
        is_usable(self.allowed, capability)
    }

    fn enumerant(&self, kind: OperandKind, value: u32) -> Attr {
        self.emit.ir().spirv_enum_attr(kind, value)
    }
}

/// Whether a target has a capability, along with the version or extension that it comes in.
fn is_usable(target: &Vce, capability: Capability) -> bool {
    target.capabilities.contains(capability)
        && Requirement::to_declare(capability).is_none_or(|it| target.allows(it))
}

/// An `arith` or `math` op, with its operands as they are carried and its results' source types.
struct Scalar<'a, 'e> {
    kind: OpKind,
    operands: &'a [Number<'e>],
    results: &'a [Type],
    /// The op that has its attributes.
    source: Option<Op>,
}
