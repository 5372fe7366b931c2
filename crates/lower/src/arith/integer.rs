//! Lowers integer arithmetic.

use smallvec::smallvec;
use spirelet_dialect::op::{self, cl, gl};
use spirelet_grammar::{Capability, Extension};
use spirelet_ir::{Attr, Member, OpKind, OpState, SpirvType, StructBody, Value};
use spirelet_sources::arith::Overflow;

use super::casts::{Sign, is_bool, narrow, spare_bits, widen, width};
use crate::conversion::{Lowered, Lowering, one};

/// Both operands, extended to the whole of the type that holds them.
pub(super) fn widened(cx: &mut Lowering, sign: Sign) -> Lowered<[Value; 2]> {
    let source = cx.source_type(0);
    Ok(cx.operands()?.map(|value| widen(cx, value, source, sign)))
}

/// Whether the operands are booleans, or narrower than the type that holds them.
fn is_emulated(cx: &Lowering) -> bool {
    let source = cx.source_type(0);
    is_bool(cx, source) || cx.inputs.iter().any(|&value| spare_bits(cx, value, source) > 0)
}

fn finish(cx: &mut Lowering, value: Value) -> Lowered {
    one(narrow(cx, value, cx.source_type(0)))
}

/// One op on the extended operands.
pub(super) fn plain(cx: &mut Lowering, sign: Sign, kind: OpKind) -> Lowered {
    let [left, right] = widened(cx, sign)?;
    let result = cx.binary(kind, left, right);
    finish(cx, result)
}

/// An op whose low bits depend only on the low bits of its operands.
pub(super) fn wrapping(cx: &mut Lowering, kind: OpKind) -> Lowered {
    if is_bool(cx, cx.source_type(0)) {
        return plain(cx, Sign::Unsigned, kind);
    }
    let [left, right] = cx.operands()?;
    let mut state = OpState::new(kind).operands([left, right]);
    let can_promise = cx.env.vce.extensions.contains(Extension::SPV_KHR_no_integer_wrap_decoration);
    if can_promise && !is_emulated(cx) {
        let flags = Overflow::of(cx.ir, cx.op);
        for (flag, name) in [(Overflow::NSW, "no_signed_wrap"), (Overflow::NUW, "no_unsigned_wrap")]
        {
            state.set_attr(name, flags.has(flag).then_some(Attr::UNIT));
        }
    }
    one(cx.value(state, cx.ir.type_of(left)))
}

/// Every bit of the distance counts, so an emulated one is extended.
pub(super) fn shift_left(cx: &mut Lowering) -> Lowered {
    if is_emulated(cx) {
        plain(cx, Sign::Unsigned, op::ShiftLeftLogical)
    } else {
        wrapping(cx, op::ShiftLeftLogical)
    }
}

pub(super) fn bitwise(cx: &mut Lowering, on_integers: OpKind, on_booleans: OpKind) -> Lowered {
    cx.elementwise(if is_bool(cx, cx.source_type(0)) { on_booleans } else { on_integers })
}

/// Vulkan leaves `OpSRem` undefined for negative operands, so this divides the magnitudes.
pub(super) fn signed_remainder(cx: &mut Lowering) -> Lowered {
    let [left, right] = widened(cx, Sign::Signed)?;
    let ty = cx.ir.type_of(left);
    let abs = if cx.has(Capability::Shader) { gl::SAbs } else { cx.pick(gl::SAbs, cl::s_abs) };
    let [dividend, divisor] = [left, right].map(|value| cx.unary(abs, value));
    let magnitude = cx.binary(op::UMod, dividend, divisor);
    let is_own_magnitude = cx.compare(op::IEqual, left, dividend);
    let negated = cx.unary(op::SNegate, magnitude);
    let remainder = cx.select(is_own_magnitude, magnitude, negated);
    // MLIR stops here, but the least integer is its own magnitude too.
    let least = cx.int(ty, -1 << (width(cx, ty).max(1) - 1));
    let is_least = cx.compare(op::IEqual, left, least);
    let remainder = cx.select(is_least, negated, remainder);
    finish(cx, remainder)
}

