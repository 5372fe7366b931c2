//! One rule for every instruction that only arranges the lanes of a vector.
//!
//! Each lane of the result is traced back, through shuffles, inserts and constructs, to the scalar or
//! the lane that it is a copy of. The instruction is then made afresh from those origins, as the first
//! of these that fits: a constant, one of the vectors itself, a shuffle, an insert, a construct, or
//! a shuffle with a constant.

use smallvec::SmallVec;
use spirelet_flat::{Arg, Args};
use spirelet_grammar::Opcode as Op;

use super::{Simplified, Subject, into, value};

/// How many instructions a lane is traced through.
const DEPTH: usize = 32;

/// What a lane is a copy of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LaneSource {
    Undefined,
    Scalar(Arg),
    Lane(Arg, u32),
}

fn lane_count(it: Subject<'_>, value: Arg) -> Option<u32> {
    let ty = it.type_of(value);
    it.globals.part_count(ty).filter(|_| it.globals.opcode(ty) == Op::TypeVector)
}

pub(super) fn origin(it: Subject<'_>, mut vector: Arg, mut lane: u32) -> LaneSource {
    let scalar = |value| {
        if it.globals.is_undef(value) { LaneSource::Undefined } else { LaneSource::Scalar(value) }
    };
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
                _ => return LaneSource::Undefined,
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
    LaneSource::Lane(vector, lane)
}

pub(super) fn fold(it: Subject<'_>) -> Option<Simplified> {
    matches!(it.opcode, Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle)
        .then_some(())?;
    let (globals, result) = (it.globals, Arg::from(it.local));
    let lanes = 0..lane_count(it, result).filter(|_| it.facts.is_data(it.ty))?;
    let origins =
        SmallVec::<[LaneSource; 4]>::from_iter(lanes.map(|lane| origin(it, result, lane)));
    let element = globals.scalar_type(it.ty);
    let as_constant = |origin: &LaneSource| match *origin {
        LaneSource::Undefined => Some(globals.zero(element).into()),
        LaneSource::Scalar(scalar) if globals.is_constant(scalar) => Some(scalar),
        _ => None,
    };
    if origins.iter().all(|&origin| origin == LaneSource::Undefined) {
        return value(globals.undef(it.ty));
    } else if let Some(parts) = Option::<Args>::from_iter(origins.iter().map(as_constant)) {
        return value(globals.intern(Op::ConstantComposite, it.ty, &parts));
    }
    let folded = as_shuffle(it, &origins)
        .or_else(|| as_insert(it, &origins))
        .or_else(|| as_construct(it, &origins))
        .or_else(|| as_shuffle_with_constant(it, &origins))?;
    match &folded {
        Simplified::Into(opcode, args) if *opcode == it.opcode && args[..] == *it.args => None,
        _ => Some(folded),
    }
}

/// The other vector, and its lane, that an origin is or was extracted from.
fn as_lane(it: Subject<'_>, origin: LaneSource) -> Option<(Arg, u32)> {
    match origin {
        LaneSource::Undefined => None,
        LaneSource::Lane(vector, lane) => (vector != it.local.into()).then_some((vector, lane)),
        LaneSource::Scalar(scalar) => match it.source(scalar)? {
            (Op::CompositeExtract, &[vector, lane]) => {
                lane_count(it, vector).map(|_| (vector, lane.literal()))
            }
            _ => None,
        },
    }
}

fn as_shuffle(it: Subject<'_>, origins: &[LaneSource]) -> Option<Simplified> {
    let (mut vectors, mut picks) = (SmallVec::<[Arg; 2]>::new(), SmallVec::<[_; 4]>::new());
    for &origin in origins {
        if origin == LaneSource::Undefined {
            picks.push(None);
            continue;
        }
        let (vector, lane) = as_lane(it, origin)?;
        if !vectors.contains(&vector) {
            (vectors.len() < 2).then(|| vectors.push(vector))?;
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
    Some(Simplified::Into(Op::VectorShuffle, [first, last].into_iter().chain(picks).collect()))
}

/// An insert takes a vector of the same type whose lanes are all in place but one.
fn as_insert(it: Subject<'_>, origins: &[LaneSource]) -> Option<Simplified> {
    let lanes = || (0..).zip(origins.iter().copied());
    let in_place = |(at, origin)| {
        as_lane(it, origin).filter(|&(vector, lane)| lane == at && it.type_of(vector) == it.ty)
    };
    let (vector, _) = lanes().find_map(in_place)?;
    let mut others = lanes().filter(|&(at, origin)| {
        origin != LaneSource::Undefined && as_lane(it, origin) != Some((vector, at))
    });
    let ((at, LaneSource::Scalar(scalar)), None) = (others.next()?, others.next()) else {
        return None;
    };
    into(Op::CompositeInsert, &[scalar, vector, Arg::Literal(at)])
}

/// A construct takes scalars, and vectors whose lanes all follow in order.
fn as_construct(it: Subject<'_>, mut origins: &[LaneSource]) -> Option<Simplified> {
    let whole_vector = |origins: &[LaneSource]| {
        let (vector, _) = as_lane(it, origins[0])?;
        let count = lane_count(it, vector).filter(|_| it.type_of(vector) != it.ty)?;
        let found = origins.get(..count as usize)?.iter().map(|&origin| as_lane(it, origin));
        found.eq((0..count).map(|lane| Some((vector, lane)))).then_some((vector, count))
    };
    let (all, mut parts, mut own_extracts) = (origins, Args::new(), 0);
    while let Some(&first) = origins.first() {
        let (part, count) = match (whole_vector(origins), first) {
            (Some(found), _) => found,
            (None, LaneSource::Undefined) => {
                (it.globals.undef(it.globals.scalar_type(it.ty)).into(), 1)
            }
            (None, LaneSource::Scalar(scalar)) => {
                own_extracts +=
                    usize::from(as_lane(it, first).and(it.own_source(scalar)).is_some());
                (scalar, 1)
            }
            (None, LaneSource::Lane(..)) => return None,
        };
        parts.push(part);
        origins = &origins[count as usize..];
    }
    // A new constant vector is about as long as two extracts.
    let shorter = (own_extracts >= 2).then(|| as_shuffle_with_constant(it, all)).flatten();
    shorter.or(Some(Simplified::Into(Op::CompositeConstruct, parts)))
}

/// Lanes of one vector among constants, as in `vec4(v.xy, 0, 1)`.
fn as_shuffle_with_constant(it: Subject<'_>, origins: &[LaneSource]) -> Option<Simplified> {
    let constant = |origin: &LaneSource| match *origin {
        LaneSource::Scalar(scalar) if it.globals.is_constant(scalar) => Some(scalar),
        _ => None,
    };
    let filler = origins.iter().find_map(constant).filter(|_| it.opcode != Op::VectorShuffle)?;
    let (vector, _) = origins.iter().find_map(|&origin| as_lane(it, origin))?;
    let pick = |(at, &origin): (u32, &LaneSource)| match as_lane(it, origin) {
        Some((source, lane)) => (source == vector).then_some(lane),
        None if origin == LaneSource::Undefined || constant(&origin).is_some() => {
            Some(lane_count(it, vector)? + at)
        }
        None => None,
    };
    let picks = (0..).zip(origins).map(|lane| pick(lane).map(Arg::Literal));
    let picks = Option::<Args>::from_iter(picks)?;
    let parts = Args::from_iter(origins.iter().map(|it| constant(it).unwrap_or(filler)));
    let constants = it.globals.intern(Op::ConstantComposite, it.ty, &parts);
    into(Op::VectorShuffle, &[&[vector, constants.into()], &picks[..]].concat())
}
