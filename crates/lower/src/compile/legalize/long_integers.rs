//! Ops on integers of more than 32 bits, for a target that has no `Int64`.

use spirelet_dialect::op::{self, gl};
use spirelet_grammar::Capability;
use spirelet_ir::{OpKind, Result, Type};
use spirelet_sources::arith::{self, IntPredicate, ShRSI, ShRUI};
use spirelet_sources::math;

use super::formats::{Number, low_bits};
use super::integers::Sign::{self, Signed, Unsigned};
use super::pair::Pair;
use super::{Legalizer, Scalar};
use crate::compile::emit::Terms;
use crate::compile::term::Term;

/// The results, given the extended operands and their width in the source.
type Formula = for<'e> fn(&[Pair<'e>], i64) -> Vec<Pair<'e>>;

const UNCHANGED: Formula = |x, _| vec![x[0]];

const OPS: &[(OpKind, Sign, Formula)] = &[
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
    (arith::Select, Unsigned, |x, _| vec![x[1].unless(x[0].low.equals(0), x[2])]),
    (arith::ExtUI, Unsigned, UNCHANGED),
    (arith::ExtSI, Signed, UNCHANGED),
    (arith::TruncI, Unsigned, UNCHANGED),
    (arith::IndexCastUI, Unsigned, UNCHANGED),
    (arith::IndexCast, Signed, UNCHANGED),
    (arith::Bitcast, Unsigned, UNCHANGED),
    (arith::MulUIExtended, Unsigned, |x, width| {
        halves(x[0] * x[1], x[0].upper_product(x[1]), width)
    }),
    (arith::MulSIExtended, Signed, |x, width| {
        let excess = |a: usize| x[0].lit(0).unless(x[a].is_negative(), x[1 - a]);
        halves(x[0] * x[1], x[0].upper_product(x[1]) - excess(0) - excess(1), width)
    }),
    (arith::AddUIExtended, Unsigned, |x, width| {
        let sum = (x[0] + x[1]).bitwise(arith::AndI, x[0].lit(low_bits(width)));
        vec![sum, Pair::of(sum.below(x[0]))]
    }),
    (math::AbsI, Signed, |x, _| vec![x[0].abs()]),
    (math::CtPop, Unsigned, |x, _| vec![Pair::of(ones(x[0]))]),
    (math::CountLeadingZeros, Unsigned, |x, width| vec![Pair::of(-x[0].bit_length() + width)]),
    (math::CountTrailingZeros, Unsigned, |x, width| {
        let below_lowest = x[0].bitwise(arith::AndI, -x[0]) - x[0].lit(1);
        vec![Pair::of(ones(below_lowest).binary(arith::MinUI, width))]
    }),
];

