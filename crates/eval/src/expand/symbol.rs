//! Lanes whose values are not known yet. Computing with them records the steps of a formula.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use smallvec::SmallVec;

use crate::{
    Accuracy, Formula, LaneOrigin, LaneType, Modifiers, NumericType, Operation, Primitive,
};

pub(super) type Symbols<'a> = SmallVec<[Symbol<'a>; 4]>;

/// The formula so far.
pub(super) struct Recorder {
    formula: RefCell<Formula>,
    modifiers: Modifiers,
}

/// A lane of an operand, a constant, or the result of a step.
#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    recorder: &'a Recorder,
    term: LaneOrigin,
    accuracy: Accuracy,
    pub ty: LaneType,
}

impl Recorder {
    pub fn new(modifiers: Modifiers) -> Self {
        let (steps, results) = Default::default();
        let formula = RefCell::new(Formula { steps, results, accuracy: Accuracy::Exact });
        Self { formula, modifiers }
    }

    fn symbol(&self, term: LaneOrigin, ty: LaneType) -> Symbol<'_> {
        Symbol { recorder: self, term, accuracy: Accuracy::Exact, ty }
    }

    /// The lanes of operands of these types.
    pub fn inputs(&self, types: &[NumericType]) -> SmallVec<[Symbols<'_>; 4]> {
        let mut numbers = 0..;
        let lanes = |ty: &NumericType| {
            let numbers = numbers.by_ref().take(ty.count());
            numbers.map(|number| self.symbol(LaneOrigin::Input(number), ty.lane)).collect()
        };
        types.iter().map(lanes).collect()
    }

    pub fn number(&self, ty: LaneType, value: f64) -> Symbol<'_> {
        self.symbol(LaneOrigin::Constant(ty.bits_of(value)), ty)
    }

    /// Adds a step with one to three operands.
    pub fn step(&self, primitive: Primitive, operands: &[Symbol<'_>], ty: LaneType) -> Symbol<'_> {
        let operands = [0, 1, 2].map(|at| *operands.get(at).unwrap_or(&operands[0]));
        let (inputs, modifiers) = (operands.map(|it| it.ty), self.modifiers);
        let steps = &mut self.formula.borrow_mut().steps;
        steps.push((
            Operation { primitive, inputs, result: ty, modifiers },
            operands.map(|it| it.term),
        ));
        // A device may fuse or reorder the steps of one instruction, so no rounding but the last is certain.
        let is_first_rounding = operands.iter().all(|it| it.accuracy == Accuracy::Exact);
        let inherited = operands.iter().map(|it| it.accuracy).fold(Accuracy::Exact, Ord::max);
        let accuracy = match primitive.accuracy() {
            Accuracy::Rounded if !is_first_rounding => Accuracy::Approximate,
            own => own.max(inherited),
        };
        Symbol { accuracy, ..self.symbol(LaneOrigin::Step(steps.len() as u32 - 1), ty) }
    }

    pub fn finish(&self, lanes: &[Symbol<'_>]) -> Formula {
        Formula {
            steps: std::mem::take(&mut self.formula.borrow_mut().steps),
            results: lanes.iter().map(|it| it.term).collect(),
            accuracy: lanes.iter().map(|it| it.accuracy).fold(Accuracy::Exact, Ord::max),
        }
    }
}

impl Symbol<'_> {
    /// A constant of this lane's type.
    pub fn number(self, value: f64) -> Self {
        self.recorder.number(self.ty, value)
    }

    pub fn unary(self, primitive: Primitive) -> Self {
        self.to(primitive, self.ty)
    }

    pub fn binary(self, primitive: Primitive, other: Self) -> Self {
        self.recorder.step(primitive, &[self, other], self.ty)
    }

    /// A conversion.
    pub fn to(self, primitive: Primitive, ty: LaneType) -> Self {
        self.recorder.step(primitive, &[self], ty)
    }

    /// A comparison.
    pub fn is(self, primitive: Primitive, other: Self) -> Self {
        self.recorder.step(primitive, &[self, other], LaneType::Bool)
    }

    pub fn select(self, yes: Self, no: Self) -> Self {
        self.recorder.step(Primitive::Select, &[self, yes, no], yes.ty)
    }

    /// The same bits as another type, cut or zero-extended to its width.
    pub fn bits_as(self, ty: LaneType) -> Self {
        let (from, to) = (self.ty.width(), ty.width());
        // Lanes are kept zero-extended, so that widening within a word is no work.
        if from == to || (from < to && to <= 32) {
            return Self { ty, ..self };
        }
        let word = LaneType::Int(from.max(32));
        Self { ty, ..Self { ty: word, ..self }.to(Primitive::UConvert, LaneType::Int(to)) }
    }

    /// The same lane, noted as one that a device may compute less exactly.
    pub fn approximate(self) -> Self {
        Self { accuracy: Accuracy::Approximate, ..self }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $integer:ident $float:ident,)*) => {$(
        impl $trait for Symbol<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                let is_float = self.ty.format().is_some();
                self.binary(if is_float { Primitive::$float } else { Primitive::$integer }, other)
            }
        }
    )*};
}

operators! {
    Add add IAdd FAdd,
    Sub sub ISub FSub,
    Mul mul IMul FMul,
    Div div SDiv FDiv,
}

impl Neg for Symbol<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Primitive::FNegate)
    }
}
