//! Constants as lanes of bits, which is how the evaluator takes and gives them.

use smallvec::SmallVec;
use spirelet_dialect::{instruction_of, op};
use spirelet_eval::{FloatFormat, Input, Lane, LaneType, Modifiers, NumericType, evaluate};
use spirelet_ir::{Attr, AttrData, Builder, DialectId, FloatKind, Ir, Op, OpState, Type, Value};

use crate::Folded;

/// The bits of each lane of a constant.
pub type Bits = SmallVec<[u64; 4]>;

/// The type of a lane of a scalar, vector or tensor, on a target whose `index` has the given width.
/// A float of a format that SPIR-V lacks has no arithmetic, and counts as an integer of its width.
pub fn lane_type(ir: &Ir, ty: Type, index_width: u32) -> Option<LaneType> {
    let ty = ir.element_type(ty);
    let width = if ty == Type::INDEX { index_width } else { ir.bit_width(ty)? };
    Some(LaneType::Float(match ir.as_float_type(ty) {
        Some(FloatKind::F16) => FloatFormat::F16,
        Some(FloatKind::BF16) => FloatFormat::BF16,
        Some(FloatKind::F32) => FloatFormat::F32,
        Some(FloatKind::F64) => FloatFormat::F64,
        Some(FloatKind::F8E4M3FN) => FloatFormat::E4M3,
        Some(FloatKind::F8E5M2) => FloatFormat::E5M2,
        _ if ty == Type::I1 => return Some(LaneType::Bool),
        _ => return (1..=64).contains(&width).then_some(LaneType::Int(width)),
    }))
}

/// The integer or float type that `ty` is, or is a vector of.
pub(crate) fn scalar_of(ir: &Ir, ty: Type) -> Option<Type> {
    let scalar = ir.as_vector_type(ty).map_or(ty, |(_, element)| element);
    ir.bit_width(scalar).filter(|width| (1..=64).contains(width) && scalar != Type::INDEX)?;
    Some(scalar)
}

/// The lanes of a constant of integers or floats. Equal lanes are listed once.
pub fn bits(ir: &Ir, value: Value) -> Option<Bits> {
    let (constant, ty) = (ir.constant_of(value)?, ir.type_of(value));
    lane_type(ir, ty, 64).filter(|_| ir.attr_type(constant) == Some(ty))?;
    match ir.attr_data(constant) {
        AttrData::Dense { bits, .. } => Some(Bits::from_slice(bits)).filter(|it| !it.is_empty()),
        _ => Some([ir.scalar_bits(constant)?][..].into()),
    }
}

/// The scalar in every lane of a constant.
pub fn splat(ir: &Ir, value: Value) -> Option<Lane> {
    let &[bits] = &*bits(ir, value)? else { return None };
    Some(Lane::new(lane_type(ir, ir.type_of(value), 64)?, bits))
}

/// The constant of type `ty` with these lanes, or with this one lane repeated.
pub fn pack(ir: &mut Ir, ty: Type, lanes: &[u64]) -> Option<Attr> {
    lane_type(ir, ty, 64)?;
    if ir.element_type(ty) == ty {
        return Some(ir.scalar_attr(ty, *lanes.first()?));
    }
    ir.element_count(ty).map(|_| ir.dense_attr(ty, lanes))
}

/// Folds an op to the constant with these lanes.
pub fn fold_to(ir: &mut Ir, op: Op, lanes: &[u64]) -> Option<Folded> {
    pack(ir, ir.result_type(op)?, lanes).map(Folded::Constant)
}

/// `compute` of the operands of `op` in each lane, if they are all constants.
pub fn each_lane(ir: &Ir, op: Op, compute: impl Fn(&[u64]) -> Option<u64>) -> Option<Bits> {
    let operands: SmallVec<[Bits; 3]> =
        ir.operands(op).iter().map(|&operand| bits(ir, operand)).collect::<Option<_>>()?;
    let lane = |at: usize| compute(&Bits::from_iter(operands.iter().map(|it| it[at % it.len()])));
    (0..operands.iter().map(Bits::len).max()?).map(lane).collect()
}

/// Adds a `spirv.Constant` whose lanes all have these bits.
pub(crate) fn build_splat(builder: &mut Builder<'_>, ty: Type, bits: u64) -> Value {
    let value = pack(builder, ty, &[bits]);
    builder.value(OpState::new(op::Constant).attr("value", value), ty)
}

/// One lane of each of the `results` of a SPIR-V op, given that lane of each operand.
pub(super) fn on_lane(ir: &Ir, op: Op, operands: &[u64], results: &[Type]) -> Option<Bits> {
    let scalar = |ty| lane_type(ir, ty, 64).map(NumericType::scalar);
    let input = |(ty, lanes)| Some(Input { ty: scalar(ty)?, lanes });
    let inputs: SmallVec<[_; 3]> =
        ir.operand_types(op).zip(operands.chunks(1)).map(input).collect::<Option<_>>()?;
    let results: SmallVec<[_; 2]> = results.iter().copied().map(scalar).collect::<Option<_>>()?;
    let evaluated = evaluate(instruction_of(ir.kind(op))?, &inputs, &results, Modifiers::default());
    Some(evaluated.ok()?.lanes)
}

/// Folds an op on constants. It stays if any lane of its result is undefined.
pub(super) fn on_constants(ir: &mut Ir, op: Op) -> Option<Folded> {
    let ty = ir.result_type(op)?;
    let lanes = each_lane(ir, op, |operands| Some(on_lane(ir, op, operands, &[ty])?[0]))?;
    fold_to(ir, op, &lanes)
}

/// Folds arithmetic on constants. Arithmetic on `ub.poison` is poison.
pub(super) fn arithmetic(ir: &mut Ir, op: Op) -> Option<Folded> {
    let is_poison = |&value: &Value| {
        ir.defining_op(value).is_some_and(|source| ir.kind(source).dialect == DialectId::Ub)
    };
    let poison = ir.operands(op).iter().copied().find(is_poison);
    poison.map(Folded::Value).or_else(|| on_constants(ir, op))
}

/// Folds a comparison of two constants, or of a value with itself.
pub(super) fn compare(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [left, right] = ir.operands_exactly(op)?;
    if left != right {
        return on_constants(ir, op);
    }
    let outcome = on_lane(ir, op, &[0, 0], &[Type::I1])?;
    fold_to(ir, op, &outcome)
}
