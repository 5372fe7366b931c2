//! The algebra of `arith`, `index` and `complex` ops whose operands are not all constant.

use spirelet_eval::Lane;
use spirelet_ir::{Attr, Ir, Op, OpKind, OpState, Type, Value};
use spirelet_passes::lanes::{fold_to, pack, splat};
use spirelet_passes::{Fold, Folded, Pattern, Rewriter};

use super::constants::{compute, is_poison};
use super::{Table, cast_from, inputs, producer, same_type, skip_inner};
use crate::arith::{self, IntPredicate, Overflow};
use crate::evaluate::evaluate;
use crate::shapes::{operand_type, result_type};
use crate::{complex, index};

pub(super) const FOLDS: Table<Fold> = rows! {
    arith::AddI | arith::SubI | arith::OrI | arith::XOrI | arith::MaxUI | arith::ShLI
        | arith::ShRSI | arith::ShRUI | index::Add | index::Sub =>
        |ir, op| keep_left(ir, op, is_zero),
    arith::MulI | arith::DivSI | arith::DivUI | arith::CeilDivSI | arith::CeilDivUI
        | arith::FloorDivSI | index::Mul => |ir, op| keep_left(ir, op, |c| c.u() == 1),
    arith::AndI | arith::MinUI => |ir, op| keep_left(ir, op, |c| c.s() == -1),
    arith::MaxSI => |ir, op| keep_left(ir, op, is_least),
    arith::MinSI => |ir, op| keep_left(ir, op, is_greatest),
    arith::AddF => |ir, op| keep_left(ir, op, is_least),
    arith::SubF => |ir, op| keep_left(ir, op, is_zero),
    arith::MulF | arith::DivF => |ir, op| keep_left(ir, op, |c| c.f() == 1.0),
    arith::MaximumF => |ir, op| keep_left(ir, op, |c| c.f() == f64::NEG_INFINITY),
    arith::MinimumF => |ir, op| keep_left(ir, op, |c| c.f() == f64::INFINITY),
    arith::MaxNumF | arith::MinNumF => |ir, op| keep_left(ir, op, is_nan),

    arith::MulI | arith::AndI | arith::MinUI | index::Mul => |ir, op| keep_right(ir, op, is_zero),
    arith::OrI | arith::MaxUI => |ir, op| keep_right(ir, op, |c| c.s() == -1),
    arith::MaxSI => |ir, op| keep_right(ir, op, is_greatest),
    arith::MinSI => |ir, op| keep_right(ir, op, is_least),
    arith::RemSI | arith::RemUI => |ir, op| {
        keep_left(ir, op, |c| c.u() == 1).and_then(|_| fold_to(ir, op, &[0]))
    },

    arith::AndI | arith::OrI | arith::MaxSI | arith::MaxUI | arith::MinSI | arith::MinUI
        | arith::MaximumF | arith::MinimumF | arith::MaxNumF | arith::MinNumF =>
        |ir, op| repeated(ir, op).map(Folded::Value),
    arith::SubI | arith::XOrI => |ir, op| repeated(ir, op).and_then(|_| fold_to(ir, op, &[0])),
    arith::AddI => |ir, op| undo_either(ir, op, arith::SubI),
    arith::XOrI => |ir, op| undo_either(ir, op, arith::XOrI),
    arith::SubI => |ir, op| undo(ir, ir.operands_exactly(op)?, arith::AddI),
    arith::DivSI => |ir, op| undo_product(ir, op, Overflow::NSW),
    arith::DivUI => |ir, op| undo_product(ir, op, Overflow::NUW),
    arith::NegF | complex::Neg | complex::Conj =>
        |ir, op| inputs(ir, ir.operands(op)[0], ir.kind(op)).map(|[source]| source.into()),

    arith::Bitcast => same_type,
    arith::ExtSI | arith::ExtUI | arith::TruncI => skip_inner,
    arith::TruncI => |ir, op| narrow_widened(ir, op, &[arith::ExtSI, arith::ExtUI]),
    arith::TruncF => |ir, op| narrow_widened(ir, op, &[arith::ExtF]),
    arith::CmpI | index::Cmp => compare_with_itself,
    arith::CmpI => test_boolean,
    arith::CmpI => move_constant_right,
    arith::CmpF => compare_with_nan,
    arith::Select => select,

    complex::Re => |ir, op| complex_part(ir, op, 0),
    complex::Im => |ir, op| complex_part(ir, op, 1),
    complex::Create => |ir, op| {
        let [real, imaginary] = ir.operands_exactly(op)?;
        let [whole] = inputs(ir, real, complex::Re)?;
        (inputs(ir, imaginary, complex::Im)? == [whole]).then_some(whole.into())
    },
};

