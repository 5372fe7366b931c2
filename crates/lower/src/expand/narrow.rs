//! `--emulate-narrow-types`: floats of under 32 bits, and bitcasts of lanes that a device lacks.
//!
//! An op on narrow floats becomes the op on `f32`, between an `extf` and a `truncf`. An `f32` has
//! more than twice the digits of any of them, so rounding twice gives the same sum, difference,
//! product, quotient and square root as rounding once. Those two conversions are in turn done in
//! integer arithmetic, as the floats' [formats](super::formats) say.

use hashbrown::HashMap;
use spirelet_grammar::{Capability, StorageClass};
use spirelet_ir::builtin::UNREALIZED_CAST;
use spirelet_ir::{DialectId, Error, Ir, Op, OpKind, Result, Type, Value};
use spirelet_sources::arith::{self, FastMath, RoundingMode};
use spirelet_sources::{math, memref, vector};

use super::formats::{Format, to_odd};
use super::{Expanded, OpSite, becomes};
use crate::abilities::Abilities;
use crate::emit::{Term, pack, per_lane, regroup};

/// How the conversion to SPIR-V holds an `f16` or a `bf16` on a target that lacks it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NarrowForm {
    AsBits,
    AsSingle,
}

/// The ops that are exact in a device's own `f16`.
const NATIVE: &[OpKind] = &[
    arith::AddF,
    arith::SubF,
    arith::MulF,
    arith::DivF,
    arith::NegF,
    arith::CmpF,
    arith::MinNumF,
    arith::MaxNumF,
    arith::MinimumF,
    arith::MaximumF,
    arith::FPToSI,
    arith::FPToUI,
    math::AbsF,
    math::Ceil,
    math::Floor,
    math::Trunc,
    math::Sqrt,
    math::IsNaN,
    math::IsInf,
];

/// Expands the ops in `root` that are `wanted`.
pub(crate) fn run(
    ir: &mut Ir,
    root: Op,
    abilities: &Abilities,
    held: NarrowForm,
    wanted: impl Fn(&OpSite<'_>) -> bool,
) -> Result<()> {
    let mut emulation = Emulation { abilities, held, regrouped: HashMap::new() };
    super::functions(ir, root, |site| if wanted(site) { emulation.expand(site) } else { Ok(None) })
}

/// Computes the arithmetic on SPIR-V's own `bf16`, which has only conversions, in `f32`.
pub(crate) fn promote_brain_floats(ir: &mut Ir, root: Op) -> Result<()> {
    super::functions(ir, root, |site| {
        let moves = matches!(
            site.kind,
            arith::Constant | arith::Select | arith::Bitcast | arith::ExtF | arith::TruncF
        );
        if is_arithmetic(site) && !moves && site.terms().any(is_brain) {
            promoted(site)
        } else {
            Ok(None)
        }
    })
}

struct Emulation<'a> {
    abilities: &'a Abilities,
    held: NarrowForm,
    /// What each result of an expanded bitcast was made from, so that casting back is free.
    regrouped: HashMap<Value, Value>,
}

fn is_narrow(term: Term<'_>) -> bool {
    term.is_float() && term.width() < 32
}

fn is_brain(term: Term<'_>) -> bool {
    term.is_float() && term.width() == 16 && term.element() != Type::F16
}

fn is_arithmetic(site: &OpSite<'_>) -> bool {
    matches!(site.kind.dialect, DialectId::Arith | DialectId::Math)
}

