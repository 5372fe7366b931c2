//! Integer ops at any width: the operands are extended, and the result is cut back.

use spirelet_dialect::op::{self, gl};
use spirelet_ir::{OpKind, Result, Type};
use spirelet_sources::arith::IntPredicate::{self, Sge, Sgt, Sle, Slt};
use spirelet_sources::{arith, math};

use super::{Legalizer, Scalar};
use crate::compile::emit::Terms;
use crate::compile::term::Term;

/// How an op reads its operands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

/// What an op does with extended operands.
#[derive(Clone, Copy)]
enum Method {
    /// The op itself, at the extended width. Where the target has the type, nothing is extended.
    Same,
    /// The first operand is the result.
    Resize,
    /// Both halves of a product.
    Product,
    /// The results, given the operands and their width in the source.
    Formula(for<'e> fn(&[Term<'e>], i64) -> Result<Terms<'e>>),
}

use Method::{Formula, Product, Resize, Same};
use Sign::{Signed, Unsigned};

const OPS: &[(OpKind, Sign, Method)] = &[
    (arith::AddI, Unsigned, Same),
    (arith::SubI, Unsigned, Same),
    (arith::MulI, Unsigned, Same),
    (arith::CmpI, Unsigned, Same),
    (arith::AndI, Unsigned, Same),
    (arith::OrI, Unsigned, Same),
    (arith::XOrI, Unsigned, Same),
    (arith::ShLI, Unsigned, Same),
    (arith::ShRUI, Unsigned, Same),
    (arith::ShRSI, Signed, Same),
    (arith::DivUI, Unsigned, Same),
    (arith::DivSI, Signed, Same),
    (arith::RemUI, Unsigned, Same),
    (arith::RemSI, Signed, Same),
    (arith::CeilDivUI, Unsigned, Same),
    (arith::CeilDivSI, Signed, Same),
    (arith::FloorDivSI, Signed, Same),
    (arith::MinUI, Unsigned, Same),
    (arith::MinSI, Signed, Same),
    (arith::MaxUI, Unsigned, Same),
    (arith::MaxSI, Signed, Same),
    (arith::ExtUI, Unsigned, Resize),
    (arith::ExtSI, Signed, Resize),
    (arith::TruncI, Unsigned, Resize),
    (arith::IndexCastUI, Unsigned, Resize),
    (arith::IndexCast, Signed, Resize),
    (arith::Bitcast, Unsigned, Resize),
    (arith::MulUIExtended, Unsigned, Product),
    (arith::MulSIExtended, Signed, Product),
    (
        arith::AddUIExtended,
        Unsigned,
        Formula(|x, width| {
            let sum = (x[0] + x[1]) & super::formats::low_bits(width);
            Ok(vec![sum, sum.below(x[0]).resized(Type::I32)])
        }),
    ),
    (math::AbsI, Signed, Formula(|x, _| Ok(vec![x[0].unary(gl::SAbs)]))),
    (math::CtPop, Unsigned, Formula(|x, _| Ok(vec![ones(x[0])]))),
    (math::CountLeadingZeros, Unsigned, Formula(|x, width| Ok(vec![-bit_length(x[0]) + width]))),
    (
        math::CountTrailingZeros,
        Unsigned,
        Formula(|x, width| Ok(vec![ones(!x[0] & (x[0] - 1)).binary(arith::MinUI, width)])),
    ),
    (
        math::IPowI,
        Signed,
        Formula(|x, _| {
            // A negative power is a fraction, which rounds to zero unless the base is 1 or -1.
            let is_fraction = x[1].less(0) & x[0].unary(gl::SAbs).differs(1);
            Ok(vec![power(x[0], x[1].unary(gl::SAbs))?.unless(is_fraction, 0)])
        }),
    ),
];

impl<'e> Legalizer<'e> {
    /// `None` for an op that is not about integers.
    pub(super) fn on_integers(&self, scalar: &Scalar<'_, 'e>) -> Option<Result<Terms<'e>>> {
        let &(_, mut sign, method) = OPS.iter().find(|row| row.0 == scalar.kind)?;
        let (first, width) = (scalar.operands[0].term, self.width(scalar.operands[0].ty));
        let is_logical = matches!(scalar.kind, arith::AndI | arith::OrI | arith::XOrI);
        // Zeros above the bits stay zeros in a logical op, whatever carries them.
        if matches!(method, Same) && (is_logical || (first.width() == width && width > 1)) {
            return Some(self.unchanged(scalar));
        }
        if let Some(Slt | Sle | Sgt | Sge) =
            scalar.source.and_then(|op| IntPredicate::of(self.ir, op))
        {
            sign = Signed;
        }
        let extend = |&it| if sign == Signed { self.signed(it) } else { self.bits(it) };
        let wide: Terms<'e> = scalar.operands.iter().map(extend).collect();
        let results = match method {
            Same if scalar.kind == arith::CmpI => {
                return Some(Ok(self.same_op(scalar, &wide, &[Type::I1])));
            }
            Same => Ok(self.same_op(scalar, &wide, &[wide[0].ty])),
            Resize if sign == Signed && self.width(scalar.results[0]) > 32 => {
                Ok(vec![wide[0].cast(arith::ExtSI, Type::I64)])
            }
            Resize => Ok(wide),
            Product => Ok(product(wide[0], wide[1], width, sign)),
            Formula(formula) => formula(&wide, width),
        };
        let cut = |(bits, &ty)| self.with_bits(bits, ty);
        Some(results.and_then(|all| all.into_iter().zip(scalar.results).map(cut).collect()))
    }
}

/// The low and the high `width` bits of a product.
fn product<'e>(a: Term<'e>, b: Term<'e>, width: i64, sign: Sign) -> Terms<'e> {
    if 2 * width <= a.width() {
        return vec![a * b, (a * b) >> width];
    }
    let kind = if sign == Signed { arith::MulSIExtended } else { arith::MulUIExtended };
    let halves = a.emitter.op_with(kind, &[a, b], &[a.ty, a.ty], spirelet_ir::Dict::EMPTY);
    match a.width() - width {
        0 => halves,
        spare => vec![halves[0], halves[1] << spare | halves[0] >> width],
    }
}

/// The low and high words of an `i64`. Vulkan counts bits only in 32-bit integers.
fn words(bits: Term<'_>) -> [Term<'_>; 2] {
    [bits, bits >> 32].map(|word| word.resized(Type::I32))
}

/// How many bits are set, as an `i32`.
fn ones(bits: Term<'_>) -> Term<'_> {
    if bits.ty == Type::I32 {
        return bits.unary(op::BitCount);
    }
    let [low, high] = words(bits).map(ones);
    low + high
}

/// The position just above the highest set bit, as an `i32`.
pub(super) fn bit_length(bits: Term<'_>) -> Term<'_> {
    if bits.ty == Type::I32 {
        return bits.unary(gl::FindUMsb) + 1;
    }
    let [low, high] = words(bits).map(bit_length);
    low.unless(high.differs(0), high + 32)
}

/// An integer or a float to an unsigned power, by repeated squaring.
pub(super) fn power<'e>(base: Term<'e>, exponent: Term<'e>) -> Result<Term<'e>> {
    let one = if base.is_float() { base.lit(1.0) } else { base.lit(1) };
    let step = |carried: Terms<'e>| {
        let (product, square, rest) = (carried[0], carried[1], carried[2]);
        Ok(vec![
            product.unless((rest & 1).differs(0), product * square),
            square * square,
            rest >> 1,
        ])
    };
    Ok(base.emitter.repeat(&[one, base, exponent], |it| Ok((it[2].differs(0), it)), step)?[0])
}