pub(super) const PATTERNS: Table<Pattern> = rows! {
    arith::AddI | arith::MulI | arith::AndI | arith::OrI | arith::XOrI | index::Add | index::Mul =>
        merge_constants,
    arith::AddUIExtended | arith::MulSIExtended | arith::MulUIExtended => compute_both_results,
    arith::AddUIExtended => |rewriter, op| drop_second_result(rewriter, op, arith::AddI),
    arith::MulSIExtended | arith::MulUIExtended =>
        |rewriter, op| drop_second_result(rewriter, op, arith::MulI),
    arith::Bitcast => |rewriter, op| {
        let [source] = inputs(rewriter, rewriter.operands(op)[0], arith::Bitcast)?;
        rewriter.modify(op, |ir| ir.set_operand(op, 0, source));
        Some(())
    },
};

fn is_zero(constant: Lane) -> bool {
    constant.u() == 0
}

fn is_nan(constant: Lane) -> bool {
    constant.ty.format().is_some() && constant.f().is_nan()
}

/// Whether it is the least signed integer, or else the float -0.
fn is_least(constant: Lane) -> bool {
    constant.u() == constant.ty.sign_bit()
}

fn is_greatest(constant: Lane) -> bool {
    constant.u() == constant.ty.sign_bit() - 1
}

/// The left operand, if the right one is a constant that passes the test.
fn keep_left(ir: &Ir, op: Op, test: fn(Lane) -> bool) -> Option<Folded> {
    let [left, right] = ir.operands_exactly(op)?;
    test(splat(ir, right)?).then_some(left.into())
}

/// The right operand, if it is a constant that passes the test.
fn keep_right(ir: &Ir, op: Op, test: fn(Lane) -> bool) -> Option<Folded> {
    keep_left(ir, op, test).map(|_| ir.operands(op)[1].into())
}

/// The operand of an op that has the same one twice.
fn repeated(ir: &Ir, op: Op) -> Option<Value> {
    ir.operands_exactly(op).filter(|[left, right]| left == right).map(|[left, _]| left)
}

/// `a`, where `whole` is `a` combined with `part` by an op of the kind `inner`.
fn undo(ir: &Ir, [whole, part]: [Value; 2], inner: OpKind) -> Option<Folded> {
    match inputs(ir, whole, inner)? {
        [a, b] if b == part => Some(a.into()),
        [b, a] if b == part && inner != arith::SubI => Some(a.into()),
        _ => None,
    }
}

fn undo_either(ir: &Ir, op: Op, inner: OpKind) -> Option<Folded> {
    let [left, right] = ir.operands_exactly(op)?;
    undo(ir, [left, right], inner).or_else(|| undo(ir, [right, left], inner))
}

fn undo_product(ir: &Ir, op: Op, promise: Overflow) -> Option<Folded> {
    let product = producer(ir, ir.operands(op)[0], arith::MulI)?;
    undo(ir, ir.operands_exactly(op)?, arith::MulI)
        .filter(|_| Overflow::of(ir, product).has(promise))
}

/// Narrowing a widened value to its old width or less needs no widening.
fn narrow_widened(ir: &mut Ir, op: Op, widenings: &[OpKind]) -> Option<Folded> {
    let [source] = widenings.iter().find_map(|&kind| inputs(ir, ir.operands(op)[0], kind))?;
    let (from, to) = (ir.type_of(source), result_type(ir, op));
    let width = |ty| ir.bit_width(ir.element_type(ty));
    if from == to || width(from) > width(to) { cast_from(ir, op, source) } else { None }
}

fn compare_with_itself(ir: &mut Ir, op: Op) -> Option<Folded> {
    repeated(ir, op)?;
    fold_to(ir, op, &evaluate(ir, op, &[0, 0])?)
}