impl Emulation<'_> {
    fn is_native(&self, term: Term<'_>) -> bool {
        self.abilities.computes(term.element())
    }

    fn is_single(&self, term: Term<'_>) -> bool {
        self.held == NarrowForm::AsSingle && term.width() == 16 && !self.is_native(term)
    }

    /// Whether a conversion is of SPIR-V's own `bf16`, which MLIR's types keep where they can.
    fn converts_brain_floats(&self, site: &OpSite<'_>) -> bool {
        self.held == NarrowForm::AsSingle
            && self.abilities.has(Capability::BFloat16TypeKHR)
            && site.terms().filter(|&it| is_narrow(it)).all(is_brain)
    }

    /// Whether the execution mode that `compile` gives a kernel rounds this conversion as it must be.
    /// Drivers take an `f64` by way of an `f32`, which rounds twice.
    fn follows_mode(&self, site: &OpSite<'_>) -> bool {
        self.held == NarrowForm::AsBits
            && self.abilities.rounds_halves()
            && site.operands[0].element() == Type::F32
            && site.read(RoundingMode::of).is_none()
    }

    fn expand<'e>(&mut self, site: &OpSite<'e>) -> Expanded<'e> {
        let (Some(&first), Some(&result)) = (site.operands.first(), site.results.first()) else {
            return Ok(None);
        };
        let is_native = site.terms().all(|term| !is_narrow(term) || self.is_native(term));
        match site.kind {
            vector::BitCast | arith::Bitcast if site.terms().all(|it| self.is_native(it)) => {
                Ok(None)
            }
            vector::BitCast if self.held == NarrowForm::AsBits => {
                becomes(self.regrouped(first, result))
            }
            arith::Bitcast if self.abilities.computes(Type::F16) => half_bits(first, result),
            arith::Bitcast | arith::Select => Ok(None),
            _ if !is_arithmetic(site) || !site.terms().any(is_narrow) => Ok(None),
            arith::ExtF | arith::TruncF if self.converts_brain_floats(site) => Ok(None),
            arith::ExtF if is_native || self.is_single(first) => Ok(None),
            arith::ExtF => becomes(format(first)?.decode(first.bits()).resized(result.element())),
            arith::TruncF if is_native && (self.follows_mode(site) || rounds_natively(site)) => {
                Ok(None)
            }
            arith::TruncF => self.rounded(site, first, result),
            _ if is_native && stays_native(site) => Ok(None),
            _ => promoted(site),
        }
    }

    fn regrouped<'e>(&mut self, source: Term<'e>, result: Term<'e>) -> Term<'e> {
        let source = pack(source.lanes());
        let earlier = self.regrouped.get(&source.value).map(|&it| source.emitter.term(it));
        let bits = earlier.filter(|it| it.element() == result.element()).unwrap_or_else(|| {
            regroup(&Vec::from_iter(source.lanes()), result.element(), 0..result.count())
        });
        self.regrouped.insert(bits.value, source.value);
        bits.reshaped(result.ty)
    }

    /// The nearest narrow float, with ties to even.
    fn rounded<'e>(&self, site: &OpSite<'e>, value: Term<'e>, result: Term<'e>) -> Expanded<'e> {
        if site.read(RoundingMode::of).is_some_and(|mode| mode != RoundingMode::ToNearestEven) {
            return Err(Error::new("a kernel can round only `to_nearest_even`"));
        }
        let mut single = value.resized(Type::F32);
        if value.width() > 32 {
            let error = value - single.resized(value.element());
            single = to_odd(single, error.less(0.0), error.greater(0.0));
        }
        let format = format(result)?;
        let bits = format.encode(single);
        becomes(match self.is_single(result) {
            true => site.emit.op(UNREALIZED_CAST, &[format.decode(bits)], result.ty),
            false => bits.spelling(result.element()),
        })
    }
}

fn format(float: Term<'_>) -> Result<Format> {
    let element = float.element();
    let ir = float.emitter.ir();
    let refusal =
        || Error::new(format!("`{}` has no arithmetic in a kernel", ir.type_text(element)));
    ir.as_float_type(element).and_then(Format::of).ok_or_else(refusal)
}

fn stays_native(site: &OpSite<'_>) -> bool {
    match site.kind {
        math::Fma => site.allows(FastMath::CONTRACT),
        // An `f16` has 11 digits, so it holds these integers exactly.
        arith::SIToFP | arith::UIToFP => site.operands[0].width() <= 11,
        kind => NATIVE.contains(&kind) || super::math::is_approximated(site),
    }
}

