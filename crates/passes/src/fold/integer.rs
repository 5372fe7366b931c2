//! The identities of integer and boolean arithmetic.

use spirelet_dialect::{op, states};
use spirelet_ir::{Ir, Op, OpState, Value};

use super::lanes::{build_splat, each_lane, fold_to, on_lane, pack, splat};
use crate::effects::producer;
use crate::{Folded, Rewriter};

/// The two operands, if every lane of the second is `wanted`.
fn with_right(ir: &Ir, op: Op, wanted: i64) -> Option<[Value; 2]> {
    ir.operands_exactly(op).filter(|&[_, right]| splat(ir, right).is_some_and(|it| it.is(wanted)))
}

/// Such as `x + 0`.
pub(super) fn left_if_right_is<const N: i64>(ir: &mut Ir, op: Op) -> Option<Folded> {
    with_right(ir, op, N).map(|[left, _]| left.into())
}

/// Such as `x * 0`.
pub(super) fn right_if_it_is<const N: i64>(ir: &mut Ir, op: Op) -> Option<Folded> {
    with_right(ir, op, N).map(|[_, right]| right.into())
}

/// Such as `x % 1`.
pub(super) fn constant_if_right_is<const N: i64, const RESULT: u64>(
    ir: &mut Ir,
    op: Op,
) -> Option<Folded> {
    with_right(ir, op, N)?;
    fold_to(ir, op, &[RESULT])
}

/// Such as `x & x`.
pub(super) fn left_if_same(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [left, right] = ir.operands_exactly(op)?;
    (left == right).then_some(left.into())
}

/// Such as `x - x`.
pub(super) fn zero_if_same(ir: &mut Ir, op: Op) -> Option<Folded> {
    left_if_same(ir, op)?;
    fold_to(ir, op, &[0])
}

/// Such as `-(-x)`.
pub(super) fn undo(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [operand] = ir.operands_exactly(op)?;
    let [original] = ir.operands_exactly(producer(ir, operand, ir.kind(op))?)?;
    Some(original.into())
}

/// A mask changes nothing in a zero-extended value if it keeps all the bits that the value had.
pub(super) fn mask_of_widened(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [wide, mask] = ir.operands_exactly(op)?;
    let [narrow] = ir.operands_exactly(producer(ir, wide, op::UConvert)?)?;
    let width = ir.bit_width(ir.element_type(ir.type_of(narrow)))?;
    (splat(ir, mask)?.u().trailing_ones() >= width).then_some(wide.into())
}

/// `x % a % b` is `x % b` when `b` divides `a`.
pub(super) fn skip_inner_modulus(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let [inner, b] = rewriter.operands_exactly(op)?;
    let [x, a] = rewriter.operands_exactly(producer(rewriter, inner, op::UMod)?)?;
    let divides = splat(rewriter, a)?.u().checked_rem(splat(rewriter, b)?.u()) == Some(0);
    divides.then(|| rewriter.modify(op, |ir| ir.set_operand(op, 0, x)))
}

/// `spirv.IAddCarry` of zero, or of two constants.
pub(super) fn add_carry(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    match with_right(rewriter, op, 0) {
        Some(halves) => construct(rewriter, op, halves),
        None => fold_halves(rewriter, op),
    }
}

/// An extended multiplication by zero, an unsigned one by one, or one of two constants.
pub(super) fn multiply_extended(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let [left, right] = rewriter.operands_exactly(op)?;
    let is_signed = rewriter.kind(op) == op::SMulExtended;
    let by_zero = with_right(rewriter, op, 0).is_some();
    if by_zero || (!is_signed && with_right(rewriter, op, 1).is_some()) {
        let ty = rewriter.type_of(right);
        let zero = build_splat(&mut rewriter.before(op), ty, 0);
        return construct(rewriter, op, [if by_zero { zero } else { left }, zero]);
    }
    fold_halves(rewriter, op)
}

fn construct(rewriter: &mut Rewriter<'_>, op: Op, halves: [Value; 2]) -> Option<()> {
    rewriter.replace_with(op, OpState::new(op::CompositeConstruct).operands(halves));
    Some(())
}

/// Replaces `op` with the low and high halves of its result, if its operands are constants.
fn fold_halves(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (half, pair) = (rewriter.operand_types(op).next()?, rewriter.result_type(op)?);
    let lanes =
        |at| each_lane(rewriter, op, |it| on_lane(rewriter, op, it, &[half; 2])?.get(at).copied());
    let [low, high] = [lanes(0)?, lanes(1)?];
    let halves = [pack(rewriter.ir, half, &low)?, pack(rewriter.ir, half, &high)?];
    // MLIR cannot read a constant struct, so the pair is filled in member by member.
    let mut builder = rewriter.before(op);
    let [low, high] =
        halves.map(|it| builder.value(OpState::new(op::Constant).attr("value", it), half));
    let empty = builder.simple(op::Undef, &[], pair);
    let whole = [(low, 0), (high, 1)].into_iter().fold(empty, |whole, (half, index)| {
        let state = states::insert(&mut builder, half, whole, index);
        builder.value(state, pair)
    });
    rewriter.replace(op, &[whole]);
    Some(())
}
