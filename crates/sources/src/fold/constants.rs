//! Computing ops whose operands are all constant.

use spirelet_ir::{DialectId, Ir, Op, Type, Value};
use spirelet_passes::Folded;
use spirelet_passes::lanes::{Bits, each_lane, fold_to, lane_type};

use crate::evaluate::evaluate_with;
use crate::shapes::{operand_type, result_type};
use crate::{arith, index, math, ub};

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
    each_lane(ir, op, |inputs| {
        let bits = evaluate_with(ir, op, inputs, 64)?[result];
        is_portable(ir, op, inputs, bits)?.then_some(bits)
    })
}

/// Whether the result stands on every target, so that the op need not be left to the device.
fn is_portable(ir: &Ir, op: Op, inputs: &[u64], bits: u64) -> Option<bool> {
    let float = |ty, bits| Some(lane_type(ir, ty, 64)?.format()?.decode(bits));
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
