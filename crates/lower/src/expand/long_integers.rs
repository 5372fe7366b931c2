//! `--emulate-long-integers`: ops on integers of more than 32 bits, for a target without `Int64`.
//!
//! The conversion to SPIR-V holds such an integer as a `vector<2xi32>` with the low word first, so
//! it can be moved, chosen and stored as it is. Each op on one casts it to that vector, computes on
//! a [`Pair`], and casts the result back. The bits above its width are unspecified.

use spirelet_dialect::op::gl;
use spirelet_ir::builtin::UNREALIZED_CAST;
use spirelet_ir::{OpKind, Type};
use spirelet_sources::arith::{self, IntPredicate, ShRSI, ShRUI};
use spirelet_sources::math;

use super::pair::Pair;
use super::{Expanded, OpSite, becomes};
use crate::abilities::Abilities;
use crate::arith::Sign::{self, Signed, Unsigned};
use crate::emit::{Term, pack};

/// The results, given the extended operands and their width in the source.
type OnPairs = for<'e> fn(&[Pair<'e>], i64) -> Vec<Pair<'e>>;

const UNCHANGED: OnPairs = |x, _| vec![x[0]];

const OPS: &[(OpKind, Sign, OnPairs)] = &[
    (arith::AddI, Unsigned, |x, _| vec![x[0] + x[1]]),
    (arith::SubI, Unsigned, |x, _| vec![x[0] - x[1]]),
    (arith::MulI, Unsigned, |x, _| vec![x[0] * x[1]]),
    (arith::AndI, Unsigned, |x, _| vec![x[0].bitwise(arith::AndI, x[1])]),
    (arith::OrI, Unsigned, |x, _| vec![x[0].bitwise(arith::OrI, x[1])]),
    (arith::XOrI, Unsigned, |x, _| vec![x[0].bitwise(arith::XOrI, x[1])]),
    (arith::ShLI, Unsigned, |x, _| vec![x[0].shifted_left(x[1].low)]),
    (ShRUI, Unsigned, |x, _| vec![x[0].shifted_right(ShRUI, x[1].low)]),
    (ShRSI, Signed, |x, _| vec![x[0].shifted_right(ShRSI, x[1].low)]),
    (arith::DivUI, Unsigned, |x, _| vec![x[0].divided(x[1])[0]]),
    (arith::RemUI, Unsigned, |x, _| vec![x[0].divided(x[1])[1]]),
    (arith::DivSI, Signed, |x, _| vec![x[0].divided_with_signs(x[1])[0]]),
    (arith::RemSI, Signed, |x, _| vec![x[0].divided_with_signs(x[1])[1]]),
    (arith::CeilDivUI, Unsigned, |x, _| {
        let [quotient, rest] = x[0].divided(x[1]);
        vec![quotient + Pair::of(!rest.is_zero())]
    }),
    (arith::CeilDivSI, Signed, |x, _| {
        let [quotient, rest] = x[0].divided_with_signs(x[1]);
        vec![quotient + Pair::of(!rest.is_zero() & (x[0].high ^ x[1].high).greater(-1))]
    }),
    (arith::FloorDivSI, Signed, |x, _| {
        let [quotient, rest] = x[0].divided_with_signs(x[1]);
        vec![quotient - Pair::of(!rest.is_zero() & (x[0].high ^ x[1].high).less(0))]
    }),
    (arith::MinUI, Unsigned, |x, _| vec![x[0].unless(x[1].below(x[0]), x[1])]),
    (arith::MaxUI, Unsigned, |x, _| vec![x[0].unless(x[0].below(x[1]), x[1])]),
    (arith::MinSI, Signed, |x, _| vec![x[0].unless(x[1].less(x[0]), x[1])]),
    (arith::MaxSI, Signed, |x, _| vec![x[0].unless(x[0].less(x[1]), x[1])]),
    (arith::ExtUI, Unsigned, UNCHANGED),
    (arith::ExtSI, Signed, UNCHANGED),
    (arith::TruncI, Unsigned, UNCHANGED),
    (arith::IndexCastUI, Unsigned, UNCHANGED),
    (arith::IndexCast, Signed, UNCHANGED),
    (arith::MulUIExtended, Unsigned, |x, width| {
        halves(x[0] * x[1], x[0].upper_product(x[1]), width)
    }),
    (arith::MulSIExtended, Signed, |x, width| {
        let excess = |a: usize| x[0].lit(0).unless(x[a].is_negative(), x[1 - a]);
        halves(x[0] * x[1], x[0].upper_product(x[1]) - excess(0) - excess(1), width)
    }),
    (arith::AddUIExtended, Unsigned, |x, width| {
        let sum = (x[0] + x[1]).bitwise(arith::AndI, x[0].lit((u64::MAX >> (64 - width)) as i64));
        vec![sum, Pair::of(sum.below(x[0]))]
    }),
    (math::AbsI, Signed, |x, _| vec![x[0].abs()]),
];

