//! Which of the evaluator's primitives each `arith`, `math` and `index` op is.

use smallvec::{SmallVec, smallvec};
use spirelet_eval::Primitive::{self, *};
use spirelet_eval::{Lane, LaneType, Modifiers, Operation, Rounding};
use spirelet_ir::{Ir, Op, OpKind};
use spirelet_passes::lanes::lane_type;

use crate::arith::{self, FloatPredicate, IntPredicate, RoundingMode};
use crate::shapes::result_type;
use crate::{index, math};

/// The bits of each result of an op on one lane, given the bits of each operand's lane.
///
/// An `index` has 64 bits. There is no answer for an op of another dialect, or where the op's
/// result is undefined, as for a division by zero.
pub fn evaluate(ir: &Ir, op: Op, operands: &[u64]) -> Option<SmallVec<[u64; 2]>> {
    evaluate_with(ir, op, operands, 64)
}

/// [`evaluate`] on a target whose `index` has the given width.
pub(crate) fn evaluate_with(
    ir: &Ir,
    op: Op,
    operands: &[u64],
    index_width: u32,
) -> Option<SmallVec<[u64; 2]>> {
    let &(_, meaning) = MEANINGS.iter().find(|row| row.0 == ir.kind(op))?;
    let lane = |ty, bits| {
        let lane = Lane::new(lane_type(ir, ty, index_width)?, bits);
        let is_foreign =
            ir.as_float_type(ir.element_type(ty)).is_some() && lane.ty.format().is_none();
        (!is_foreign || matches!(meaning, Is(FNegate | FAbs | CopySign | UConvert | Select)))
            .then_some(lane)
    };
    let lanes: SmallVec<[Lane; 3]> = ir
        .operand_types(op)
        .zip(operands)
        .map(|(ty, &bits)| lane(ty, bits))
        .collect::<Option<_>>()?;
    let out = lane(result_type(ir, op), 0)?;
    let all @ [a, b, c] = [0, 1, 2].map(|at| lanes.get(at).copied().unwrap_or(out));
    let rounding =
        if ir.kind(op) == arith::TruncF { rounding_of(ir, op) } else { Rounding::Unstated };
    let apply = |primitive, operands: [Lane; 3]| {
        let modifiers = Modifiers { rounding, ..Default::default() };
        let operation =
            Operation { primitive, inputs: operands.map(|it| it.ty), result: out.ty, modifiers };
        let bits = operands.map(|it| it.bits);
        // Float functions follow IEEE 754 here, which gives them a result for every operand.
        (out.ty.format().is_some() || operation.is_defined(bits)).then(|| operation.apply(bits))
    };
    Some(match meaning {
        Is(primitive) => smallvec![apply(primitive, all)?],
        Both(first, second) => smallvec![apply(first, all)?, apply(second, all)?],
        // The least integer divided by -1 overflows, but the remainder does not.
        Remainder => smallvec![if b.is(-1) { 0 } else { apply(SRem, all)? }],
        SumAndCarry => {
            let sum = Lane { bits: apply(IAdd, all)?, ..out };
            smallvec![sum.bits, holds(ULess, sum, a).into()]
        }
        Clamp => {
            smallvec![apply(FMaximum, [Lane { bits: apply(FMinimum, [a, c, c])?, ..out }, b, b])?]
        }
        IntComparison => smallvec![compare_ints(IntPredicate::of(ir, op)?, a, b).into()],
        FloatComparison => smallvec![compare_floats(FloatPredicate::of(ir, op)?, a, b).into()],
        IndexWidth => smallvec![index_width.into()],
    })
}

fn rounding_of(ir: &Ir, op: Op) -> Rounding {
    match RoundingMode::of(ir, op) {
        None | Some(RoundingMode::ToNearestEven) => Rounding::NearestEven,
        Some(RoundingMode::ToNearestAway) => Rounding::NearestAway,
        Some(RoundingMode::TowardZero) => Rounding::TowardZero,
        Some(RoundingMode::Upward) => Rounding::Upward,
        Some(RoundingMode::Downward) => Rounding::Downward,
    }
}

fn holds(comparison: Primitive, a: Lane, b: Lane) -> bool {
    comparison.between(a.ty, LaneType::Bool).apply([a.bits, b.bits, 0]) != 0
}

fn compare_ints(predicate: IntPredicate, a: Lane, b: Lane) -> bool {
    use IntPredicate::*;
    match predicate {
        Eq | Ne => holds(IEqual, a, b) == (predicate == Eq),
        Slt | Sge => holds(SLess, a, b) == (predicate == Slt),
        Sgt | Sle => holds(SLess, b, a) == (predicate == Sgt),
        Ult | Uge => holds(ULess, a, b) == (predicate == Ult),
        Ugt | Ule => holds(ULess, b, a) == (predicate == Ugt),
    }
}

/// Each unordered test is the opposite of an ordered one.
fn compare_floats(predicate: FloatPredicate, a: Lane, b: Lane) -> bool {
    use FloatPredicate::*;
    match predicate {
        True | False => predicate == True,
        Uno | Ord => holds(Unordered, a, b) == (predicate == Uno),
        Oeq | Une => holds(FEqual, a, b) == (predicate == Oeq),
        One | Ueq => holds(FLessOrGreater, a, b) == (predicate == One),
        Olt | Uge => holds(FLess, a, b) == (predicate == Olt),
        Ogt | Ule => holds(FLess, b, a) == (predicate == Ogt),
        Ole | Ugt => holds(FLessEqual, a, b) == (predicate == Ole),
        Oge | Ult => holds(FLessEqual, b, a) == (predicate == Oge),
    }
}

