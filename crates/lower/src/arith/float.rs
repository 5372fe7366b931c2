//! Lowers the float ops whose edge values need more than one SPIR-V op.

use spirelet_dialect::op::{self, cl, gl};
use spirelet_grammar::Capability;
use spirelet_ir::{Type, Value};
use spirelet_sources::arith::FastMath;

use super::assumes_no_nan;
use crate::conversion::{Lowered, Lowering, one};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extreme {
    Min,
    Max,
}

/// The extended instruction. GLSL's is undefined for NaN, and OpenCL's passes over a NaN.
fn extreme(cx: &mut Lowering, which: Extreme) -> Lowered<[Value; 3]> {
    cx.require_float_arithmetic(cx.source_type(0))?;
    let [left, right] = cx.operands()?;
    let kind = match which {
        Extreme::Min => cx.pick(gl::FMin, cl::fmin),
        Extreme::Max => cx.pick(gl::FMax, cl::fmax),
    };
    Ok([left, right, cx.binary(kind, left, right)])
}

/// `result`, unless an operand is NaN: then the value given for that operand.
fn unless_nan(cx: &mut Lowering, result: Value, operands: [Value; 2], then: [Value; 2]) -> Value {
    if assumes_no_nan(cx) {
        return result;
    }
    let [left_is_nan, right_is_nan] = operands.map(|value| cx.test(op::IsNan, value));
    let result = cx.select(left_is_nan, then[0], result);
    cx.select(right_is_nan, then[1], result)
}

/// `minnumf` and `maxnumf`: a NaN gives way to the other operand.
pub(super) fn extreme_number(cx: &mut Lowering, which: Extreme) -> Lowered {
    let [left, right, result] = extreme(cx, which)?;
    if cx.has(Capability::Kernel) {
        return one(result);
    }
    one(unless_nan(cx, result, [left, right], [right, left]))
}

/// `minimumf` and `maximumf`, but for the sign of a zero.
pub(crate) fn extreme_of_any_zero(cx: &mut Lowering, which: Extreme) -> Lowered {
    let [left, right, result] = extreme(cx, which)?;
    one(unless_nan(cx, result, [left, right], [left, right]))
}

/// `minimumf` and `maximumf`: a NaN wins, and -0 is less than +0.
pub(super) fn extreme_or_nan(cx: &mut Lowering, which: Extreme) -> Lowered {
    let [left, right, mut result] = extreme(cx, which)?;
    if !FastMath::of(cx.ir, cx.op).has(FastMath::NSZ) {
        let (if_negative, otherwise) =
            if which == Extreme::Min { (left, right) } else { (right, left) };
        let is_negative = has_sign_bit(cx, left);
        let tie_break = cx.select(is_negative, if_negative, otherwise);
        let is_tie = cx.compare(op::FOrdEqual, left, right);
        result = cx.select(is_tie, tie_break, result);
    }
    one(unless_nan(cx, result, [left, right], [left, right]))
}

/// Goes through `f32`, since the target may have no integer as wide as the float.
pub(crate) fn has_sign_bit(cx: &mut Lowering, mut value: Value) -> Value {
    let ty = cx.ir.type_of(value);
    let [single, word] = [Type::F32, Type::I32].map(|it| cx.ir.with_element_type(ty, it));
    if ty != single {
        value = cx.build(op::FConvert, &[value], single);
    }
    let bits = cx.build(op::Bitcast, &[value], word);
    let zero = cx.int(word, 0);
    cx.compare(op::SLessThan, bits, zero)
}
