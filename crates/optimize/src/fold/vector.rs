//! One rule for every instruction that only arranges the lanes of a vector.
//!
//! Each lane of the result is traced back, through shuffles, inserts and constructs, to the scalar or
//! the lane that it is a copy of. The instruction is then made afresh from those origins, as the first
//! of these that fits: a constant, one of the vectors itself, a shuffle, or a construct.

use smallvec::SmallVec;
use spirelet_flat::{Arg, Args};
use spirelet_grammar::Opcode as Op;

use super::{Folded, Subject, value};

/// How many instructions a lane is traced through.
const DEPTH: usize = 32;

/// What a lane is a copy of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Undefined,
    Scalar(Arg),
    Lane(Arg, u32),
}

fn lane_count(it: Subject<'_>, value: Arg) -> Option<u32> {
    let ty = it.type_of(value);
    it.globals.part_count(ty).filter(|_| it.globals.opcode(ty) == Op::TypeVector)
}

pub(super) fn origin(it: Subject<'_>, mut vector: Arg, mut lane: u32) -> Origin {
    let scalar =
        |value| if it.globals.is_undef(value) { Origin::Undefined } else { Origin::Scalar(value) };
    for _ in 0..DEPTH {
        if let Some(part) = it.globals.part(vector, lane) {
            return scalar(part.into());
        }
        let (mut index, parts) = match it.source(vector) {
            Some((Op::CompositeInsert, &[part, _, at])) if at.literal() == lane => {
                return scalar(part);
            }
            Some((Op::CompositeInsert, [_, rest @ .., _])) => (lane, rest),
            Some((Op::CompositeConstruct, parts)) => (lane, parts),
            Some((Op::VectorShuffle, args)) => match args.get(2 + lane as usize) {
                Some(&Arg::Literal(index)) if index != u32::MAX => (index, &args[..2]),
                _ => return Origin::Undefined,
            },
            _ => break,
        };
        // The parts are laid end to end, and the lane falls in one of them.
        let holds_lane = |part: &&Arg| {
            let beyond = index.checked_sub(lane_count(it, **part).unwrap_or(1));
            index = beyond.unwrap_or(index);
            beyond.is_none()
        };
        match parts.iter().find(holds_lane) {
            Some(&part) if lane_count(it, part).is_some() => (vector, lane) = (part, index),
            Some(&part) if it.globals.part_type(it.type_of(part), 0).is_none() => {
                return scalar(part);
            }
            _ => break,
        }
    }
    Origin::Lane(vector, lane)
}

pub(super) fn fold(it: Subject<'_>) -> Option<Folded> {
    matches!(it.opcode, Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle)
        .then_some(())?;
    let (globals, result) = (it.globals, Arg::from(it.local));
    let lanes = 0..lane_count(it, result).filter(|_| it.facts.is_data(it.ty))?;
    let origins = SmallVec::<[Origin; 4]>::from_iter(lanes.map(|lane| origin(it, result, lane)));
    let element = globals.scalar_type(it.ty);
    let as_constant = |origin: &Origin| match *origin {
        Origin::Undefined => Some(globals.zero(element).into()),
        Origin::Scalar(scalar) if globals.is_constant(scalar) => Some(scalar),
        _ => None,
    };
    if origins.iter().all(|&origin| origin == Origin::Undefined) {
        return value(globals.undef(it.ty));
    } else if let Some(parts) = Option::<Args>::from_iter(origins.iter().map(as_constant)) {
        return value(globals.intern(Op::ConstantComposite, it.ty, &parts));
    }
    let folded = as_shuffle(it, &origins).or_else(|| as_construct(it, &origins))?;
    match &folded {
        Folded::Into(opcode, args) if *opcode == it.opcode && args[..] == *it.args => None,
        _ => Some(folded),
    }
}

fn as_shuffle(it: Subject<'_>, origins: &[Origin]) -> Option<Folded> {
    let (mut vectors, mut picks) = (SmallVec::<[Arg; 2]>::new(), SmallVec::<[_; 4]>::new());
    for &origin in origins {
        let (vector, lane) = match origin {
            Origin::Undefined => {
                picks.push(None);
                continue;
            }
            Origin::Lane(vector, lane) => (vector, lane),
            Origin::Scalar(scalar) => match it.source(scalar)? {
                (Op::CompositeExtract, &[vector, lane]) => {
                    (lane_count(it, vector).and(Some(vector))?, lane.literal())
                }
                _ => return None,
            },
        };
        if !vectors.contains(&vector) {
            (vectors.len() < 2 && vector != it.local.into()).then(|| vectors.push(vector))?;
        }
        picks.push(Some(if vector == vectors[0] {
            lane
        } else {
            lane_count(it, vectors[0])? + lane
        }));
    }
    let (first, last) = (*vectors.first()?, *vectors.last()?);
    if it.type_of(first) == it.ty
        && (0..).zip(&picks).all(|(lane, pick)| pick.is_none_or(|it| it == lane))
    {
        return value(first);
    }
    let picks = picks.into_iter().map(|pick| Arg::Literal(pick.unwrap_or(0)));
    Some(Folded::Into(Op::VectorShuffle, [first, last].into_iter().chain(picks).collect()))
}

/// A construct takes scalars, and vectors whose lanes all follow in order.
fn as_construct(it: Subject<'_>, mut origins: &[Origin]) -> Option<Folded> {
    let mut parts = Args::new();
    while let Some(&first) = origins.first() {
        let (part, count) = match first {
            Origin::Undefined => (it.globals.undef(it.globals.scalar_type(it.ty)).into(), 1),
            Origin::Scalar(scalar) => (scalar, 1),
            Origin::Lane(vector, _) => {
                let count = lane_count(it, vector).filter(|_| it.type_of(vector) != it.ty)?;
                let in_order = (0..count).map(|lane| Origin::Lane(vector, lane));
                origins
                    .get(..count as usize)?
                    .iter()
                    .copied()
                    .eq(in_order)
                    .then_some((vector, count))?
            }
        };
        parts.push(part);
        origins = &origins[count as usize..];
    }
    Some(Folded::Into(Op::CompositeConstruct, parts))
}
