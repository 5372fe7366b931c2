//! The instructions that apply one primitive to each lane.

use spirelet_grammar::{ExtSet, Instruction, Opcode as Op, glsl, opencl as cl};

use super::{Invoked, Symbol, Symbols};
use crate::Primitive::{self, *};

/// A primitive, and how an instruction uses it.
#[derive(Clone, Copy)]
pub(super) struct Lanewise {
    primitive: Primitive,
    arity: usize,
    /// Whether the two operands change places, as they do for "greater".
    swaps: bool,
    /// Whether the result is the opposite, as it is for an unordered comparison.
    negates: bool,
}

impl Lanewise {
    pub fn expand<'a>(self, invoked: &Invoked<'a>) -> Option<Symbols<'a>> {
        let step = |operands: &[Symbol<'a>]| {
            if self.primitive == UConvert && operands[0].ty.width() <= invoked.out().width() {
                return operands[0].bits_as(invoked.out());
            }
            let result = invoked.recorder.step(self.primitive, operands, invoked.out());
            if self.negates { result.unary(Not) } else { result }
        };
        match self.arity {
            1 => invoked.each::<1>(|operands| step(&operands)),
            2 => invoked.each(|[a, b]| step(&if self.swaps { [b, a] } else { [a, b] })),
            _ => invoked.each::<3>(|operands| step(&operands)),
        }
    }
}

pub(super) fn find(instruction: Instruction) -> Option<Lanewise> {
    let plain = |primitive| Lanewise {
        primitive,
        arity: instruction.operands().len(),
        swaps: false,
        negates: false,
    };
    match instruction.set() {
        None => core(instruction.opcode()).map(plain).or_else(|| {
            let (primitive, swaps, negates) = turned_comparison(instruction.opcode())?;
            Some(Lanewise { swaps, negates, ..plain(primitive) })
        }),
        Some(ExtSet::Glsl) => glsl(instruction.number()).map(plain),
        Some(ExtSet::OpenCl) => opencl(instruction.number()).map(plain),
        Some(_) => None,
    }
}

fn core(opcode: Op) -> Option<Primitive> {
    Some(match opcode {
        Op::IAdd => IAdd,
        Op::ISub => ISub,
        Op::IMul => IMul,
        Op::UDiv => UDiv,
        Op::SDiv => SDiv,
        Op::UMod => UMod,
        Op::SRem => SRem,
        Op::SMod => SMod,
        Op::SNegate => SNegate,
        Op::FAdd => FAdd,
        Op::FSub => FSub,
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => FMul,
        Op::FDiv => FDiv,
        Op::FRem => FRem,
        Op::FMod => FMod,
        Op::FNegate => FNegate,
        Op::FmaKHR => Fma,
        Op::BitwiseAnd | Op::LogicalAnd => And,
        Op::BitwiseOr | Op::LogicalOr => Or,
        Op::BitwiseXor => Xor,
        Op::Not | Op::LogicalNot => Not,
        Op::ShiftLeftLogical => ShiftLeft,
        Op::ShiftRightLogical => ShiftRightLogical,
        Op::ShiftRightArithmetic => ShiftRightArithmetic,
        Op::BitCount => BitCount,
        Op::BitReverse => BitReverse,
        Op::BitFieldUExtract => BitFieldUExtract,
        Op::BitFieldSExtract => BitFieldSExtract,
        Op::Select => Select,
        Op::IEqual | Op::LogicalEqual => IEqual,
        Op::INotEqual | Op::LogicalNotEqual => INotEqual,
        Op::ULessThan => ULess,
        Op::ULessThanEqual => ULessEqual,
        Op::SLessThan => SLess,
        Op::SLessThanEqual => SLessEqual,
        Op::FOrdEqual => FEqual,
        Op::FOrdNotEqual | Op::LessOrGreater => FLessOrGreater,
        Op::FOrdLessThan => FLess,
        Op::FOrdLessThanEqual => FLessEqual,
        Op::Unordered => Unordered,
        Op::IsNan => IsNan,
        Op::IsInf => IsInf,
        Op::IsFinite => IsFinite,
        Op::IsNormal => IsNormal,
        Op::SignBitSet => SignBitSet,
        Op::UConvert => UConvert,
        Op::SConvert => SConvert,
        Op::FConvert => FConvert,
        Op::ConvertFToU => FToU,
        Op::ConvertFToS => FToS,
        Op::ConvertUToF => UToF,
        Op::ConvertSToF => SToF,
        Op::SatConvertSToU => SatConvertSToU,
        Op::SatConvertUToS => SatConvertUToS,
        Op::QuantizeToF16 => QuantizeToF16,
        _ => return None,
    })
}