/// Vulkan lets a conversion to `f16` truncate. It takes a rounding mode only where the result goes
/// straight into a buffer, so there one is set.
fn rounds_natively(site: &OpSite<'_>) -> bool {
    let (ir, result) = (&mut *site.emit.ir(), site.results[0].value);
    let class = |memory| {
        let cast = ir.defining_op(memory).filter(|&op| ir.kind(op) == UNREALIZED_CAST)?;
        Some(ir.as_pointer_type(ir.operand_types(cast).next()?)?.1)
    };
    let is_stored = ir.uses(result).all(|(user, _)| {
        ir.kind(user) == memref::Store
            && class(ir.operands(user)[1]) == Some(StorageClass::StorageBuffer)
    });
    let mode = RoundingMode::of(ir, site.op);
    if is_stored && ir.element_type(site.operands[0].ty) == Type::F32 {
        let mode = mode.unwrap_or(RoundingMode::ToNearestEven);
        let attr = ir.int_attr(Type::I32, mode as i64);
        ir.set_attr(site.op, "roundingmode", attr);
        return matches!(mode, RoundingMode::ToNearestEven | RoundingMode::TowardZero);
    }
    mode.is_none() && FastMath::of(ir, site.op).has(FastMath::AFN)
}

/// A bitcast between an `f16` and a type that the device lacks goes through a whole word.
fn half_bits<'e>(source: Term<'e>, result: Term<'e>) -> Expanded<'e> {
    let lane = match (source.element(), result.element()) {
        (Type::F16, _) => |x: Term<'e>| pack([x.lane(0), x.lit(0.0).lane(0)]).rebit(Type::I32),
        (_, Type::F16) => {
            |x: Term<'e>| x.bits().resized(Type::I32).rebit(Type::F16).lane(0).scalar()
        }
        _ => return Ok(None),
    };
    let whole = per_lane(&[source], |it| Ok(lane(it[0])))?;
    becomes(if whole.is_float() { whole } else { whole.spelling(result.element()) })
}

/// The op on `f32`s.
fn promoted<'e>(site: &OpSite<'e>) -> Expanded<'e> {
    let emit = site.emit;
    let widened = |&it: &Term<'e>| if is_narrow(it) { it.resized(Type::F32) } else { it };
    let wide = Vec::from_iter(site.operands.iter().map(widened));
    let results = match (site.kind, &wide[..]) {
        (math::Fma, &[a, b, c]) if !site.allows(FastMath::CONTRACT) => vec![fused(a, b, c)],
        (math::IsNormal, &[x]) => {
            vec![super::math::is_normal(x, format(site.operands[0])?.least())]
        }
        (arith::SIToFP | arith::UIToFP, &[x])
            if x.width() > 24 && format(site.results[0])?.is_wide() =>
        {
            vec![sticky(x, site.kind == arith::SIToFP)]
        }
        _ => {
            let ty = |it: &Term<'e>| if is_narrow(*it) { it.shaped(Type::F32) } else { it.ty };
            emit.op_with(
                site.kind,
                &wide,
                &Vec::from_iter(site.results.iter().map(ty)),
                site.attrs(),
            )
        }
    };
    let flags = emit.attribute("fastmath", site.read(|ir, op| ir.attr(op, "fastmath")));
    let narrowed = |(wide, result): (Term<'e>, &Term<'e>)| match is_narrow(*result) {
        true => emit.op_with(arith::TruncF, &[wide], &[result.ty], flags)[0],
        false => wide,
    };
    Ok(Some(results.into_iter().zip(&site.results).map(narrowed).collect()))
}

/// The product of two narrow floats is exact in an `f32`, and Knuth's two-sum gives the error of
/// the addition, so their `fma` rounds just once.
fn fused<'e>(a: Term<'e>, b: Term<'e>, c: Term<'e>) -> Term<'e> {
    let product = a * b;
    let sum = product + c;
    let from_c = sum - product;
    let error = (product - (sum - from_c)) + (c - from_c);
    to_odd(sum, error.less(0.0), error.greater(0.0))
}

/// An integer as an `f32`. The bits that do not fit are gathered into the last one that does, so
/// that only the step to the narrow float rounds.
fn sticky(integer: Term<'_>, is_signed: bool) -> Term<'_> {
    let is_negative = integer.less(0) & integer.emitter.boolean(is_signed);
    let size = integer.unless(is_negative, -integer);
    let length = -size.unary(math::CountLeadingZeros) + size.width();
    let excess = (length - 24).binary(arith::MaxSI, 0);
    let is_inexact = (size & ((size.lit(1) << excess) - 1)).differs(0);
    let kept = (size >> excess | is_inexact.resized(size.element())) << excess;
    let single = kept.cast(arith::UIToFP, Type::F32);
    single.unless(is_negative, -single)
}
