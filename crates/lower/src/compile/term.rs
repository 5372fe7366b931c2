//! A scalar value whose operators write `arith` ops, so that an expansion reads as its formula.

use std::ops;

use spirelet_ir::{OpKind, Type, Value};
use spirelet_sources::Reduction;
use spirelet_sources::arith::{self, FloatPredicate as Float, IntPredicate as Int};

use super::emit::{Emitter, state};

#[derive(Clone, Copy)]
pub(super) struct Term<'e> {
    pub emitter: &'e Emitter,
    pub value: Value,
    pub ty: Type,
}

/// A term, or a number that becomes a constant of another term's type.
pub(super) trait Operand<'e>: Copy {
    fn like(self, other: Term<'e>) -> Term<'e>;
}

impl<'e> Operand<'e> for Term<'e> {
    fn like(self, _: Term<'e>) -> Term<'e> {
        self
    }
}

impl<'e> Operand<'e> for i64 {
    fn like(self, other: Term<'e>) -> Term<'e> {
        other.emitter.constant(other.ty, self as u64)
    }
}

impl<'e> Operand<'e> for f64 {
    fn like(self, other: Term<'e>) -> Term<'e> {
        let kind = other.emitter.ir().as_float_type(other.ty);
        other.emitter.constant(other.ty, kind.and_then(|it| it.encode(self)).unwrap_or(0))
    }
}

/// A comparison: its predicates in `arith.cmpi` and `arith.cmpf`, and its meaning on constants.
type Comparison = (Int, Float, fn(&i64, &i64) -> bool);

impl<'e> Term<'e> {
    pub fn is_float(self) -> bool {
        self.emitter.ir().as_float_type(self.ty).is_some()
    }

    pub fn width(self) -> i64 {
        self.emitter.ir().bit_width(self.ty).unwrap_or(0).into()
    }

    /// The value of an integer constant.
    pub fn known(self) -> Option<i64> {
        let ir = self.emitter.ir();
        ir.as_int(ir.constant_of(self.value)?)
    }

    /// A constant of the same type.
    pub fn lit(self, value: impl Operand<'e>) -> Self {
        value.like(self)
    }

    pub fn unary(self, kind: OpKind) -> Self {
        self.emitter.op(kind, &[self], self.ty)
    }

    pub fn binary(self, kind: OpKind, other: impl Operand<'e>) -> Self {
        let other = other.like(self);
        self.simplified(kind, other)
            .unwrap_or_else(|| self.emitter.op(kind, &[self, other], self.ty))
    }

    /// One step of a reduction.
    pub fn join(self, how: Reduction, other: Self) -> Self {
        self.binary(how.op(self.is_float()), other)
    }

    /// Folds just enough to keep static offsets, strides and masks constant.
    fn simplified(self, kind: OpKind, other: Self) -> Option<Self> {
        let is_bool = self.ty == Type::I1;
        Some(match (kind, self.known(), other.known()) {
            (arith::AddI, Some(a), Some(b)) => self.lit(a.wrapping_add(b)),
            (arith::SubI, Some(a), Some(b)) => self.lit(a.wrapping_sub(b)),
            (arith::MulI, Some(a), Some(b)) => self.lit(a.wrapping_mul(b)),
            (arith::AddI | arith::SubI | arith::ShLI | arith::ShRUI, _, Some(0))
            | (arith::MulI | arith::DivUI, _, Some(1))
            | (arith::MulI | arith::AndI, Some(0), _) => self,
            (arith::AddI, Some(0), _)
            | (arith::MulI, Some(1), _)
            | (arith::MulI | arith::AndI, _, Some(0)) => other,
            (arith::AndI, _, Some(1)) if is_bool => self,
            (arith::AndI, Some(1), _) if is_bool => other,
            _ => return None,
        })
    }

    /// A conversion, unless the term already has the type.
    pub fn cast(self, kind: OpKind, ty: Type) -> Self {
        if self.ty == ty { self } else { self.emitter.op(kind, &[self], ty) }
    }

    pub fn bitcast(self, ty: Type) -> Self {
        self.cast(arith::Bitcast, ty)
    }

    /// An integer, zero-extended or cut to another type.
    pub fn resized(self, ty: Type) -> Self {
        let width = self.emitter.ir().bit_width(ty).unwrap_or(0);
        self.cast(if self.width() < width.into() { arith::ExtUI } else { arith::TruncI }, ty)
    }

    /// `arith.cmpi` or `arith.cmpf`, by the number of its predicate.
    pub fn predicate(self, number: i64, other: Self) -> Self {
        let kind = if self.is_float() { arith::CmpF } else { arith::CmpI };
        let number = self.emitter.ir().int_attr(Type::I64, number);
        self.emitter.value(state(kind, &[self, other]).attr("predicate", number), Type::I1)
    }

    fn compare(self, (int, float, holds): Comparison, other: impl Operand<'e>) -> Self {
        let other = other.like(self);
        match (self.known(), other.known()) {
            (Some(a @ 0..), Some(b @ 0..)) => self.emitter.boolean(holds(&a, &b)),
            _ => self.predicate(if self.is_float() { float as i64 } else { int as i64 }, other),
        }
    }

    pub fn equals(self, other: impl Operand<'e>) -> Self {
        self.compare((Int::Eq, Float::Oeq, i64::eq), other)
    }

    /// True for a NaN.
    pub fn differs(self, other: impl Operand<'e>) -> Self {
        self.compare((Int::Ne, Float::Une, i64::ne), other)
    }

    /// Signed, or false for a NaN.
    pub fn less(self, other: impl Operand<'e>) -> Self {
        self.compare((Int::Slt, Float::Olt, i64::lt), other)
    }

    /// Signed, or false for a NaN.
    pub fn greater(self, other: impl Operand<'e>) -> Self {
        self.compare((Int::Sgt, Float::Ogt, i64::gt), other)
    }

    /// Unsigned.
    pub fn below(self, other: impl Operand<'e>) -> Self {
        self.compare((Int::Ult, Float::Olt, i64::lt), other)
    }

    /// `then` where this condition holds, and `otherwise` elsewhere.
    pub fn select(self, then: Self, otherwise: impl Operand<'e>) -> Self {
        let otherwise = otherwise.like(then);
        match self.known() {
            Some(0) => otherwise,
            None if then.value != otherwise.value => {
                self.emitter.op(arith::Select, &[self, then, otherwise], then.ty)
            }
            _ => then,
        }
    }

    /// This value, but `other` where `condition` holds.
    pub fn unless(self, condition: Self, other: impl Operand<'e>) -> Self {
        condition.select(other.like(self), self)
    }
}

/// Integer division, remainder and right shift are unsigned.
macro_rules! operators {
    ($($name:ident $method:ident: $int:ident $(or $float:ident)?;)*) => {$(
        impl<'e, T: Operand<'e>> ops::$name<T> for Term<'e> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                $(if self.is_float() {
                    return self.binary(arith::$float, other);
                })?
                self.binary(arith::$int, other)
            }
        }
    )*};
}

operators! {
    Add add: AddI or AddF;
    Sub sub: SubI or SubF;
    Mul mul: MulI or MulF;
    Div div: DivUI or DivF;
    Rem rem: RemUI;
    BitAnd bitand: AndI;
    BitOr bitor: OrI;
    BitXor bitxor: XOrI;
    Shl shl: ShLI;
    Shr shr: ShRUI;
}

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.is_float() { self.unary(arith::NegF) } else { self.lit(0) - self }
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.known().map_or_else(|| self ^ -1, |known| self.lit(!known))
    }
}