/// The comparisons that are another with its operands swapped, or its result negated, or both.
fn turned_comparison(opcode: Op) -> Option<(Primitive, bool, bool)> {
    Some(match opcode {
        Op::UGreaterThan => (ULess, true, false),
        Op::UGreaterThanEqual => (ULessEqual, true, false),
        Op::SGreaterThan => (SLess, true, false),
        Op::SGreaterThanEqual => (SLessEqual, true, false),
        Op::FOrdGreaterThan => (FLess, true, false),
        Op::FOrdGreaterThanEqual => (FLessEqual, true, false),
        Op::Ordered => (Unordered, false, true),
        Op::FUnordEqual => (FLessOrGreater, false, true),
        Op::FUnordNotEqual => (FEqual, false, true),
        Op::FUnordGreaterThan => (FLessEqual, false, true),
        Op::FUnordGreaterThanEqual => (FLess, false, true),
        Op::FUnordLessThan => (FLessEqual, true, true),
        Op::FUnordLessThanEqual => (FLess, true, true),
        _ => return None,
    })
}

fn glsl(number: u32) -> Option<Primitive> {
    macro_rules! by_name {
        ($($name:ident)*) => {
            match number { $(glsl::$name => Some($name),)* _ => None }
        };
    }
    by_name! {
        Round RoundEven Trunc FAbs SAbs FSign SSign Floor Ceil Fract Radians Degrees
        Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2
        Pow Exp Log Exp2 Log2 Sqrt InverseSqrt Step SmoothStep Ldexp
        FMin UMin SMin NMin FMax UMax SMax NMax FClamp UClamp SClamp NClamp
        FindILsb FindSMsb FindUMsb
    }
}

fn opencl(number: u32) -> Option<Primitive> {
    Some(match number {
        cl::acos => Acos,
        cl::acosh => Acosh,
        cl::asin => Asin,
        cl::asinh => Asinh,
        cl::atan => Atan,
        cl::atan2 => Atan2,
        cl::atanh => Atanh,
        cl::cbrt => Cbrt,
        cl::ceil => Ceil,
        cl::copysign => CopySign,
        cl::cos | cl::half_cos | cl::native_cos => Cos,
        cl::cosh => Cosh,
        cl::erf => Erf,
        cl::erfc => Erfc,
        cl::exp | cl::half_exp | cl::native_exp => Exp,
        cl::exp2 | cl::half_exp2 | cl::native_exp2 => Exp2,
        cl::exp10 | cl::half_exp10 | cl::native_exp10 => Exp10,
        cl::expm1 => ExpM1,
        cl::fabs => FAbs,
        cl::floor => Floor,
        cl::fma => Fma,
        cl::fmax => NMax,
        cl::fmin => NMin,
        cl::fmax_common => FMax,
        cl::fmin_common => FMin,
        cl::fclamp => NClamp,
        cl::fmod => FRem,
        cl::half_divide | cl::native_divide => FDiv,
        cl::hypot => Hypot,
        cl::ldexp => Ldexp,
        cl::log | cl::half_log | cl::native_log => Log,
        cl::log2 | cl::half_log2 | cl::native_log2 => Log2,
        cl::log10 | cl::half_log10 | cl::native_log10 => Log10,
        cl::log1p => Log1p,
        cl::pow | cl::powr | cl::half_powr | cl::native_powr => Pow,
        cl::pown => PowInt,
        cl::rint => RoundEven,
        cl::round => RoundAway,
        cl::rsqrt | cl::half_rsqrt | cl::native_rsqrt => InverseSqrt,
        cl::sin | cl::half_sin | cl::native_sin => Sin,
        cl::sinh => Sinh,
        cl::sqrt | cl::half_sqrt | cl::native_sqrt => Sqrt,
        cl::tan | cl::half_tan | cl::native_tan => Tan,
        cl::tanh => Tanh,
        cl::trunc => Trunc,
        cl::degrees => Degrees,
        cl::radians => Radians,
        cl::step => Step,
        cl::smoothstep => SmoothStep,
        cl::sign => FSign,
        cl::s_abs => SAbs,
        cl::s_add_sat => SAddSat,
        cl::u_add_sat => UAddSat,
        cl::s_sub_sat => SSubSat,
        cl::u_sub_sat => USubSat,
        cl::s_clamp => SClamp,
        cl::u_clamp => UClamp,
        cl::s_max => SMax,
        cl::u_max => UMax,
        cl::s_min => SMin,
        cl::u_min => UMin,
        cl::s_mul_hi => SMulHigh,
        cl::u_mul_hi => UMulHigh,
        cl::clz => LeadingZeros,
        cl::ctz => TrailingZeros,
        cl::popcount => BitCount,
        cl::rotate => RotateLeft,
        _ => return None,
    })
}
