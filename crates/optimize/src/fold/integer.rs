//! Rules for integer arithmetic, bit operations and conversions. All arithmetic wraps.

use spirelet_flat::{Arg, Args, GlobalId};
use spirelet_grammar::Opcode as Op;

use super::{Simplified, Subject, into, value};
use crate::signs::{ignores_sign, takes_any_sign};

pub(super) fn fold(it: Subject<'_>) -> Option<Simplified> {
    match *it.args {
        _ if it.ty == GlobalId::NONE => None,
        [source] => unary(it, source),
        [left, right] if is_integer(it, it.ty) => match it.splat(right) {
            Some(constant) => with_constant(it, left, constant),
            None => None,
        }
        .or_else(|| binary(it, left, right)),
        _ => None,
    }
    .or_else(|| skip_sign_casts(it))
}

fn is_integer(it: Subject<'_>, ty: GlobalId) -> bool {
    it.globals.opcode(it.globals.scalar_type(ty)) == Op::TypeInt
}

/// Whether two integer types differ at most in their signedness.
fn are_alike(it: Subject<'_>, one: GlobalId, other: GlobalId) -> bool {
    is_integer(it, one) && is_integer(it, other) && it.width(one) == it.width(other)
}

/// Takes the arguments of an instruction from before a cast that only changes their sign.
fn skip_sign_casts(it: Subject<'_>) -> Option<Simplified> {
    let uncast = |&arg: &Arg| match it.source(arg) {
        // The signedness of a narrow index decides how a driver widens it.
        Some((Op::Bitcast, &[source]))
            if are_alike(it, it.type_of(arg), it.type_of(source))
                && (it.opcode != Op::AccessChain || it.width(it.type_of(arg)) == 32) =>
        {
            source
        }
        _ => arg,
    };
    let args = takes_any_sign(it.opcode).then(|| Args::from_iter(it.args.iter().map(uncast)))?;
    (args[..] != *it.args).then_some(Simplified::Into(it.opcode, args))
}

fn unary(it: Subject<'_>, source: Arg) -> Option<Simplified> {
    let source_type = it.type_of(source);
    if it.opcode == Op::Bitcast && source_type == it.ty {
        return value(source);
    }
    let (inner, args) = it.source(source)?;
    let origin = *args.first()?;
    let origin_type = it.type_of(origin);
    let is_number =
        |ty| it.globals.width(it.globals.scalar_type(ty)).is_some() && it.facts.is_data(ty);
    match (it.opcode, inner) {
        (Op::SNegate, Op::SNegate) | (Op::Not, Op::Not) => value(origin),
        (Op::SNegate, Op::ISub) => into(Op::ISub, &[args[1], origin]),
        (Op::Bitcast, Op::Bitcast) if origin_type == it.ty => value(origin),
        (Op::Bitcast, Op::Bitcast) if is_number(origin_type) && is_number(it.ty) => {
            // A cast between vectors needs the larger count of lanes to be a multiple of the other.
            let [from, to] = [origin_type, it.ty].map(|ty| it.globals.part_count(ty).unwrap_or(1));
            (from % to == 0 || to % from == 0).then(|| into(Op::Bitcast, &[origin]))?
        }
        (Op::Bitcast, _) if ignores_sign(inner) && are_alike(it, it.ty, source_type) => {
            it.own_source(source).and(source.local()).map(Simplified::Retyped)
        }
        (Op::UConvert | Op::SConvert, Op::UConvert | Op::SConvert) => {
            let [first, middle, last] = [origin_type, source_type, it.ty].map(|ty| it.width(ty));
            let both_compute = it.facts.is_data(origin_type) || it.facts.is_data(it.ty);
            if first == last && middle > first && (origin_type == it.ty || it.facts.is_data(it.ty))
            {
                value(origin)
            } else if both_compute
                && ((inner == it.opcode && middle > first) || last < middle.min(first))
            {
                (first != last).then(|| into(it.opcode, &[origin]))?
            } else {
                None
            }
        }
        _ => None,
    }
}