pub(super) fn unsigned_ceiling(cx: &mut Lowering) -> Lowered {
    let operands = widened(cx, Sign::Unsigned)?;
    let (quotient, is_inexact) = divide(cx, op::UDiv, operands);
    step_if(cx, is_inexact, op::IAdd, quotient)
}

/// Division rounds toward zero. An inexact quotient takes a `step` if its sign passes `test`.
pub(super) fn rounded_division(cx: &mut Lowering, test: OpKind, step: OpKind) -> Lowered {
    let [left, right] = widened(cx, Sign::Signed)?;
    let (quotient, is_inexact) = divide(cx, op::SDiv, [left, right]);
    let sign = cx.binary(op::BitwiseXor, left, right);
    let zero = cx.int(cx.ir.type_of(sign), 0);
    let has_sign = cx.compare(test, sign, zero);
    let is_off = cx.binary(op::LogicalAnd, is_inexact, has_sign);
    step_if(cx, is_off, step, quotient)
}

/// The quotient, and whether it leaves a remainder.
fn divide(cx: &mut Lowering, kind: OpKind, [left, right]: [Value; 2]) -> (Value, Value) {
    let quotient = cx.binary(kind, left, right);
    let product = cx.binary(op::IMul, quotient, right);
    (quotient, cx.compare(op::INotEqual, product, left))
}

fn step_if(cx: &mut Lowering, condition: Value, step: OpKind, value: Value) -> Lowered {
    let unit = cx.int(cx.ir.type_of(value), 1);
    let stepped = cx.binary(step, value, unit);
    let result = cx.select(condition, stepped, value);
    finish(cx, result)
}

pub(super) fn add_extended(cx: &mut Lowering) -> Lowered {
    let [sum, carry] = halves(cx, Sign::Unsigned, op::IAddCarry, op::IAdd)?;
    let unit = cx.int(cx.ir.type_of(carry), 1);
    let overflows = cx.compare(op::IEqual, carry, unit);
    Ok(smallvec![narrow(cx, sum, cx.source_type(0)), overflows])
}

pub(super) fn multiply_extended(cx: &mut Lowering, sign: Sign, kind: OpKind) -> Lowered {
    let halves = halves(cx, sign, kind, op::IMul)?;
    Ok(halves.into_iter().map(|half| narrow(cx, half, cx.source_type(0))).collect())
}

/// The low and high half of a result. Where an emulating type has room for both, `plain` will do.
fn halves(cx: &mut Lowering, sign: Sign, extended: OpKind, plain: OpKind) -> Lowered<[Value; 2]> {
    let [left, right] = widened(cx, sign)?;
    let (ty, bits) = (cx.ir.type_of(left), width(cx, cx.source_type(0)));
    let above = |cx: &mut Lowering, low| {
        let distance = cx.int(ty, bits.into());
        cx.binary(op::ShiftRightLogical, low, distance)
    };
    if is_emulated(cx) && (plain == op::IAdd || 2 * bits <= width(cx, ty)) {
        let whole = cx.binary(plain, left, right);
        return Ok([whole, above(cx, whole)]);
    }
    let members = [Member::new(ty), Member::new(ty)].into();
    let pair = cx.ir.spirv_type(SpirvType::Struct(StructBody { members, ..StructBody::default() }));
    let pair = cx.build(extended, &[left, right], pair);
    let [low, mut high] = [0, 1].map(|index| cx.extract(pair, index));
    if is_emulated(cx) {
        let (rest, spare) = (above(cx, low), cx.int(ty, (width(cx, ty) - bits).into()));
        high = cx.binary(op::ShiftLeftLogical, high, spare);
        high = cx.binary(op::BitwiseOr, high, rest);
    }
    Ok([low, high])
}
