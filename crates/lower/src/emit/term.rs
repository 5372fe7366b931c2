//! The arithmetic of terms. Every op works on each lane, and a scalar operand serves them all.

use std::ops;

use spirelet_ir::{AttrData, OpKind, Type, TypeData};
use spirelet_sources::arith;

use super::{Term, Terms};

/// A term, or a number that becomes a constant of another term's type.
pub(crate) trait IntoTerm<'e>: Copy {
    fn like(self, other: Term<'e>) -> Term<'e>;
}

impl<'e> IntoTerm<'e> for Term<'e> {
    fn like(self, other: Term<'e>) -> Term<'e> {
        let spreads = other.is_vector() && !self.is_vector();
        if spreads { self.reshaped(other.shaped(self.ty)) } else { self }
    }
}

impl<'e> IntoTerm<'e> for i64 {
    fn like(self, other: Term<'e>) -> Term<'e> {
        other.emitter.constant(other.ty, &[self as u64])
    }
}

impl<'e> IntoTerm<'e> for f64 {
    fn like(self, other: Term<'e>) -> Term<'e> {
        let element = other.element();
        let kind = other.emitter.ir().as_float_type(element);
        other.emitter.constant(other.ty, &[kind.and_then(|it| it.encode(self)).unwrap_or(0)])
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

/// What a term is.
impl<'e> Term<'e> {
    pub fn element(self) -> Type {
        self.emitter.ir().element_type(self.ty)
    }

    /// The type with this shape and another element.
    pub fn shaped(self, element: Type) -> Type {
        self.emitter.ir().with_element_type(self.ty, element)
    }

    pub fn is_vector(self) -> bool {
        matches!(self.emitter.ir().type_data(self.ty), TypeData::Vector { .. })
    }

    pub fn count(self) -> usize {
        self.emitter.ir().as_vector_type(self.ty).map_or(1, |(lanes, _)| lanes as usize)
    }

    pub fn is_float(self) -> bool {
        let element = self.element();
        self.emitter.ir().as_float_type(element).is_some()
    }

    pub fn width(self) -> i64 {
        self.emitter.width(self.ty)
    }

    /// The bits of a constant that is the same in every lane.
    fn known_bits(self) -> Option<u64> {
        let ir = self.emitter.ir();
        let constant = ir.constant_of(self.value)?;
        match ir.attr_data(constant) {
            AttrData::Dense { bits, .. } => (bits.len() == 1).then(|| bits[0]),
            _ => ir.scalar_bits(constant),
        }
    }

    /// The value of an integer constant that is the same in every lane.
    pub fn known(self) -> Option<i64> {
        let (bits, element) = (self.known_bits().filter(|_| !self.is_float())?, self.element());
        Some(self.emitter.ir().wrap_int(element, bits.into()) as i64)
    }

    /// The value of a float constant that is the same in every lane.
    pub fn known_float(self) -> Option<f64> {
        let (bits, element) = (self.known_bits()?, self.element());
        self.emitter.ir().as_float_type(element)?.decode(bits)
    }

    /// The operands of the op that gives this term, if it is of that kind.
    pub fn made_by(self, kind: OpKind) -> Option<Terms<'e>> {
        let op = self.emitter.ir().defining_op(self.value)?;
        let is_kind = self.emitter.ir().kind(op) == kind;
        is_kind.then(|| self.emitter.operands(op))
    }
}

/// Arithmetic.
impl<'e> Term<'e> {
    /// A constant of the same type.
    pub fn lit(self, value: impl IntoTerm<'e>) -> Self {
        value.like(self)
    }

    pub fn unary(self, kind: OpKind) -> Self {
        self.emitter.op(kind, &[self], self.ty)
    }

    pub fn binary(self, kind: OpKind, other: impl IntoTerm<'e>) -> Self {
        let other = other.like(self);
        self.simplified(kind, other)
            .unwrap_or_else(|| self.emitter.op(kind, &[self, other], self.ty))
    }

    /// Keeps addresses in the form `x * c + d`, where their alignment can be seen, and masks
    /// constant where they can be.
    #[allow(non_upper_case_globals)]
    fn simplified(self, kind: OpKind, other: Self) -> Option<Self> {
        use arith::{AddI, AndI, DivSI, DivUI, FloorDivSI, MulI, OrI, ShLI, ShRSI, ShRUI, SubI};
        let are_natural = || self.bounds().most.and(other.bounds().most).is_some();
        Some(match (kind, self.known(), other.known()) {
            (_, Some(_), Some(_)) => return None,
            (AddI | MulI | AndI | OrI, Some(_), _) => other.binary(kind, self),
            (AddI | SubI | OrI | ShLI | ShRUI | ShRSI, _, Some(0)) => self,
            (MulI | DivUI | DivSI | FloorDivSI, _, Some(1)) => self,
            (MulI | AndI, _, Some(0)) => other,
            (AndI, _, Some(1)) if self.width() == 1 => self,
            (AddI | MulI, _, Some(_)) => {
                let inner = self.made_by(kind).filter(|inner| inner[1].known().is_some())?;
                inner[0].binary(kind, inner[1].binary(kind, other))
            }
            (DivSI | FloorDivSI, ..) if are_natural() => self / other,
            (arith::RemSI, ..) if are_natural() => self % other,
            (FloorDivSI, _, Some(divisor @ 2..)) if divisor.count_ones() == 1 => {
                self.binary(ShRSI, i64::from(divisor.ilog2()))
            }
            _ => return None,
        })
    }

    /// The value that the op of a reduction leaves any other unchanged with.
    pub fn identity(self, kind: OpKind) -> Self {
        let bits = arith::identity(&self.emitter.ir(), kind, self.ty);
        self.emitter.constant(self.ty, &[bits])
    }
}

/// Conversions, each to lanes of the type `element`.
impl Term<'_> {
    /// The op, unless the lanes already have the type.
    pub fn cast(self, kind: OpKind, element: Type) -> Self {
        let ty = self.shaped(element);
        if self.ty == ty { self } else { self.emitter.op(kind, &[self], ty) }
    }

    pub fn bitcast(self, element: Type) -> Self {
        self.cast(arith::Bitcast, element)
    }

    /// A number made wider or narrower. An integer is read as unsigned.
    pub fn resized(self, element: Type) -> Self {
        let kind = match (self.is_float(), self.width() < self.emitter.width(element)) {
            _ if [self.element(), element].contains(&Type::INDEX) => arith::IndexCastUI,
            (true, true) => arith::ExtF,
            (true, false) => arith::TruncF,
            (false, true) => arith::ExtUI,
            (false, false) => arith::TruncI,
        };
        self.cast(kind, element)
    }

    /// As [`resized`](Self::resized), but an integer is read as signed.
    pub fn extended(self, element: Type) -> Self {
        match self.width() < self.emitter.width(element) {
            _ if [self.element(), element].contains(&Type::INDEX) => {
                self.cast(arith::IndexCast, element)
            }
            true if !self.is_float() => self.cast(arith::ExtSI, element),
            _ => self.resized(element),
        }
    }

    /// The integer that has the bits of this number.
    pub fn bits(self) -> Self {
        let integer = self.emitter.integer_type(self.width());
        if self.is_float() { self.bitcast(integer) } else { self.extended(integer) }
    }

    /// The number that the low bits of this integer spell.
    pub fn spelling(self, element: Type) -> Self {
        let bits = self.resized(self.emitter.integer_type(self.emitter.width(element)));
        if element == Type::INDEX { bits.extended(element) } else { bits.bitcast(element) }
    }
}

/// Integer division, remainder and right shift are unsigned.
macro_rules! operators {
    ($($name:ident $method:ident: $int:ident $(or $float:ident)?;)*) => {$(
        impl<'e, T: IntoTerm<'e>> ops::$name<T> for Term<'e> {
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
        self ^ -1
    }
}