fn with_constant(it: Subject<'_>, left: Arg, right: u64) -> Option<Simplified> {
    let width = it.width(it.ty);
    let all = u64::MAX >> (64 - width);
    let constant = |bits| it.constant(it.ty, bits);
    let is_shift = matches!(
        it.opcode,
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic
    );
    match (it.opcode, right) {
        (Op::IAdd | Op::ISub | Op::BitwiseOr | Op::BitwiseXor, 0) => return value(left),
        (Op::IMul | Op::UDiv | Op::SDiv, 1) => return value(left),
        (Op::IMul, 0) | (Op::UMod | Op::SRem | Op::SMod, 1) => return value(constant(0)),
        (_, 0) if is_shift => return value(left),
        _ if is_shift && right >= width.into() => return None,
        (Op::IMul, _) if right == all => return into(Op::SNegate, &[left]),
        (Op::BitwiseXor, _) if right == all => return into(Op::Not, &[left]),
        (Op::BitwiseOr, _) if it.possible_bits(left) & !right == 0 => {
            return value(constant(right));
        }
        (Op::BitwiseAnd, _) if it.possible_bits(left) & !right == 0 => return value(left),
        (Op::UMod, _) if it.possible_bits(left) < right => return value(left),
        (Op::BitwiseAnd | Op::UDiv | Op::ShiftRightLogical, _)
            if it.possible_bits(it.local.into()) == 0 =>
        {
            return value(constant(0));
        }
        _ => {}
    }
    let (inner, &[base, inner_right]) = it.source(left)? else { return None };
    if inner == Op::ISub
        && let Some(first) = it.splat(base)
    {
        return match it.opcode {
            Op::IAdd => into(Op::ISub, &[constant(first.wrapping_add(right)), inner_right]),
            Op::ISub => into(Op::ISub, &[constant(first.wrapping_sub(right)), inner_right]),
            _ => None,
        };
    }
    let first = it.splat(inner_right)?;
    let signed = |opcode, bits: u64| if opcode == Op::ISub { bits.wrapping_neg() } else { bits };
    let combined = |opcode, bits| into(opcode, &[base, constant(bits)]);
    match (inner, it.opcode) {
        (Op::IAdd | Op::ISub, Op::IAdd | Op::ISub) => {
            combined(Op::IAdd, signed(inner, first).wrapping_add(signed(it.opcode, right)))
        }
        (Op::IMul, Op::IMul) => combined(Op::IMul, first.wrapping_mul(right)),
        (Op::IMul, Op::ShiftLeftLogical) => combined(Op::IMul, first << right),
        (Op::ShiftLeftLogical, Op::IMul) if first < width.into() => {
            combined(Op::IMul, right << first)
        }
        (Op::BitwiseAnd, Op::BitwiseAnd) => combined(inner, first & right),
        (Op::BitwiseOr, Op::BitwiseOr) => combined(inner, first | right),
        (Op::BitwiseXor, Op::BitwiseXor) => combined(inner, first ^ right),
        (Op::BitwiseAnd, Op::ShiftLeftLogical) if (!first << right) & all == 0 => {
            into(it.opcode, &[base, it.args[1]])
        }
        (Op::BitwiseAnd, Op::ShiftRightLogical) if (!first & all) >> right == 0 => {
            into(it.opcode, &[base, it.args[1]])
        }
        (Op::UDiv, Op::UDiv) => {
            combined(inner, first.checked_mul(right).filter(|&it| it <= all && it != 0)?)
        }
        (Op::UMod, Op::UMod) if first != 0 && first.checked_rem(right) == Some(0) => {
            combined(inner, right)
        }
        _ if is_shift && inner == it.opcode && first.saturating_add(right) < width.into() => {
            combined(inner, first + right)
        }
        // With the constant outside, unrolled iterations share the product.
        (Op::IAdd, Op::IMul) if it.own_source(left).is_some() => Some(Simplified::Nested {
            outer: Op::IAdd,
            inner: Op::IMul,
            args: [base, it.args[1]],
            last: constant(first.wrapping_mul(right)),
        }),
        _ => None,
    }
}

fn binary(it: Subject<'_>, left: Arg, right: Arg) -> Option<Simplified> {
    let zero = || value(it.constant(it.ty, 0));
    let pair = |arg, wanted| match it.source(arg)? {
        (opcode, &[first, second]) if opcode == wanted => Some((first, second)),
        _ => None,
    };
    let negated =
        |arg| it.source(arg).filter(|source| source.0 == Op::SNegate).map(|source| source.1[0]);
    // The other argument of a commutative instruction that has `known` as one.
    let other = |arg, opcode, known| match pair(arg, opcode)? {
        (first, second) if first == known => Some(second),
        (first, second) => (second == known).then_some(first),
    };
    let either_way = |rule: &dyn Fn(Arg, Arg) -> Option<Simplified>| {
        rule(left, right).or_else(|| rule(right, left))
    };
    match it.opcode {
        Op::ISub | Op::BitwiseXor if left == right => zero(),
        Op::BitwiseAnd | Op::BitwiseOr if left == right => value(left),
        Op::ShiftLeftLogical | Op::ShiftRightLogical if it.splat(left) == Some(0) => zero(),
        Op::ISub if it.splat(left) == Some(0) => into(Op::SNegate, &[right]),
        Op::ISub => other(left, Op::IAdd, right)
            .and_then(value)
            .or_else(|| into(Op::IAdd, &[left, negated(right)?]))
            .or_else(|| value(pair(right, Op::ISub).filter(|it| it.0 == left)?.1))
            .or_else(|| {
                // This is how a remainder is often written.
                let (one, another) = pair(right, Op::IMul)?;
                let is_quotient = |arg, divisor| pair(arg, Op::UDiv) == Some((left, divisor));
                let divisor = [(one, another), (another, one)]
                    .into_iter()
                    .find(|it| is_quotient(it.0, it.1))?
                    .1;
                (it.type_of(left) == it.ty).then(|| into(Op::UMod, &[left, divisor]))?
            }),
        Op::IAdd => either_way(&|one, another| {
            let undone =
                pair(one, Op::ISub).filter(|it| it.1 == another).and_then(|it| value(it.0));
            undone.or_else(|| into(Op::ISub, &[another, negated(one)?])).or_else(|| {
                // With the constant outside, unrolled iterations share the sum.
                let (Op::IAdd, &[base, last]) = it.own_source(one)? else { return None };
                (it.globals.is_constant(last) && !it.globals.is_constant(another)).then_some(
                    Simplified::Nested {
                        outer: Op::IAdd,
                        inner: Op::IAdd,
                        args: [base, another],
                        last,
                    },
                )
            })
        }),
        Op::BitwiseXor => either_way(&|one, another| value(other(one, Op::BitwiseXor, another)?)),
        _ => None,
    }
}
