//! Compares terms, and chooses between them. An answer that is known already costs no op.

use spirelet_ir::Type;
use spirelet_sources::arith::{self, FloatPredicate as Float, IntPredicate as Int};

use super::Term;
use super::term::IntoTerm;

impl<'e> Term<'e> {
    fn compare(self, int: Int, float: Float, other: impl IntoTerm<'e>) -> Self {
        let (emit, other, ty) = (self.emitter, other.like(self), self.shaped(Type::I1));
        let is_below = self.bounds().most.zip(other.known()).is_some_and(|(most, it)| most < it);
        if is_below && matches!(int, Int::Slt | Int::Ult) {
            return emit.constant(ty, &[1]);
        }
        let (kind, number) =
            if self.is_float() { (arith::CmpF, float as i64) } else { (arith::CmpI, int as i64) };
        let number = emit.ir().int_attr(Type::I64, number);
        emit.op_with(kind, &[self, other], &[ty], emit.attribute("predicate", Some(number)))[0]
    }

    pub fn equals(self, other: impl IntoTerm<'e>) -> Self {
        self.compare(Int::Eq, Float::Oeq, other)
    }

    /// True for a NaN.
    pub fn differs(self, other: impl IntoTerm<'e>) -> Self {
        self.compare(Int::Ne, Float::Une, other)
    }

    /// Signed, or false for a NaN.
    pub fn less(self, other: impl IntoTerm<'e>) -> Self {
        self.compare(Int::Slt, Float::Olt, other)
    }

    /// Signed, or false for a NaN.
    pub fn at_most(self, other: impl IntoTerm<'e>) -> Self {
        self.compare(Int::Sle, Float::Ole, other)
    }

    /// Signed, or false for a NaN.
    pub fn greater(self, other: impl IntoTerm<'e>) -> Self {
        self.compare(Int::Sgt, Float::Ogt, other)
    }

    /// Unsigned.
    pub fn below(self, other: impl IntoTerm<'e>) -> Self {
        self.compare(Int::Ult, Float::Olt, other)
    }

    pub fn is_nan(self) -> Self {
        self.cast(spirelet_sources::math::IsNaN, Type::I1)
    }

    /// `then` where this condition holds, and `otherwise` elsewhere.
    pub fn select(self, then: Self, otherwise: impl IntoTerm<'e>) -> Self {
        let then = then.like(self);
        let otherwise = otherwise.like(then);
        match self.known() {
            Some(0) => otherwise,
            None if then != otherwise => {
                self.emitter.op(arith::Select, &[self, then, otherwise], then.ty)
            }
            _ => then,
        }
    }

    /// This value, but `other` where `condition` holds.
    pub fn unless(self, condition: Self, other: impl IntoTerm<'e>) -> Self {
        condition.select(other.like(self), self)
    }
}
