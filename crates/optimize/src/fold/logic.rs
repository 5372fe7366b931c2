//! Rules for Booleans, comparisons, selects and the condition of a branch.

use spirelet_flat::Arg;
use spirelet_grammar::Opcode as Op;

use super::constants::evaluate;
use super::{Simplified, Subject, into, value};

/// Each pair of comparisons of which exactly one is true.
const OPPOSITES: [(Op, Op); 12] = [
    (Op::IEqual, Op::INotEqual),
    (Op::LogicalEqual, Op::LogicalNotEqual),
    (Op::ULessThan, Op::UGreaterThanEqual),
    (Op::UGreaterThan, Op::ULessThanEqual),
    (Op::SLessThan, Op::SGreaterThanEqual),
    (Op::SGreaterThan, Op::SLessThanEqual),
    (Op::FOrdEqual, Op::FUnordNotEqual),
    (Op::FOrdNotEqual, Op::FUnordEqual),
    (Op::FOrdLessThan, Op::FUnordGreaterThanEqual),
    (Op::FOrdGreaterThan, Op::FUnordLessThanEqual),
    (Op::FOrdLessThanEqual, Op::FUnordGreaterThan),
    (Op::FOrdGreaterThanEqual, Op::FUnordLessThan),
];

fn opposite(comparison: Op) -> Option<Op> {
    let either_way = OPPOSITES.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
    either_way.into_iter().find(|pair| pair.0 == comparison).map(|pair| pair.1)
}

pub(super) fn fold(it: Subject<'_>) -> Option<Simplified> {
    let negated =
        |arg| it.source(arg).filter(|source| source.0 == Op::LogicalNot).map(|source| source.1[0]);
    match (it.opcode, it.args) {
        (Op::BranchConditional, &[condition, yes, no]) => {
            into(it.opcode, &[negated(condition)?, no, yes])
        }
        (Op::Select, &[condition, yes, no]) => match negated(condition) {
            Some(condition) => into(Op::Select, &[condition, no, yes]),
            None => select(it, condition, yes, no),
        },
        (Op::LogicalNot, &[source]) => negated(source).and_then(value).or_else(|| {
            let (comparison, args) = it.own_source(source)?;
            // The float controls of a comparison must stay on it.
            (it.body.tags(source.local()?).decorations == it.body.tags(it.local).decorations)
                .then_some(())?;
            into(opposite(comparison)?, args)
        }),
        (Op::LogicalAnd | Op::LogicalOr, &[left, right]) => {
            let neutral = u64::from(it.opcode == Op::LogicalAnd);
            match it.splat(right) {
                Some(bit) => value(if bit == neutral { left } else { right }),
                None => (left == right).then(|| value(left))?,
            }
        }
        (Op::LogicalEqual | Op::LogicalNotEqual, &[left, right]) => {
            let keeps = it.splat(right)? == u64::from(it.opcode == Op::LogicalEqual);
            if keeps { value(left) } else { into(Op::LogicalNot, &[left]) }
        }
        (_, &[left, right]) if it.globals.opcode(it.globals.scalar_type(it.ty)) == Op::TypeBool => {
            compare_integers(it, left, right).or_else(|| compare_select(it, left, right))
        }
        _ => None,
    }
}

fn select(it: Subject<'_>, condition: Arg, yes: Arg, no: Arg) -> Option<Simplified> {
    if let Some(bit) = it.splat(condition) {
        return value(if bit == 1 { yes } else { no });
    } else if yes == no || it.globals.is_undef(no) {
        return value(yes);
    } else if it.globals.is_undef(yes) {
        return value(no);
    }
    match (it.source(yes), it.source(no)) {
        (Some((Op::Select, &[same, yes, _])), _) if same == condition => {
            return into(Op::Select, &[same, yes, no]);
        }
        (_, Some((Op::Select, &[same, _, no]))) if same == condition => {
            return into(Op::Select, &[same, yes, no]);
        }
        _ => (it.type_of(condition) == it.ty).then_some(())?,
    }
    // Where an arm is the condition itself, its value is known.
    let known =
        |arm, if_condition| if arm == condition { Some(if_condition) } else { it.splat(arm) };
    match (known(yes, 1), known(no, 0)) {
        (Some(1), Some(0)) => value(condition),
        (Some(0), Some(1)) => into(Op::LogicalNot, &[condition]),
        (Some(1), _) => into(Op::LogicalOr, &[condition, no]),
        (_, Some(0)) => into(Op::LogicalAnd, &[condition, yes]),
        _ => None,
    }
}

fn compare_integers(it: Subject<'_>, left: Arg, right: Arg) -> Option<Simplified> {
    let truth = |is_true: bool| value(it.constant(it.ty, is_true.into()));
    let is_below = |low, high| it.splat(high).is_some_and(|limit| it.possible_bits(low) < limit);
    let is_at_most = |low, high| {
        it.splat(low) == Some(0)
            || it.splat(high).is_some_and(|limit| it.possible_bits(low) <= limit)
    };
    let (low, high, holds) = match it.opcode {
        Op::SLessThan | Op::SGreaterThan | Op::INotEqual if left == right => return truth(false),
        Op::SLessThanEqual | Op::SGreaterThanEqual | Op::IEqual if left == right => {
            return truth(true);
        }
        Op::IEqual | Op::INotEqual => {
            let differs = it.splat(right)? & !it.possible_bits(left) != 0;
            return differs.then(|| truth(it.opcode == Op::INotEqual))?;
        }
        Op::ULessThan => (left, right, true),
        Op::UGreaterThan => (right, left, true),
        Op::UGreaterThanEqual => (left, right, false),
        Op::ULessThanEqual => (right, left, false),
        _ => return None,
    };
    if is_below(low, high) {
        truth(holds)
    } else {
        (low == high || is_at_most(high, low)).then(|| truth(!holds))?
    }
}

/// A comparison of a constant with a select of two constants is a select of its two outcomes.
fn compare_select(it: Subject<'_>, left: Arg, right: Arg) -> Option<Simplified> {
    let (Op::Select, &[condition, yes, no]) = it.source(left)? else { return None };
    (it.globals.part_count(it.type_of(left)) == it.globals.part_count(it.ty)).then_some(())?;
    let outcome = |arm| evaluate(it.body, it.facts, it.local, &[arm, right]).map(Arg::from);
    into(Op::Select, &[condition, outcome(yes)?, outcome(no)?])
}