/// Asking whether a boolean, widened or not, is set gives that boolean.
fn test_boolean(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [left, right] = ir.operands_exactly(op)?;
    let widened = || [arith::ExtSI, arith::ExtUI].into_iter().find_map(|it| inputs(ir, left, it));
    let tested = match (IntPredicate::of(ir, op)?, splat(ir, right)?.u()) {
        (IntPredicate::Ne, 0) => widened().map_or(left, |[source]| source),
        (IntPredicate::Eq, 1) => left,
        _ => return None,
    };
    (ir.type_of(tested) == result_type(ir, op)).then_some(tested.into())
}

fn move_constant_right(ir: &mut Ir, op: Op) -> Option<Folded> {
    use IntPredicate::*;
    let [left, right] = ir.operands_exactly(op)?;
    ir.constant_of(left).filter(|_| ir.constant_of(right).is_none())?;
    let mirrored =
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][IntPredicate::of(ir, op)? as usize];
    let predicate = ir.int_attr(Type::I64, mirrored as u32);
    ir.set_attr(op, "predicate", predicate);
    ir.swap_operands(op);
    Some(Folded::InPlace)
}

fn compare_with_nan(ir: &mut Ir, op: Op) -> Option<Folded> {
    let nan = ir.operands(op).iter().find_map(|&it| splat(ir, it).filter(|&it| is_nan(it)))?;
    fold_to(ir, op, &evaluate(ir, op, &[nan.bits; 2])?)
}

fn select(ir: &mut Ir, op: Op) -> Option<Folded> {
    let [condition, yes, no] = ir.operands_exactly(op)?;
    let is_equality = |comparison| {
        let compared = ir.operands(comparison);
        IntPredicate::of(ir, comparison).filter(|_| compared == [yes, no] || compared == [no, yes])
    };
    let equality = producer(ir, condition, arith::CmpI).and_then(is_equality);
    let is_itself = [yes, no].map(|it| ir.constant_of(it)) == [Some(Attr::TRUE), Some(Attr::FALSE)];
    let chosen = match splat(ir, condition) {
        Some(known) => [no, yes][known.u() as usize],
        None if is_poison(ir, yes) || equality == Some(IntPredicate::Eq) => no,
        None if yes == no || is_poison(ir, no) || equality == Some(IntPredicate::Ne) => yes,
        None if is_itself => condition,
        None => return None,
    };
    Some(chosen.into())
}

fn complex_part(ir: &Ir, op: Op, part: usize) -> Option<Folded> {
    let whole = ir.operands(op)[0];
    match ir.constant_of(whole).and_then(|constant| ir.as_array(constant)) {
        Some(parts) => parts.get(part).copied().map(Folded::Constant),
        None => inputs::<2>(ir, whole, complex::Create).map(|parts| parts[part].into()),
    }
}

/// `(x + 1) + 2` is `x + 3`, and so for each associative op.
fn merge_constants(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (kind, ty) = (rewriter.kind(op), operand_type(rewriter, op, 0));
    let [inner, second] = rewriter.operands_exactly(op)?;
    let [variable, first] = inputs(rewriter, inner, kind)?;
    let constants = [splat(rewriter, first)?, splat(rewriter, second)?].map(|it| it.u());
    let merged = evaluate(rewriter, op, &constants)?;
    let merged = pack(rewriter.ir, ty, &merged)?;
    let constant = OpState::new(rewriter.kind(rewriter.defining_op(second)?)).attr("value", merged);
    let constant = rewriter.before(op).value(constant, ty);
    rewriter.replace_with(op, OpState::new(kind).operands([variable, constant]));
    Some(())
}

fn compute_both_results(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let mut constants = Vec::new();
    for (number, result) in rewriter.results(op).enumerate() {
        let (ty, bits) = (rewriter.type_of(result), compute(rewriter, op, number)?);
        constants.push(pack(rewriter.ir, ty, &bits)?);
    }
    let mut builder = rewriter.before(op);
    let values: Vec<_> =
        constants.into_iter().map(|it| arith::constant(&mut builder, it)).collect();
    rewriter.replace(op, &values);
    Some(())
}

/// An extended op whose carry or high half is unused is the plain op.
fn drop_second_result(rewriter: &mut Rewriter<'_>, op: Op, plain: OpKind) -> Option<()> {
    rewriter.results(op).nth(1).filter(|&second| rewriter.is_unused(second))?;
    let (operands, ty) = (rewriter.operands_exactly::<2>(op)?, result_type(rewriter, op));
    let value = rewriter.before(op).simple(plain, &operands, ty);
    rewriter.replace(op, &[value]);
    Some(())
}
