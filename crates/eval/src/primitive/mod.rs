//! The table of functions on single lanes, of which every instruction is made.
//!
//! Each row is total: where SPIR-V leaves a result undefined, it gives what GPUs commonly give,
//! and `Operation::is_defined` says so. A row is written once, for lanes of any type. The macro
//! also compiles it into a loop for the 32-bit types beside it. There the types are constants, so
//! the compiler drops the general arithmetic and vectorizes what is left.

mod floats;
mod integers;
mod rows;
mod series;

pub use self::rows::RowLoop;
use self::rows::{OneLane, TypedLoop, each_lane};
use crate::{FloatFormat, Lane, LaneType, Rounding};

/// What decorations and execution modes change about an instruction's result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    /// How an inexact result is rounded.
    pub rounding: Rounding,
    /// Whether a conversion gives the nearest finite value for one that is out of range.
    pub saturate: bool,
    /// Whether subnormal operands and results become zero.
    pub flush_subnormals: bool,
}

/// How far another implementation's result may be from ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Accuracy {
    /// Not at all, but for NaN's payload and for subnormal floats that a device flushes.
    Exact,
    /// The result is correctly rounded, so it depends on the rounding mode.
    Rounded,
    /// The specifications only bound the error.
    Approximate,
}

/// The operands of a primitive, and what its result must be.
#[derive(Clone, Copy)]
pub(crate) struct Application {
    pub a: Lane,
    pub b: Lane,
    pub c: Lane,
    pub out: LaneType,
    pub modifiers: Modifiers,
}

const B: LaneType = LaneType::Bool;
const I8: LaneType = LaneType::Int(8);
const I16: LaneType = LaneType::Int(16);
const I: LaneType = LaneType::I32;
const F: LaneType = LaneType::F32;
const H: LaneType = LaneType::Float(FloatFormat::F16);

macro_rules! primitives {
    (|$it:ident: $a:ident, $b:ident, $c:ident| $($accuracy:ident {
        $($name:ident $([$($input:ident)+ -> $result:ident])* => $compute:expr,)*
    })*) => {
        /// A function of up to three lanes. Most are named after the instruction that they compute.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(missing_docs, reason = "the table defines each in a line")]
        pub enum Primitive {
            $($($name,)*)*
        }

        #[expect(non_snake_case, unused_variables, reason = "one function for each primitive")]
        mod definitions {
            use super::*;
            $($(
                #[inline(always)]
                pub fn $name($it: Application) -> u64 {
                    let Application { a: $a, b: $b, c: $c, .. } = $it;
                    u64::from($compute)
                }
            )*)*
        }

        impl Primitive {
            /// How closely the specifications fix its result.
            pub fn accuracy(self) -> Accuracy {
                match self { $($(Self::$name)|* => Accuracy::$accuracy,)* }
            }

            pub(crate) fn definition(self) -> fn(Application) -> u64 {
                match self { $($(Self::$name => definitions::$name,)*)* }
            }

            pub(crate) fn loops(self) -> &'static [TypedLoop] {
                match self {
                    $($(Self::$name => &const { [$({
                        const TYPES: (&[LaneType], LaneType) = (&[$($input),+], $result);
                        struct ForTypes;
                        impl OneLane for ForTypes {
                            #[inline(always)]
                            fn one(a: u32, b: u32, c: u32) -> u32 {
                                let bits = definitions::$name(Application::of_words(TYPES, [a, b, c]));
                                (bits & $result.mask()) as u32
                            }
                        }
                        let run = RowLoop { rows: each_lane::<ForTypes>, one: ForTypes::one };
                        TypedLoop { types: TYPES, run }
                    }),*] },)*)*
                }
            }
        }
    };
}

