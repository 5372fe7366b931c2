//! Rules for floats. Each gives the same bits for every number, infinity and signed zero, so
//! `x + 0.0`, `x * 0.0` and every change of association are left to the device.

use spirelet_eval::{FloatFormat, Rounding};
use spirelet_flat::Arg;
use spirelet_grammar::{Opcode as Op, glsl};

use super::{Simplified, Subject, into, value};

pub(super) fn fold(it: Subject<'_>) -> Option<Simplified> {
    let (globals, scalar) = (it.globals, &it.globals[it.globals.scalar_type(it.ty)]);
    (scalar.opcode() == Op::TypeFloat && it.facts.has_usual_floats).then_some(())?;
    let format =
        FloatFormat::of(scalar.arg(0).literal(), scalar.args.get(1).map(|it| it.literal()))?;
    let number = |arg| it.splat(arg).map(|bits| format.decode(bits));
    let is = |arg, wanted: f64| number(arg).is_some_and(|it| it.to_bits() == wanted.to_bits());
    let negated =
        |arg| it.source(arg).filter(|source| source.0 == Op::FNegate).map(|source| source.1[0]);
    let splatted = |arg| match it.source(arg)? {
        (Op::CompositeConstruct, &[first, ref rest @ ..])
            if it.type_of(first) == globals.scalar_type(it.ty) =>
        {
            rest.iter().all(|&lane| lane == first).then_some(first)
        }
        _ => None,
    };
    match (it.opcode, it.args) {
        (Op::FNegate, &[source]) => value(negated(source)?),
        (Op::FAdd, &[left, right]) if is(right, -0.0) => value(left),
        (Op::FSub, &[left, right]) if is(right, 0.0) => value(left),
        (Op::FMul | Op::FDiv | Op::VectorTimesScalar | Op::MatrixTimesScalar, &[left, right])
            if is(right, 1.0) =>
        {
            value(left)
        }
        (Op::FMul | Op::FDiv | Op::VectorTimesScalar, &[left, right]) if is(right, -1.0) => {
            into(Op::FNegate, &[left])
        }
        (Op::FAdd, &[left, right]) => match (negated(left), negated(right)) {
            (_, Some(right)) => into(Op::FSub, &[left, right]),
            (left, _) => into(Op::FSub, &[right, left?]),
        },
        (Op::FSub, &[left, right]) => into(Op::FAdd, &[left, negated(right)?]),
        (Op::FMul | Op::FDiv, &[left, right]) => {
            match (negated(left), negated(right), number(right)) {
                (Some(left), Some(right), _) => into(it.opcode, &[left, right]),
                (Some(positive), _, Some(factor))
                    if !factor.is_nan() && it.own_source(left).is_some() =>
                {
                    into(
                        it.opcode,
                        &[
                            positive,
                            it.constant(it.ty, format.encode(-factor, Rounding::NearestEven)),
                        ],
                    )
                }
                _ if it.opcode == Op::FDiv => None,
                _ => match splatted(right) {
                    Some(factor) => into(Op::VectorTimesScalar, &[left, factor]),
                    None => into(Op::VectorTimesScalar, &[right, splatted(left)?]),
                },
            }
        }
        // Widening loses nothing, so narrowing again gives the value back. The reverse rounds.
        (Op::FConvert, &[source]) => match it.source(source)? {
            (Op::FConvert, &[origin]) if it.type_of(origin) == it.ty => {
                (it.width(it.type_of(source)) >= 32.max(2 * it.width(it.ty)))
                    .then(|| value(origin))?
            }
            _ => None,
        },
        (Op::ExtInst, &[source]) => repeated(it, source),
        _ => None,
    }
}

/// A function that changes nothing when it is applied to its own result.
fn repeated(it: Subject<'_>, source: Arg) -> Option<Simplified> {
    let function = it.body.operator(it.local).glsl()?;
    let is_idempotent =
        matches!(function, glsl::FAbs | glsl::Floor | glsl::Ceil | glsl::Trunc | glsl::RoundEven);
    (is_idempotent && it.body.operator(source.local()?).glsl() == Some(function))
        .then(|| value(source))?
}
