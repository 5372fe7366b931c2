//! How a scalar is carried on a target that may lack its type.
//!
//! | Source type | Carrier where the target lacks it |
//! |---|---|
//! | An integer | The next of `i32` and `i64`, with zeros above its bits |
//! | `f16`, `bf16` | An `i32` that holds its bits, as memory does |
//! | `index`, a base | Always an `i32` |
//! | `i64`, as a source type or a carrier | A `vector<2xi32>`, with the low word first |
//! | `f64` | None: the kernel is refused |
//!
//! Narrow floats are converted in integer arithmetic, even where the target has `f16`: Vulkan
//! lets its own conversions truncate, and flush subnormal numbers.

use spirelet_dialect::op::{self, gl};
use spirelet_grammar::Capability;
use spirelet_ir::{Error, FloatKind, Op, Result, Type, TypeData};
use spirelet_sources::arith;

use super::Legalizer;
use super::pair::Pair;
use crate::compile::emit::state;
use crate::compile::term::Term;

/// A scalar of the source type `ty`, and the term that carries it.
#[derive(Clone, Copy)]
pub(super) struct Number<'e> {
    pub term: Term<'e>,
    pub ty: Type,
}

impl<'e> Legalizer<'e> {
    pub(super) fn carrier(&self, ty: Type) -> Result<Type> {
        match *self.ir.type_data(ty) {
            TypeData::Int { width: 1, .. } => Ok(Type::I1),
            TypeData::Int { width: 8, .. } if self.has(Capability::Int8) => Ok(Type::I8),
            TypeData::Int { width: 16, .. } if self.has(Capability::Int16) => Ok(Type::I16),
            TypeData::Float(FloatKind::F16) if self.has(Capability::Float16) => Ok(Type::F16),
            TypeData::Int { width: ..=32, .. }
            | TypeData::Float(FloatKind::F16 | FloatKind::BF16)
            | TypeData::Index
            | TypeData::MemRef { .. } => Ok(Type::I32),
            TypeData::Float(FloatKind::F32) => Ok(Type::F32),
            TypeData::Int { width: ..=64, .. } if self.may_use(Capability::Int64) => Ok(Type::I64),
            TypeData::Int { width: ..=64, .. } => Ok(self.pair),
            TypeData::Float(FloatKind::F64) if self.may_use(Capability::Float64) => Ok(Type::F64),
            TypeData::Float(FloatKind::F64) => Err(self.lacks(ty, Capability::Float64)),
            _ => Err(Error::new(format!("`{}` cannot be used in a kernel", self.ir.type_text(ty)))),
        }
    }

    /// Whether a source type is carried as two words.
    pub(super) fn is_paired(&self, ty: Type) -> bool {
        self.width(ty) > 32 && self.carrier(ty).is_ok_and(|carrier| carrier == self.pair)
    }

    /// Guards what cannot be done a word at a time.
    pub(super) fn refuse_pairs(&self, ty: Type) -> Result<()> {
        if self.is_paired(ty) { Err(self.lacks(ty, Capability::Int64)) } else { Ok(()) }
    }

    pub(super) fn lacks(&self, ty: Type, capability: Capability) -> Error {
        let name = self.ir.type_text(ty);
        Error::new(format!(
            "`{name}` needs the capability {capability} here, and the target lacks it"
        ))
        .with_help("add it to the target, or use a 32-bit type")
    }

    /// The width of a source type on the device.
    pub(super) fn width(&self, ty: Type) -> i64 {
        self.ir.bit_width(ty).filter(|_| ty != Type::INDEX).map_or(32, i64::from)
    }

