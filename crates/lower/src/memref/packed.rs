//! Elements that memory holds in another form: in a wider type, or packed into 32-bit words with
//! the first in the lowest bits.

use spirelet_dialect::op;
use spirelet_grammar::{FPRoundingMode, StorageClass};
use spirelet_ir::{OpKind, OpState, Signedness, Type, Value};

use super::address::{ElementAddress, Memory};
use super::atomic::atomic;
use crate::conversion::{Lowered, Lowering};

pub(super) fn load(
    cx: &mut Lowering,
    memory: &Memory,
    address: ElementAddress,
    ty: Type,
) -> Lowered<Value> {
    require_integer_words(cx, memory)?;
    let pointer = cx.pointer(memory, address);
    let state = cx.access(OpState::new(op::Load).operands([pointer]))?;
    let word = cx.value(state, memory.stored);
    let position = bit_position(cx, memory, address);
    let shifted = fold(cx, op::ShiftRightArithmetic, word, position);
    let mask = mask(cx, memory);
    let bits = fold(cx, op::BitwiseAnd, shifted, mask);
    let spare = cx.int(memory.stored, (memory.stored_bits - memory.scalar_bits).into());
    let at_top = fold(cx, op::ShiftLeftLogical, bits, spare);
    let value = fold(cx, op::ShiftRightArithmetic, at_top, spare);
    if ty != Type::I1 {
        return Ok(change_width(cx, value, ty));
    }
    let unit = cx.int(memory.stored, 1);
    Ok(cx.compare(op::IEqual, value, unit))
}

/// Other invocations may be writing the rest of a shared word, so its bits are cleared and then
/// set by atomics.
pub(super) fn store(
    cx: &mut Lowering,
    memory: &Memory,
    address: ElementAddress,
    value: Value,
) -> Lowered<()> {
    require_integer_words(cx, memory)?;
    let position = bit_position(cx, memory, address);
    let mask = mask(cx, memory);
    let own_bits = fold(cx, op::ShiftLeftLogical, mask, position);
    let other_bits = cx.fold_build(op::Not, &[own_bits], memory.stored);
    let mut bits = to_stored(cx, value, memory.stored);
    if cx.ir.type_of(value) != Type::I1 {
        bits = fold(cx, op::BitwiseAnd, bits, mask);
    }
    let bits = fold(cx, op::ShiftLeftLogical, bits, position);
    let pointer = cx.pointer(memory, address);
    if matches!(memory.class, StorageClass::Function | StorageClass::Private) {
        let word = cx.load(pointer)?;
        let cleared = cx.binary(op::BitwiseAnd, word, other_bits);
        let word = cx.binary(op::BitwiseOr, cleared, bits);
        cx.store(pointer, word);
    } else {
        atomic(cx, op::AtomicAnd, pointer, other_bits)?;
        atomic(cx, op::AtomicOr, pointer, bits)?;
    }
    Ok(())
}

/// Floats and vectors are packed into wider floats and vectors, which atomics cannot change.
fn require_integer_words(cx: &Lowering, memory: &Memory) -> Lowered<()> {
    cx.ir.as_int_type(memory.stored).map(drop).ok_or_else(|| memory.refuse_packed(cx))
}

/// Where in its word the element starts.
fn bit_position(cx: &mut Lowering, memory: &Memory, address: ElementAddress) -> Value {
    let per_word = cx.int(cx.index_type(), memory.per_word());
    let width = cx.int(cx.index_type(), memory.scalar_bits.into());
    let slot = fold(cx, op::UMod, address.index, per_word);
    fold(cx, op::IMul, slot, width)
}

fn mask(cx: &mut Lowering, memory: &Memory) -> Value {
    cx.int(memory.stored, (1 << memory.scalar_bits) - 1)
}

fn fold(cx: &mut Lowering, kind: OpKind, left: Value, right: Value) -> Value {
    cx.fold_build(kind, &[left, right], cx.ir.type_of(left))
}

/// A value as the type that memory holds. A boolean is 0 or 1.
pub(super) fn to_stored(cx: &mut Lowering, value: Value, stored: Type) -> Value {
    let [from, to] = [cx.ir.type_of(value), stored].map(|ty| cx.ir.element_type(ty));
    if (from, to) == (Type::F32, Type::F16) {
        // With no mode, a device may round toward zero.
        let mode = cx.enumerant(FPRoundingMode::KIND, FPRoundingMode::RTE.0);
        let state = OpState::new(op::FConvert).operands([value]).attr("fp_rounding_mode", mode);
        return cx.value(state, stored);
    } else if cx.ir.type_of(value) != Type::I1 {
        return change_width(cx, value, stored);
    }
    let [zero, unit] = [0, 1].map(|number| cx.int(stored, number));
    cx.fold_build(op::Select, &[value, unit, zero], stored)
}

/// A target may compute with a type that it cannot store, or the reverse.
pub(super) fn change_width(cx: &mut Lowering, value: Value, ty: Type) -> Value {
    match cx.ir.as_int_type(cx.ir.element_type(ty)) {
        _ if cx.ir.type_of(value) == ty => value,
        Some((_, Signedness::Signed)) => cx.build(op::SConvert, &[value], ty),
        Some(_) => cx.build(op::UConvert, &[value], ty),
        None => cx.build(op::FConvert, &[value], ty),
    }
}