/// How an op is computed.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    Is(Primitive),
    /// One primitive for each of two results.
    Both(Primitive, Primitive),
    Remainder,
    SumAndCarry,
    Clamp,
    IntComparison,
    FloatComparison,
    IndexWidth,
}
use Meaning::*;

/// Every op that can be evaluated.
pub(crate) const MEANINGS: &[(OpKind, Meaning)] = rows! {
    arith::AddI | index::Add => Is(IAdd),
    arith::SubI | index::Sub => Is(ISub),
    arith::MulI | index::Mul => Is(IMul),
    arith::DivSI | index::DivS => Is(SDiv),
    arith::DivUI | index::DivU => Is(UDiv),
    arith::CeilDivSI | index::CeilDivS => Is(SCeilDiv),
    arith::CeilDivUI | index::CeilDivU => Is(UCeilDiv),
    arith::FloorDivSI | index::FloorDivS => Is(SFloorDiv),
    arith::RemSI | index::RemS => Remainder,
    arith::RemUI | index::RemU => Is(UMod),
    arith::AndI | index::And => Is(And),
    arith::OrI | index::Or => Is(Or),
    arith::XOrI | index::XOr => Is(Xor),
    arith::ShLI | index::Shl => Is(ShiftLeft),
    arith::ShRSI | index::ShrS => Is(ShiftRightArithmetic),
    arith::ShRUI | index::ShrU => Is(ShiftRightLogical),
    arith::MaxSI | index::MaxS => Is(SMax),
    arith::MaxUI | index::MaxU => Is(UMax),
    arith::MinSI | index::MinS => Is(SMin),
    arith::MinUI | index::MinU => Is(UMin),
    arith::AddUIExtended => SumAndCarry,
    arith::MulSIExtended => Both(IMul, SMulHigh),
    arith::MulUIExtended => Both(IMul, UMulHigh),
    arith::CmpI | index::Cmp => IntComparison,
    arith::CmpF => FloatComparison,
    arith::Select => Is(Select),
    index::SizeOf => IndexWidth,

    arith::ExtSI | arith::IndexCast | index::CastS => Is(SConvert),
    arith::ExtUI | arith::IndexCastUI | index::CastU => Is(UConvert),
    arith::TruncI | arith::Bitcast => Is(UConvert),
    arith::SIToFP => Is(SToF),
    arith::UIToFP => Is(UToF),
    arith::FPToSI => Is(FToS),
    arith::FPToUI => Is(FToU),
    arith::ExtF | arith::TruncF => Is(FConvert),

    arith::AddF => Is(FAdd),
    arith::SubF => Is(FSub),
    arith::MulF => Is(FMul),
    arith::DivF => Is(FDiv),
    arith::RemF => Is(FRem),
    arith::NegF => Is(FNegate),
    arith::MaximumF => Is(FMaximum),
    arith::MinimumF => Is(FMinimum),
    arith::MaxNumF => Is(NMax),
    arith::MinNumF => Is(NMin),

    math::AbsF => Is(FAbs),
    math::AbsI => Is(SAbs),
    math::CountLeadingZeros => Is(LeadingZeros),
    math::CountTrailingZeros => Is(TrailingZeros),
    math::CtPop => Is(BitCount),
    math::IPowI => Is(SPow),
    math::IsNaN => Is(IsNan),
    math::PowF => Is(Pow),
    math::Round => Is(RoundAway),
    math::Rsqrt => Is(InverseSqrt),
    math::Sincos => Both(Sin, Cos),
    math::FPowI => Is(PowInt),
    math::ClampF => Clamp,
    math::CopySign => Is(CopySign),
    math::IsFinite => Is(IsFinite),
    math::IsInf => Is(IsInf),
    math::IsNormal => Is(IsNormal),
    math::Acos => Is(Acos),
    math::Acosh => Is(Acosh),
    math::Asin => Is(Asin),
    math::Asinh => Is(Asinh),
    math::Atan => Is(Atan),
    math::Atan2 => Is(Atan2),
    math::Atanh => Is(Atanh),
    math::Cbrt => Is(Cbrt),
    math::Ceil => Is(Ceil),
    math::Cos => Is(Cos),
    math::Cosh => Is(Cosh),
    math::Erf => Is(Erf),
    math::Erfc => Is(Erfc),
    math::Exp => Is(Exp),
    math::Exp2 => Is(Exp2),
    math::ExpM1 => Is(ExpM1),
    math::Floor => Is(Floor),
    math::Fma => Is(Fma),
    math::Log => Is(Log),
    math::Log10 => Is(Log10),
    math::Log1p => Is(Log1p),
    math::Log2 => Is(Log2),
    math::RoundEven => Is(RoundEven),
    math::Sin => Is(Sin),
    math::Sinh => Is(Sinh),
    math::Sqrt => Is(Sqrt),
    math::Tan => Is(Tan),
    math::Tanh => Is(Tanh),
    math::Trunc => Is(Trunc),
};