pub(crate) fn expand<'e>(site: &OpSite<'e>, abilities: &Abilities) -> Expanded<'e> {
    let is_long = |term: &Term<'e>| abilities.pairs(&site.emit.ir(), term.ty);
    let Some(long) = site.terms().find(is_long).filter(|long| !long.is_vector()) else {
        return Ok(None);
    };
    let pairs = |sign| Vec::from_iter(site.operands.iter().map(|&it| pair(it, sign)));
    let results = match (site.kind, site.read(IntPredicate::of)) {
        (arith::Constant, _) => Vec::from_iter(long.known().map(|_| pair(long, Signed))),
        (arith::CmpI, Some(predicate)) => return becomes(compare(predicate, &pairs(Signed))),
        (arith::SIToFP, _) => return becomes(to_float(pairs(Signed)[0], Signed, site.element())),
        (arith::UIToFP, _) => {
            return becomes(to_float(pairs(Unsigned)[0], Unsigned, site.element()));
        }
        (arith::FPToSI | arith::FPToUI, _) => vec![whole_part(site.operands[0])],
        (arith::Bitcast, _) => pairs(Unsigned),
        (kind, _) => match OPS.iter().find(|row| row.0 == kind) {
            Some(&(_, sign, formula)) => formula(&pairs(sign), long.width()),
            None => return Ok(None),
        },
    };
    Ok(Some(
        results.into_iter().zip(&site.results).map(|(pair, it)| spelling(pair, it.ty)).collect(),
    ))
}

/// The bits of any number, extended to 64.
fn pair(number: Term<'_>, sign: Sign) -> Pair<'_> {
    let (emit, spare) = (number.emitter, 64 - number.width());
    if spare >= 32 && sign == Unsigned {
        return Pair::of(number);
    } else if spare >= 32 {
        let low = number.extended(Type::I32);
        return Pair { low, high: low.binary(ShRSI, 31) };
    }
    let ty = emit.lanes_type(2, Type::I32);
    let words = match (number.known(), number.made_by(UNREALIZED_CAST).as_deref()) {
        (Some(known), _) => emit.constant(ty, &[known as u64, known as u64 >> 32]),
        (_, Some(&[words])) if words.ty == ty => words,
        _ if number.is_float() => number.rebit(Type::I32),
        _ => emit.op(UNREALIZED_CAST, &[number], ty),
    };
    let [low, high] = [0, 1].map(|at| words.lane(at).scalar());
    Pair { low, high: (high << spare).binary(if sign == Signed { ShRSI } else { ShRUI }, spare) }
}

/// The number of type `ty` that the low bits of a pair spell.
fn spelling(Pair { low, high }: Pair<'_>, ty: Type) -> Term<'_> {
    let words = || pack([low.lane(0), high.lane(0)]);
    match low.emitter.width(ty) {
        ..=32 => low.spelling(ty),
        _ if ty == Type::F64 => words().rebit(ty),
        _ => low.emitter.op(UNREALIZED_CAST, &[words()], ty),
    }
}

/// Rounds just once: the bits that are dropped on the way are gathered into the last one kept.
fn to_float(whole: Pair<'_>, sign: Sign, ty: Type) -> Term<'_> {
    let is_negative = whole.is_negative() & whole.low.emitter.boolean(sign == Signed);
    let size = whole.unless(is_negative, -whole);
    let float = if ty == Type::F64 {
        let [low, high] = [size.low, size.high].map(|word| word.cast(arith::UIToFP, ty));
        high * WORD + low
    } else {
        let excess = (size.bit_length() - 31).binary(arith::MaxSI, 0);
        let kept = size.shifted_right(ShRUI, excess);
        let is_inexact = kept.shifted_left(excess).below(size);
        let scale = ((excess + 127) << 23).bitcast(Type::F32);
        (kept.low | is_inexact.resized(Type::I32)).cast(arith::SIToFP, Type::F32) * scale
    };
    float.unless(is_negative, -float).resized(ty)
}

/// How many values a word has.
const WORD: f64 = (1_u64 << 32) as f64;

/// An `f32` or an `f64`, rounded toward zero.
fn whole_part(x: Term<'_>) -> Pair<'_> {
    let size = x.unary(gl::FAbs);
    let high = (size * (1.0 / WORD)).unary(gl::Floor);
    let [low, high] = [size - high * WORD, high].map(|it| it.cast(arith::FPToUI, Type::I32));
    let size = Pair { low, high };
    size.unless(x.less(0.0), -size)
}

/// Extending with the sign keeps the unsigned order too.
fn compare<'e>(predicate: IntPredicate, x: &[Pair<'e>]) -> Term<'e> {
    let (a, b) = (x[0], x[1]);
    match predicate {
        IntPredicate::Eq => a.bitwise(arith::XOrI, b).is_zero(),
        IntPredicate::Ne => !a.bitwise(arith::XOrI, b).is_zero(),
        IntPredicate::Slt => a.less(b),
        IntPredicate::Sle => !b.less(a),
        IntPredicate::Sgt => b.less(a),
        IntPredicate::Sge => !a.less(b),
        IntPredicate::Ult => a.below(b),
        IntPredicate::Ule => !b.below(a),
        IntPredicate::Ugt => b.below(a),
        IntPredicate::Uge => !a.below(b),
    }
}

/// The low and the high `width` bits of a product of 128 bits.
fn halves<'e>(lower: Pair<'e>, upper: Pair<'e>, width: i64) -> Vec<Pair<'e>> {
    if width == 64 {
        return vec![lower, upper];
    }
    let [width, spare] = [width, 64 - width].map(|count| lower.low.lit(count));
    vec![lower, upper.shifted_left(spare).bitwise(arith::OrI, lower.shifted_right(ShRUI, width))]
}