    pub(super) fn constant(&self, op: Op) -> Result<Term<'e>> {
        let ty = self.ir.result_type(op).unwrap_or(Type::NONE);
        let bits = self.ir.attr(op, "value").and_then(|it| self.ir.scalar_bits(it)).unwrap_or(0);
        if ty == Type::INDEX && !(i32::MIN.into()..=u32::MAX.into()).contains(&(bits as i64)) {
            let message = format!("the index {} does not fit in 32 bits", bits as i64);
            return Err(Error::new(message).with_help("compute it as an `i64`"));
        }
        self.literal(ty, bits)
    }

    /// The number of type `ty` that has these bits.
    pub(super) fn literal(&self, ty: Type, bits: u64) -> Result<Term<'e>> {
        if self.is_paired(ty) {
            return self.with_pair(Pair::of(self.emit.word(0)).lit(bits as i64), ty);
        }
        Ok(self.emit.constant(self.carrier(ty)?, bits))
    }

    /// The bits of a number, zero-extended to an `i32` or an `i64`.
    pub(super) fn bits(&self, Number { term, .. }: Number<'e>) -> Term<'e> {
        match term.ty {
            Type::F16 => {
                let pair = self.emit.ir().vector_type(2, Type::F16);
                let pair = self.emit.op(op::CompositeConstruct, &[term, term.lit(0.0)], pair);
                self.emit.op(op::Bitcast, &[pair], Type::I32)
            }
            Type::F32 => term.bitcast(Type::I32),
            Type::F64 => term.bitcast(Type::I64),
            Type::I64 => term,
            _ => term.resized(Type::I32),
        }
    }

    /// An integer, sign-extended to an `i32` or an `i64`.
    pub(super) fn signed(&self, number: Number<'e>) -> Term<'e> {
        let Number { term, ty } = number;
        match term.width() - self.width(ty) {
            0 if term.ty == Type::I64 => term,
            0 => term.cast(arith::ExtSI, Type::I32),
            spare => (term << spare).binary(arith::ShRSI, spare),
        }
    }

    /// The number of type `ty` that the low bits of an `i32` or an `i64` spell.
    pub(super) fn with_bits(&self, bits: Term<'e>, ty: Type) -> Result<Term<'e>> {
        Ok(match (self.carrier(ty)?, self.width(ty)) {
            (Type::I1, _) => (bits & 1).differs(0),
            (Type::F16, _) => {
                let pair = self.emit.ir().vector_type(2, Type::F16);
                self.component(self.emit.op(op::Bitcast, &[bits], pair), 0, Type::F16)
            }
            (carrier @ (Type::F32 | Type::F64), _) => bits.bitcast(carrier),
            (carrier, width) => {
                let term = bits.resized(carrier);
                if width < term.width() { term & low_bits(width) } else { term }
            }
        })
    }

    pub(super) fn component(&self, vector: Term<'e>, lane: i64, ty: Type) -> Term<'e> {
        let lane = self.emit.ir().int_attr(Type::I32, lane);
        let indices = self.emit.ir().array_attr([lane]);
        self.emit.value(state(op::CompositeExtract, &[vector]).attr("indices", indices), ty)
    }

    /// A float as the `f32` or `f64` of the same value.
    pub(super) fn widened(&self, number: Number<'e>) -> Term<'e> {
        match self.ir.as_float_type(number.ty) {
            Some(FloatKind::F16) => from_half(self.bits(number)),
            Some(FloatKind::BF16) => (number.term << 16).bitcast(Type::F32),
            _ => number.term,
        }
    }

    /// The float of type `ty` that is nearest to an `f32` or an `f64`, with ties to even.
    pub(super) fn rounded(&self, value: Term<'e>, ty: Type) -> Result<Term<'e>> {
        let narrow = match self.ir.as_float_type(ty) {
            Some(FloatKind::F16) => to_half,
            Some(FloatKind::BF16) => to_brain,
            _ => {
                let kind = if ty == Type::F64 { arith::ExtF } else { arith::TruncF };
                return Ok(value.cast(kind, self.carrier(ty)?));
            }
        };
        let mut single = value.cast(arith::TruncF, Type::F32);
        if value.ty == Type::F64 {
            let error = value - single.cast(arith::ExtF, Type::F64);
            single = to_odd(single, error.less(0.0), error.greater(0.0));
        }
        let bits = narrow(single);
        if self.carrier(ty)? == Type::I32 { Ok(bits) } else { self.with_bits(bits, ty) }
    }
}

pub(super) fn low_bits(count: i64) -> i64 {
    (u64::MAX >> (64 - count)) as i64
}

/// Of the two `f32`s around an exact result, the odd one, given the nearest and which way the
/// result lies from it. Rounding that once more is the same as rounding the result.
pub(super) fn to_odd<'e>(nearest: Term<'e>, is_less: Term<'e>, is_more: Term<'e>) -> Term<'e> {
    let bits = nearest.bitcast(Type::I32);
    let is_smaller = bits.less(0).select(is_more, is_less);
    let toward_zero = bits - is_smaller.resized(Type::I32);
    (toward_zero | (is_less | is_more).resized(Type::I32)).bitcast(Type::F32)
}

/// The difference between the exponent biases of `f32` and `f16`, in place in an `f32`.
const REBIAS: i64 = (127 - 15) << 23;
const INFINITY: i64 = 0x7f80_0000;
/// The bits of 2^-14, the least normal `f16`, as an `f32`.
const LEAST_NORMAL_HALF: i64 = REBIAS + (1 << 23);
/// How many of the least subnormal `f16` make 1.
const HALF_STEPS: f64 = (1 << 24) as f64;

fn from_half(half: Term<'_>) -> Term<'_> {
    let magnitude = half & 0x7fff;
    let subnormal = magnitude.cast(arith::UIToFP, Type::F32) * (1.0 / HALF_STEPS);
    let bits = ((magnitude << 13) + REBIAS)
        .unless(magnitude.greater(0x7bff), magnitude << 13 | INFINITY)
        .unless(magnitude.less(0x400), subnormal.bitcast(Type::I32));
    (bits | (half & 0x8000) << 16).bitcast(Type::F32)
}

fn to_half(single: Term<'_>) -> Term<'_> {
    let bits = single.bitcast(Type::I32);
    let magnitude = bits & 0x7fff_ffff;
    let steps = (magnitude.bitcast(Type::F32) * HALF_STEPS).unary(gl::RoundEven);
    let half = without_low_bits(magnitude - REBIAS, 13)
        .binary(arith::MinUI, 0x7c00)
        .unless(magnitude.less(LEAST_NORMAL_HALF), steps.cast(arith::FPToUI, Type::I32))
        .unless(magnitude.greater(INFINITY), 0x7e00);
    half | (bits >> 16 & 0x8000)
}

fn to_brain(single: Term<'_>) -> Term<'_> {
    let bits = single.bitcast(Type::I32);
    without_low_bits(bits, 16).unless((bits & 0x7fff_ffff).greater(INFINITY), bits >> 16 | 0x40)
}

/// Shifts right, rounding to the nearest with ties to even.
fn without_low_bits(bits: Term<'_>, count: i64) -> Term<'_> {
    (bits + low_bits(count - 1) + (bits >> count & 1)) >> count
}
