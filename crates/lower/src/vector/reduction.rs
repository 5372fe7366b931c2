//! Lowers `vector.reduction` to a chain of the `arith` op that combines two lanes.

use smallvec::smallvec;
use spirelet_dialect::op;
use spirelet_ir::Value;
use spirelet_sources::{Reduction, arith};

use super::lanes::split;
use crate::arith::lower_as;
use crate::conversion::{Lowered, Lowering, ValueList, one};

pub(super) fn lower(cx: &mut Lowering) -> Lowered {
    let ([vector], ty) = (cx.operands()?, cx.result_type()?);
    let kind = Reduction::of(cx.ir, cx.op).ok_or("it has no kind")?;
    let is_float = cx.ir.as_float_type(cx.source_result_type()).is_some();
    let mut terms = ValueList::from_slice(&cx.inputs[1..]);
    if kind == Reduction::Add && is_float {
        cx.require_float_arithmetic(cx.source_result_type())?;
        terms.push(if cx.ir.type_of(vector) == ty { vector } else { sum(cx, vector)? });
    } else {
        terms.insert_many(0, split(cx, vector));
    }
    let mut total = terms[0];
    for &term in &terms[1..] {
        cx.inputs = smallvec![total, term];
        total = lower_as(cx, kind.op(is_float))?[0];
    }
    one(total)
}

/// The sum of a vector of floats: a dot product of its two factors, or else of it and ones.
fn sum(cx: &mut Lowering, vector: Value) -> Lowered<Value> {
    let ty = cx.ir.type_of(vector);
    let maker = cx.ir.defining_op(vector);
    let factors = match maker.filter(|&op| [arith::MulF, op::FMul].contains(&cx.ir.kind(op))) {
        Some(product) => cx.converted_operands(product)?,
        None => smallvec![vector, cx.float(ty, 1.0)],
    };
    Ok(cx.build(op::Dot, &factors, cx.ir.element_type(ty)))
}
