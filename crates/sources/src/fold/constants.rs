//! Reading constants lane by lane, and computing ops whose operands are all constant.

use smallvec::SmallVec;
use spirelet_ir::{Attr, AttrData, DialectId, Ir, Op, Type, Value};
use spirelet_passes::Folded;

use crate::evaluate::{Lane, evaluate_with};
use crate::shapes::{operand_type, result_type};
use crate::{arith, index, math, ub};

pub(super) type Bits = SmallVec<[u64; 4]>;

/// The bits of each lane of a constant of integers or floats. Equal lanes are listed once.
pub(super) fn lanes(ir: &Ir, value: Value) -> Option<Bits> {
    let (constant, ty) = (ir.constant_of(value)?, ir.type_of(value));
    Lane::new(ir, ty, 0, 64).filter(|_| ir.attr_type(constant) == Some(ty))?;
    match ir.attr_data(constant) {
        AttrData::Dense { bits, .. } => Some(Bits::from_slice(bits)).filter(|it| !it.is_empty()),
        _ => Some([ir.scalar_bits(constant)?][..].into()),
    }
}

/// The scalar in every lane of a constant.
pub(super) fn splat(ir: &Ir, value: Value) -> Option<Lane> {
    let &[bits] = &*lanes(ir, value)? else { return None };
    Lane::new(ir, ir.type_of(value), bits, 64)
}

/// The constant of type `ty` with these lanes, or with this one lane repeated.
pub(super) fn pack(ir: &mut Ir, ty: Type, lanes: &[u64]) -> Option<Attr> {
    if ir.element_type(ty) == ty {
        return Some(ir.scalar_attr(ty, *lanes.first()?));
    }
    ir.element_count(ty).map(|_| ir.dense_attr(ty, lanes))
}

/// Folds an op to the constant with these lanes.
pub(super) fn fold_to(ir: &mut Ir, op: Op, lanes: &[u64]) -> Option<Folded> {
    pack(ir, result_type(ir, op), lanes).map(Folded::Constant)
}

pub(super) fn is_poison(ir: &Ir, value: Value) -> bool {
    ir.constant_of(value).is_some_and(|constant| ub::is_poison(ir, constant))
}

/// Folds an op with one result.
pub(super) fn fold(ir: &mut Ir, op: Op) -> Option<Folded> {
    ir.result(op)?;
    let spreads_poison = ir.kind(op) != arith::Select && ir.kind(op).dialect != DialectId::Index;
    if spreads_poison && ir.operands(op).iter().any(|&operand| is_poison(ir, operand)) {
        return Some(ub::poison(ir).into());
    }
    let bits = compute(ir, op, 0)?;
    fold_to(ir, op, &bits)
}

/// The lanes of the result with this number, if every operand is a constant.
pub(super) fn compute(ir: &Ir, op: Op, result: usize) -> Option<Bits> {
    let operands: SmallVec<[Bits; 3]> =
        ir.operands(op).iter().map(|&operand| lanes(ir, operand)).collect::<Option<_>>()?;
    let lane = |at: usize| {
        let inputs: Bits = operands.iter().map(|lanes| lanes[at % lanes.len()]).collect();
        let bits = evaluate_with(ir, op, &inputs, 64)?[result];
        is_portable(ir, op, &inputs, bits)?.then_some(bits)
    };
    (0..operands.iter().map(Bits::len).max()?).map(lane).collect()
}

/// Whether the result stands on every target, so that the op need not be left to the device.
fn is_portable(ir: &Ir, op: Op, inputs: &[u64], bits: u64) -> Option<bool> {
    let float = |ty, bits| Lane::new(ir, ty, bits, 64)?.f();
    let (kind, ty) = (ir.kind(op), result_type(ir, op));
    Some(match kind {
        index::CastS | index::CastU if ty != Type::INDEX => {
            evaluate_with(ir, op, inputs, 32)?[0] == bits
        }
        _ if kind.dialect == DialectId::Index => {
            evaluate_with(ir, op, inputs, 32)?[0] == bits & u64::from(u32::MAX)
        }
        arith::TruncF => {
            float(ty, bits)?.total_cmp(&float(operand_type(ir, op, 0), inputs[0])?).is_eq()
        }
        math::AbsF | math::CopySign | math::Ceil | math::Floor | math::RoundEven => true,
        // MLIR leaves these, and the functions of narrow floats, to the device.
        math::Cbrt | math::ClampF | math::Fma | math::FPowI | math::Rsqrt => false,
        _ if kind.dialect == DialectId::Math => float(ty, bits).is_none_or(|result| {
            !result.is_nan() && matches!(ir.element_type(ty), Type::F32 | Type::F64)
        }),
        _ => true,
    })
}
