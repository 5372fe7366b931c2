//! Lowers conversions between number types, and extends emulated integers.

use spirelet_dialect::op;
use spirelet_grammar::FPRoundingMode;
use spirelet_ir::{OpKind, OpState, Type, Value};
use spirelet_sources::arith::RoundingMode;

use crate::conversion::{Lowered, Lowering, one};

/// How an op reads the top bit of its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

pub(crate) fn is_bool(cx: &Lowering, ty: Type) -> bool {
    cx.ir.element_type(ty) == Type::I1
}

pub(super) fn width(cx: &Lowering, ty: Type) -> u32 {
    cx.ir.bit_width(cx.ir.element_type(ty)).unwrap_or_default()
}

/// How many more bits `value` has than the `source` type that it stands for.
pub(crate) fn spare_bits(cx: &Lowering, value: Value, source: Type) -> u32 {
    width(cx, cx.ir.type_of(value)).saturating_sub(width(cx, source))
}

/// An integer whose every bit is as `source` and `sign` say. A boolean becomes an `i32`.
pub(crate) fn widen(cx: &mut Lowering, value: Value, source: Type, sign: Sign) -> Value {
    let ty = cx.ir.type_of(value);
    if is_bool(cx, source) {
        let ty = cx.ir.with_element_type(ty, Type::I32);
        return from_bool(cx, value, ty, sign);
    }
    match (spare_bits(cx, value, source), sign) {
        (0, _) => value,
        (spare, Sign::Signed) => {
            let spare = cx.int(ty, spare.into());
            let at_top = cx.binary(op::ShiftLeftLogical, value, spare);
            cx.binary(op::ShiftRightArithmetic, at_top, spare)
        }
        (_, Sign::Unsigned) => {
            let mask = cx.int(ty, (1 << width(cx, source)) - 1);
            cx.binary(op::BitwiseAnd, value, mask)
        }
    }
}

/// Undoes [`widen`] for a value of the `source` type.
pub(super) fn narrow(cx: &mut Lowering, value: Value, source: Type) -> Value {
    if !is_bool(cx, source) {
        return value;
    }
    let one = cx.int(cx.ir.type_of(value), 1);
    let low_bit = cx.binary(op::BitwiseAnd, value, one);
    cx.compare(op::IEqual, low_bit, one)
}

/// A boolean as an integer of type `ty`.
fn from_bool(cx: &mut Lowering, value: Value, ty: Type, sign: Sign) -> Value {
    let (yes, no) = match sign {
        Sign::Signed => (cx.int(ty, -1), cx.int(ty, 0)),
        Sign::Unsigned => {
            let zero = cx.int(ty, 0);
            (cx.int(ty, 1), zero)
        }
    };
    cx.select(value, yes, no)
}

/// A conversion op, or nothing where emulation has made the two types one.
fn convert(cx: &mut Lowering, kind: OpKind, value: Value, ty: Type) -> Value {
    if cx.ir.type_of(value) == ty { value } else { cx.build(kind, &[value], ty) }
}

/// Extends an integer, or casts between an integer and an index.
pub(super) fn resize(cx: &mut Lowering, sign: Sign) -> Lowered {
    let ([value], source, ty) = (cx.operands()?, cx.source_type(0), cx.result_type()?);
    if cx.ir.as_pointer_type(ty).is_some() {
        return Err("it casts the elements of a memref".into());
    }
    if is_bool(cx, source) {
        return one(from_bool(cx, value, ty, sign));
    }
    if is_bool(cx, ty) {
        return one(narrow(cx, value, ty));
    }
    let value = widen(cx, value, source, sign);
    let kind = match sign {
        _ if width(cx, cx.ir.type_of(value)) == width(cx, ty) => op::Bitcast,
        Sign::Signed => op::SConvert,
        Sign::Unsigned => op::UConvert,
    };
    one(convert(cx, kind, value, ty))
}

pub(super) fn truncate(cx: &mut Lowering) -> Lowered {
    let ([value], ty) = (cx.operands()?, cx.result_type()?);
    one(if is_bool(cx, ty) { narrow(cx, value, ty) } else { convert(cx, op::SConvert, value, ty) })
}

pub(super) fn float_to_float(cx: &mut Lowering) -> Lowered {
    use FPRoundingMode as Mode;
    let ([value], ty) = (cx.operands()?, cx.result_type()?);
    cx.require_float_arithmetic(cx.source_type(0))?;
    cx.require_float_arithmetic(cx.source_result_type())?;
    if cx.ir.type_of(value) == ty {
        return one(value);
    }
    let mut state = OpState::new(op::FConvert).operands([value]);
    if let Some(mode) = RoundingMode::of(cx.ir, cx.op) {
        let mode = match mode {
            RoundingMode::ToNearestEven => Mode::RTE,
            RoundingMode::Downward => Mode::RTN,
            RoundingMode::Upward => Mode::RTP,
            RoundingMode::TowardZero => Mode::RTZ,
            RoundingMode::ToNearestAway => return Err("SPIR-V cannot round ties away".into()),
        };
        state.set_attr("fp_rounding_mode", cx.enumerant(Mode::KIND, mode.0));
    }
    one(cx.value(state, ty))
}

pub(super) fn int_to_float(cx: &mut Lowering, sign: Sign, kind: OpKind) -> Lowered {
    let ([value], source, ty) = (cx.operands()?, cx.source_type(0), cx.result_type()?);
    cx.require_float_arithmetic(cx.source_result_type())?;
    if is_bool(cx, source) {
        let zero = cx.float(ty, 0.0);
        let unit = cx.float(ty, if sign == Sign::Signed { -1.0 } else { 1.0 });
        return one(cx.select(value, unit, zero));
    }
    let value = widen(cx, value, source, sign);
    one(cx.build(kind, &[value], ty))
}

pub(super) fn float_to_int(cx: &mut Lowering, kind: OpKind) -> Lowered {
    let ([value], ty) = (cx.operands()?, cx.result_type()?);
    cx.require_float_arithmetic(cx.source_type(0))?;
    let wide = if is_bool(cx, ty) { cx.ir.with_element_type(ty, Type::I32) } else { ty };
    let value = cx.build(kind, &[value], wide);
    one(narrow(cx, value, ty))
}

pub(super) fn bitcast(cx: &mut Lowering) -> Lowered {
    let ([value], ty) = (cx.operands()?, cx.result_type()?);
    let sides = [(cx.source_type(0), cx.ir.type_of(value)), (cx.source_result_type(), ty)];
    for (source, converted) in sides {
        if cx.ir.type_of(value) != ty && width(cx, source) != width(cx, converted) {
            return Err(cx.refuse(source, "is emulated by a wider type, whose bits differ"));
        }
    }
    one(convert(cx, op::Bitcast, value, ty))
}