primitives! { |it: a, b, c|
    Exact {
        IAdd [I I -> I] => a.u().wrapping_add(b.u()),
        ISub [I I -> I] => a.u().wrapping_sub(b.u()),
        IMul [I I -> I] => a.u().wrapping_mul(b.u()),
        IMulAdd [I I I -> I] => a.u().wrapping_mul(b.u()).wrapping_add(c.u()),
        UDiv [I I -> I] => it.unsigned_quotient(),
        UMod [I I -> I] => it.remainder(it.unsigned_quotient()),
        SDiv [I I -> I] => it.signed_quotient(),
        SRem [I I -> I] => it.remainder(it.signed_quotient()),
        SMod [I I -> I] => it.modulo(),
        UCeilDiv => if b.u() == 0 { u64::MAX } else { a.u().div_ceil(b.u()) },
        SCeilDiv => -integers::floor_div(-i128::from(a.s()), b.s().into()) as u64,
        SFloorDiv => integers::floor_div(a.s().into(), b.s().into()) as u64,
        SNegate [I -> I] => a.u().wrapping_neg(),
        SAbs [I -> I] => a.s().unsigned_abs(),
        SSign [I -> I] => a.s().signum() as u64,
        SPow => integers::power(a.s(), b.s()),
        UMulHigh [I I -> I] => ((u128::from(a.u()) * u128::from(b.u())) >> a.ty.width()) as u64,
        SMulHigh [I I -> I] => ((i128::from(a.s()) * i128::from(b.s())) >> a.ty.width()) as u64,
        UAddSat => it.clamp_unsigned(i128::from(a.u()) + i128::from(b.u())),
        SAddSat => it.clamp_signed(i128::from(a.s()) + i128::from(b.s())),
        USubSat => a.u().saturating_sub(b.u()),
        SSubSat => it.clamp_signed(i128::from(a.s()) - i128::from(b.s())),
        UMin [I I -> I] => a.u().min(b.u()),
        UMax [I I -> I] => a.u().max(b.u()),
        SMin [I I -> I] => a.s().min(b.s()) as u64,
        SMax [I I -> I] => a.s().max(b.s()) as u64,
        UClamp [I I I -> I] => a.u().max(b.u()).min(c.u()),
        SClamp [I I I -> I] => a.s().max(b.s()).min(c.s()) as u64,

        And [I I -> I] [I16 I16 -> I16] [I8 I8 -> I8] [B B -> B] => a.u() & b.u(),
        Or [I I -> I] [B B -> B] => a.u() | b.u(),
        Xor [I I -> I] [B B -> B] => a.u() ^ b.u(),
        Not [I -> I] [B -> B] => !a.u(),
        ShiftLeft [I I -> I] => a.u() << it.distance(),
        ShiftRightLogical [I I -> I] [I16 I -> I16] [I8 I -> I8] => a.u() >> it.distance(),
        ShiftRightArithmetic [I I -> I] => (a.s() >> it.distance()) as u64,
        RotateLeft => a.u() << it.distance() | a.u() >> 1 >> (a.ty.width() - 1 - it.distance()),
        BitCount [I -> I] => a.u().count_ones(),
        BitReverse [I -> I] => a.u().reverse_bits() >> (64 - a.ty.width()),
        LeadingZeros => a.u().leading_zeros() + a.ty.width() - 64,
        TrailingZeros => a.u().trailing_zeros().min(a.ty.width()),
        FindILsb [I -> I] => if a.u() == 0 { u64::MAX } else { a.u().trailing_zeros().into() },
        FindUMsb [I -> I] => integers::highest_bit(a.u()),
        FindSMsb [I -> I] => integers::highest_bit((a.s() ^ a.s() >> 63) as u64),
        BitFieldMask [I I -> I] => integers::ones(b.u()) << (a.u() % 64),
        BitFieldUExtract [I I I -> I] => a.u() >> (b.u() % 64) & integers::ones(c.u()),
        BitFieldSExtract [I I I -> I] => integers::sign_extend(a.u() >> (b.u() % 64), c.u()),

        IEqual [I I -> B] [B B -> B] => a.u() == b.u(),
        INotEqual [I I -> B] [B B -> B] => a.u() != b.u(),
        ULess [I I -> B] => a.u() < b.u(),
        ULessEqual [I I -> B] => a.u() <= b.u(),
        SLess [I I -> B] => a.s() < b.s(),
        SLessEqual [I I -> B] => a.s() <= b.s(),
        Select [B I I -> I] [B F F -> F] [B B B -> B] => if a.u() != 0 { b.u() } else { c.u() },
        IndexBelow [I I -> I] => a.u(),

        UConvert [I -> I16] [I -> I8] => it.resize_unsigned(),
        SConvert [I16 -> I] [I8 -> I] => it.resize_signed(),
        SatConvertSToU => it.clamp_unsigned(a.s().into()),
        SatConvertUToS => it.clamp_signed(a.u().into()),
        FToU [F -> I] => it.float_to_int(0),
        FToS [F -> I] => it.float_to_int(-i128::from(it.out.sign_bit())),

        FNegate [F -> F] => a.u() ^ a.ty.sign_bit(),
        FAbs [F -> F] => a.u() & !a.ty.sign_bit(),
        CopySign [F F -> F] => a.u() & !a.ty.sign_bit() | b.u() & a.ty.sign_bit(),
        FSign [F -> F] => it.round(if a.f() == 0.0 { a.f() } else { a.f().signum() }),
        Floor [F -> F] => it.round(a.f().floor()),
        Ceil [F -> F] => it.round(a.f().ceil()),
        Trunc [F -> F] => it.round(a.f().trunc()),
        Round [F -> F] => it.round(a.f().round_ties_even()),
        RoundEven [F -> F] => it.round(a.f().round_ties_even()),
        RoundAway => it.round(a.f().round()),
        FMin [F F -> F] => floats::least(a, b).u(),
        FMax [F F -> F] => floats::greatest(a, b).u(),
        NMin [F F -> F] => floats::least(a, b).u(),
        NMax [F F -> F] => floats::greatest(a, b).u(),
        FMinimum => it.round(libm::fminimum(a.f(), b.f())),
        FMaximum => it.round(libm::fmaximum(a.f(), b.f())),
        FClamp [F F F -> F] => floats::least(floats::greatest(a, b), c).u(),
        NClamp [F F F -> F] => floats::least(floats::greatest(a, b), c).u(),
        Step [F F -> F] => it.round(if b.f() < a.f() { 0.0 } else { 1.0 }),
        FrexpSignificand => it.round(libm::frexp(a.f()).0),
        FrexpExponent => libm::frexp(a.f()).1 as u64,
        ModfFraction => it.round(libm::modf(a.f()).0),

        FEqual [F F -> B] => a.f() == b.f(),
        FLess [F F -> B] => a.f() < b.f(),
        FLessEqual [F F -> B] => a.f() <= b.f(),
        FLessOrGreater [F F -> B] => a.f().partial_cmp(&b.f()).is_some_and(|order| order.is_ne()),
        Unordered [F F -> B] => a.f().is_nan() | b.f().is_nan(),
        IsNan [F -> B] => a.f().is_nan(),
        IsInf [F -> B] => a.f().is_infinite(),
        IsFinite => a.f().is_finite(),
        IsNormal => floats::is_normal(a),
        SignBitSet => a.s() < 0,
    }
    Rounded {
        FAdd [F F -> F] [H H -> H] => it.sum(a.f(), b.f()),
        FSub [F F -> F] => it.difference(a.f(), b.f()),
        FMul [F F -> F] [H H -> H] => it.product(a.f(), b.f()),
        FMulAdd [F F F -> F] => it.rounded_product_plus(a.f(), b.f(), c.f()),
        Fma [F F F -> F] => it.fused(a.f(), b.f(), c.f()),
        Fract [F -> F] => it.round(a.f() - a.f().floor()),
        Ldexp => it.round(libm::scalbn(a.f(), b.s().clamp(-4096, 4096) as i32)),
        FConvert [H -> F] [F -> H] => it.convert(a.f()),
        UToF [I -> F] [I16 -> F] [I8 -> F] => it.integer(a.u().into(), a.u() as f64),
        SToF [I -> F] [I16 -> F] [I8 -> F] => it.integer(a.s().into(), a.s() as f64),
        QuantizeToF16 => it.round(floats::quantize(a.f())),
    }
    Approximate {
        FDiv [F F -> F] => it.round(a.f() / b.f()),
        FRem => it.round(libm::fmod(a.f(), b.f())),
        FMod => it.round(floats::modulo(a.f(), b.f())),
        Sqrt [F -> F] => it.round(a.f().sqrt()),
        InverseSqrt [F -> F] => it.round(1.0 / a.f().sqrt()),
        Cbrt => it.round(libm::cbrt(a.f())),
        Hypot => it.round(libm::hypot(a.f(), b.f())),
        Radians => it.round(a.f().to_radians()),
        Degrees => it.round(a.f().to_degrees()),
        SmoothStep => it.round(floats::smooth_step(a.f(), b.f(), c.f())),
        Sin [F -> F] => it.round(libm::sin(a.f())),
        Cos [F -> F] => it.round(libm::cos(a.f())),
        Tan => it.round(libm::tan(a.f())),
        Asin => it.round(libm::asin(a.f())),
        Acos => it.round(libm::acos(a.f())),
        Atan => it.round(libm::atan(a.f())),
        Atan2 => it.round(libm::atan2(a.f(), b.f())),
        Sinh => it.round(libm::sinh(a.f())),
        Cosh => it.round(libm::cosh(a.f())),
        Tanh [F -> F] => it.round(if it.is_narrow() { series::tanh(a.f()) } else { libm::tanh(a.f()) }),
        Asinh => it.round(libm::asinh(a.f())),
        Acosh => it.round(libm::acosh(a.f())),
        Atanh => it.round(libm::atanh(a.f())),
        Exp [F -> F] => it.round(if it.is_narrow() { series::exp(a.f()) } else { libm::exp(a.f()) }),
        Exp2 [F -> F] => it.round(if it.is_narrow() { series::exp2(a.f()) } else { libm::exp2(a.f()) }),
        Exp10 => it.round(libm::exp10(a.f())),
        ExpM1 => it.round(libm::expm1(a.f())),
        Log [F -> F] => it.round(if it.is_narrow() { series::log(a.f()) } else { libm::log(a.f()) }),
        Log2 [F -> F] => it.round(if it.is_narrow() { series::log2(a.f()) } else { libm::log2(a.f()) }),
        Log10 => it.round(libm::log10(a.f())),
        Log1p => it.round(libm::log1p(a.f())),
        Pow [F F -> F] => it.round(libm::pow(a.f(), b.f())),
        PowInt => it.round(libm::pow(a.f(), b.s() as f64)),
        Erf => it.round(libm::erf(a.f())),
        Erfc => it.round(libm::erfc(a.f())),
    }
}
