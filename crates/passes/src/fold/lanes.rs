//! Computing with integer and boolean constants, one lane at a time.

use smallvec::SmallVec;
use spirelet_dialect::op;
use spirelet_ir::{Attr, AttrData, Builder, DialectId, Ir, Op, OpState, Type, Value};

use crate::Folded;

/// One lane of an integer constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Int {
    bits: u64,
    pub width: u32,
}

impl Int {
    /// The lane read as unsigned.
    pub fn u(self) -> i128 {
        self.bits.into()
    }

    /// The lane read as signed.
    pub fn s(self) -> i128 {
        self.u() << (128 - self.width) >> (128 - self.width)
    }

    /// Whether the lane has the bits of `value`, so that -1 means all ones.
    pub fn is(self, value: i8) -> bool {
        self.s() == value.into() || self.u() == value.into()
    }

    /// `divisor`, unless a signed division by it is undefined.
    pub fn signed_divisor(self, divisor: Self) -> Option<i128> {
        let overflows = divisor.s() == -1 && self.s() == -1 << (self.width - 1);
        Some(divisor.s()).filter(|&divisor| divisor != 0 && !overflows)
    }

    /// `amount`, unless a shift by it is undefined.
    pub fn shift(self, amount: Self) -> Option<u64> {
        Some(amount.bits).filter(|&amount| amount < self.width.into())
    }
}

/// The integer or float type that `ty` is, or is a vector of.
pub(crate) fn scalar_of(ir: &Ir, ty: Type) -> Option<Type> {
    let scalar = ir.as_vector_type(ty).map_or(ty, |(_, element)| element);
    ir.bit_width(scalar).filter(|width| (1..=64).contains(width) && scalar != Type::INDEX)?;
    Some(scalar)
}

/// The bits of each lane of a scalar or vector constant. Equal lanes are listed once.
pub(super) fn bits(ir: &Ir, value: Value) -> Option<SmallVec<[u64; 4]>> {
    let constant = ir.constant_of(value)?;
    scalar_of(ir, ir.attr_type(constant).filter(|&ty| ty == ir.type_of(value))?)?;
    match ir.attr_data(constant) {
        AttrData::Dense { bits, .. } if !bits.is_empty() => Some(bits[..].into()),
        _ => Some([ir.scalar_bits(constant)?][..].into()),
    }
}

/// [`bits`], for integers and booleans.
pub(super) fn ints(ir: &Ir, value: Value) -> Option<SmallVec<[Int; 4]>> {
    let bits = bits(ir, value)?;
    let (width, _) = ir.as_int_type(ir.element_type(ir.type_of(value)))?;
    Some(bits.into_iter().map(|bits| Int { bits, width }).collect())
}

/// The integer in every lane of a constant.
pub(super) fn splat(ir: &Ir, value: Value) -> Option<Int> {
    ints(ir, value).filter(|lanes| lanes.len() == 1).map(|lanes| lanes[0])
}

/// The scalar or vector of type `ty` with these lanes, or with this one lane repeated.
pub(super) fn pack(ir: &mut Ir, ty: Type, lanes: &[u64]) -> Option<Attr> {
    Some(match scalar_of(ir, ty)? == ty {
        true => ir.scalar_attr(ty, *lanes.first()?),
        false => ir.dense_attr(ty, lanes),
    })
}

/// Adds a `spirv.Constant` whose lanes all have these bits.
pub(crate) fn build_splat(builder: &mut Builder<'_>, ty: Type, bits: u64) -> Value {
    let value = pack(builder, ty, &[bits]);
    builder.value(OpState::new(op::Constant).attr("value", value), ty)
}

/// `compute` of each pair of lanes, wrapped to the lanes of `ty`.
pub(super) fn zip(
    ir: &mut Ir,
    [left, right]: [Value; 2],
    ty: Type,
    compute: impl Fn(Int, Int) -> Option<i128>,
) -> Option<Attr> {
    let (right, left) = (ints(ir, right)?, ints(ir, left)?);
    let pairs = left.iter().cycle().zip(right.iter().cycle()).take(left.len().max(right.len()));
    let lanes = pairs.map(|(&a, &b)| compute(a, b).map(|lane| lane as u64));
    pack(ir, ty, &lanes.collect::<Option<SmallVec<[u64; 4]>>>()?)
}

/// Folds an op on two constants. It stays if `compute` turns down any lane.
pub(super) fn binary(ir: &mut Ir, op: Op, compute: fn(Int, Int) -> Option<i128>) -> Option<Folded> {
    let (operands, ty) = (ir.operands_exactly(op)?, ir.result_type(op)?);
    poison(ir, op).or_else(|| zip(ir, operands, ty, compute).map(Folded::Constant))
}

/// Folds an op on one constant.
pub(super) fn unary(ir: &mut Ir, op: Op, compute: fn(Int) -> i128) -> Option<Folded> {
    let ([operand], ty) = (ir.operands_exactly(op)?, ir.result_type(op)?);
    let compute = |lane, _| Some(compute(lane));
    poison(ir, op).or_else(|| zip(ir, [operand; 2], ty, compute).map(Folded::Constant))
}

/// Folds a comparison of two constants, or of a value with itself.
pub(super) fn compare(ir: &mut Ir, op: Op, holds: fn(Int, Int) -> bool) -> Option<Folded> {
    let ([left, right], ty) = (ir.operands_exactly(op)?, ir.result_type(op)?);
    let any = Int { bits: 0, width: 1 };
    let outcome = match left == right {
        true => pack(ir, ty, &[holds(any, any).into()]),
        false => zip(ir, [left, right], ty, |a, b| Some(holds(a, b).into())),
    };
    outcome.map(Folded::Constant)
}

/// Arithmetic on `ub.poison` is poison.
fn poison(ir: &Ir, op: Op) -> Option<Folded> {
    let is_poison = |&value: &Value| {
        ir.defining_op(value).is_some_and(|source| ir.kind(source).dialect == DialectId::Ub)
    };
    ir.operands(op).iter().copied().find(is_poison).map(Folded::Value)
}