impl<'e> Legalizer<'e> {
    /// `None` for an op none of whose operands and results is carried as a pair.
    pub(super) fn on_pairs(&self, scalar: &Scalar<'_, 'e>) -> Option<Result<Terms<'e>>> {
        let mut types =
            scalar.operands.iter().map(|it| it.ty).chain(scalar.results.iter().copied());
        let long = types.find(|&ty| self.is_paired(ty))?;
        let operands = |sign| Vec::from_iter(scalar.operands.iter().map(|&it| self.pair(it, sign)));
        let (first, ty) = (scalar.operands[0], scalar.results[0]);
        let results = match scalar.kind {
            arith::SIToFP => return Some(self.pair_to_float(first, Signed, ty)),
            arith::UIToFP => return Some(self.pair_to_float(first, Unsigned, ty)),
            arith::FPToSI | arith::FPToUI => Ok(vec![whole_part(self.widened(first))]),
            arith::CmpI => {
                let predicate = IntPredicate::of(self.ir, scalar.source?)?;
                return Some(Ok(vec![compare(predicate, &operands(Signed))]));
            }
            math::IPowI => power(&operands(Signed)),
            kind => match OPS.iter().find(|row| row.0 == kind) {
                Some(&(_, sign, formula)) => Ok(formula(&operands(sign), self.width(long))),
                None => Err(self.lacks(long, Capability::Int64)),
            },
        };
        let cut = |(pair, &ty)| self.with_pair(pair, ty);
        Some(results.and_then(|all| all.into_iter().zip(scalar.results).map(cut).collect()))
    }

    /// The bits of any number, extended to 64.
    fn pair(&self, number: Number<'e>, sign: Sign) -> Pair<'e> {
        let width = self.width(number.ty);
        if width <= 32 && sign == Unsigned {
            return Pair::of(self.bits(number));
        } else if width <= 32 {
            let low = self.signed(number);
            return Pair { low, high: low.binary(ShRSI, 31) };
        }
        let words = number.term.cast(op::Bitcast, self.pair);
        let [low, high] = [0, 1].map(|at| self.component(words, at, Type::I32));
        let spare = if sign == Signed { 64 - width } else { 0 };
        Pair { low, high: (high << spare).binary(ShRSI, spare) }
    }

    /// The number of type `ty` that the low bits of a pair spell.
    pub(super) fn with_pair(&self, Pair { low, high }: Pair<'e>, ty: Type) -> Result<Term<'e>> {
        let high = match self.width(ty) {
            ..=32 => return self.with_bits(low, ty),
            64 => high,
            width => high & low_bits(width - 32),
        };
        let words = self.emit.op(op::CompositeConstruct, &[low, high], self.pair);
        Ok(words.cast(op::Bitcast, self.carrier(ty)?))
    }

    /// Rounds just once: the bits that are dropped on the way are gathered into the last one kept.
    fn pair_to_float(&self, number: Number<'e>, sign: Sign, ty: Type) -> Result<Terms<'e>> {
        let whole = self.pair(number, sign);
        let is_negative = whole.is_negative() & self.emit.boolean(sign == Signed);
        let size = whole.unless(is_negative, -whole);
        let float = if ty == Type::F64 {
            let [low, high] = [size.low, size.high].map(|word| word.cast(arith::UIToFP, ty));
            high * WORD + low
        } else {
            let digits: i64 = if ty == Type::F32 { 31 } else { 24 };
            let excess = (size.bit_length() - digits).binary(arith::MaxSI, 0);
            let kept = size.shifted_right(ShRUI, excess);
            let is_inexact = kept.shifted_left(excess).below(size);
            let scale = ((excess + 127) << 23).bitcast(Type::F32);
            (kept.low | is_inexact.resized(Type::I32)).cast(arith::SIToFP, Type::F32) * scale
        };
        Ok(vec![self.rounded(float.unless(is_negative, -float), ty)?])
    }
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

fn ones(bits: Pair<'_>) -> Term<'_> {
    bits.low.unary(op::BitCount) + bits.high.unary(op::BitCount)
}

/// By repeated squaring. A negative power rounds to zero unless the base is 1 or -1.
fn power<'e>(x: &[Pair<'e>]) -> Result<Vec<Pair<'e>>> {
    let (base, exponent, one) = (x[0], x[1], x[0].lit(1));
    let words = |pairs: [Pair<'e>; 3]| pairs.map(|it| [it.low, it.high]).concat();
    let pairs =
        |words: &[Term<'e>]| [0, 2, 4].map(|at| Pair { low: words[at], high: words[at + 1] });
    let step = |carried: Terms<'e>| {
        let [product, square, rest] = pairs(&carried);
        let product = product.unless((rest.low & 1).differs(0), product * square);
        Ok(words([product, square * square, rest.shifted_right(ShRUI, one.low)]))
    };
    let goes_on = |carried: Terms<'e>| Ok((!pairs(&carried)[2].is_zero(), carried));
    let last = one.low.emitter.repeat(&words([one, base, exponent.abs()]), goes_on, step)?;
    let is_fraction = exponent.is_negative() & !(base.abs() - one).is_zero();
    Ok(vec![pairs(&last)[0].unless(is_fraction, one.lit(0))])
}
