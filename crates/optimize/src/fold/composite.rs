//! Rules for structs, arrays and matrices, for taking a part out of anything, and for access chains.

use spirelet_flat::{Arg, Args};
use spirelet_grammar::Opcode as Op;

use super::vector::{LaneSource, origin};
use super::{Simplified, Subject, into, value};
use crate::memory::address::{constant_path, is_chain};

/// How many inserts an extract looks past, and the most parts that are gathered from inserts.
const INSERTS: usize = 64;

/// How many access chains that start at another one may each take its indices over.
const CHAIN_USERS: usize = 4;

pub(super) fn fold(it: Subject<'_>) -> Option<Simplified> {
    let globals = it.globals;
    let is_vector = globals.opcode(it.ty) == Op::TypeVector;
    let lane =
        |vector, index| constant_path(globals, it.type_of(vector), &[index]).first().copied();
    match (it.opcode, it.args) {
        (Op::CopyObject, &[source]) => value(source),
        (Op::CopyLogical, &[source]) => match it.source(source)? {
            (Op::CopyLogical, &[origin]) if it.type_of(origin) == it.ty => value(origin),
            (Op::CopyLogical, &[origin]) => into(Op::CopyLogical, &[origin]),
            _ => None,
        },
        (Op::VectorExtractDynamic, &[vector, index]) => {
            into(Op::CompositeExtract, &[vector, lane(vector, index)?])
        }
        (Op::VectorInsertDynamic, &[vector, part, index]) => {
            into(Op::CompositeInsert, &[part, vector, lane(vector, index)?])
        }
        (Op::CompositeExtract, &[whole, ref path @ ..]) => extract(it, whole, path),
        (Op::CompositeInsert, &[part, whole, ref path @ ..]) if !is_vector => {
            insert(it, part, whole, path)
        }
        (Op::CompositeConstruct, parts) if !is_vector => construct(it, parts),
        (opcode, &[base]) if is_chain(opcode) => {
            (it.type_of(base) == it.ty).then(|| value(base))?
        }
        (opcode, &[base, ref path @ ..]) if is_chain(opcode) => {
            let (inner, args) = it.source(base).filter(|source| is_chain(source.0))?;
            // The inner chain must go in the end, and each of its users repeats its indices.
            let mut users = it.body.users(base);
            let extends = |user| is_chain(it.body.opcode(user));
            (users.by_ref().take(CHAIN_USERS).all(extends) && users.next().is_none())
                .then_some(())?;
            let opcode = if inner == opcode { opcode } else { Op::AccessChain };
            (args.len() + path.len() <= INSERTS).then(|| into(opcode, &[args, path].concat()))?
        }
        _ => None,
    }
}

fn extract_from(whole: Arg, path: &[Arg]) -> Option<Simplified> {
    if path.is_empty() {
        value(whole)
    } else {
        into(Op::CompositeExtract, &[&[whole], path].concat())
    }
}

fn extract(it: Subject<'_>, whole: Arg, path: &[Arg]) -> Option<Simplified> {
    let (globals, ty) = (it.globals, it.type_of(whole));
    let (index, deeper) = path.split_first()?;
    if let Some(part) = globals.part(whole, index.literal()) {
        return extract_from(part.into(), deeper);
    } else if globals.opcode(ty) == Op::TypeVector {
        match origin(it, whole, index.literal()) {
            LaneSource::Undefined => return value(globals.undef(it.ty)),
            LaneSource::Scalar(scalar) => return value(scalar),
            LaneSource::Lane(vector, lane) if vector != whole => {
                return extract_from(vector, &[Arg::Literal(lane)]);
            }
            LaneSource::Lane(..) => {}
        }
    }
    // The parts of a cooperative matrix are not its constituents.
    globals.part_count(ty)?;
    let mut below = whole;
    for _ in 0..INSERTS {
        match it.source(below) {
            Some((Op::CompositeInsert, &[part, rest, ref written @ ..])) => {
                if let Some(within) = path.strip_prefix(written) {
                    return extract_from(part, within);
                } else if written.starts_with(path) {
                    break;
                }
                below = rest;
            }
            Some((Op::CompositeConstruct, parts)) if globals.opcode(ty) != Op::TypeVector => {
                return extract_from(*parts.get(index.literal() as usize)?, deeper);
            }
            Some((Op::CompositeExtract, args)) if it.own_source(below).is_some() => {
                return into(Op::CompositeExtract, &[args, path].concat());
            }
            // A logical copy changes the types of structs and arrays only.
            Some((Op::CopyLogical, &[source]))
                if globals.width(globals.scalar_type(it.ty)).is_some()
                    && it.facts.is_data(it.type_of(source)) =>
            {
                return extract_from(source, path);
            }
            _ => break,
        }
    }
    (below != whole).then(|| extract_from(below, path))?
}

fn insert(it: Subject<'_>, part: Arg, whole: Arg, path: &[Arg]) -> Option<Simplified> {
    if it.source(part) == Some((Op::CompositeExtract, &[&[whole], path].concat())) {
        return value(whole);
    }
    // If every part is known, from this and the instructions that only it uses, it is a construct.
    let count = it.globals.part_count(it.ty).filter(|&count| count as usize <= INSERTS)?;
    let mut parts = vec![None; count as usize];
    let (mut source, mut rest) = (Some((it.opcode, it.args)), whole);
    for _ in 0..INSERTS {
        let Some((Op::CompositeInsert, &[part, below, index])) = source else { break };
        parts.get_mut(index.literal() as usize)?.get_or_insert(part);
        (source, rest) = (it.own_source(below), below);
    }
    let known = |(index, part): (u32, Option<Arg>)| match source {
        _ if part.is_some() => part,
        Some((Op::CompositeConstruct, args)) => args.get(index as usize).copied(),
        _ => it.globals.part(rest, index).map(Arg::from),
    };
    let parts = Option::<Args>::from_iter((0..).zip(parts).map(known))?;
    (path.len() == 1 && it.facts.is_data(it.ty))
        .then_some(Simplified::Into(Op::CompositeConstruct, parts))
}

fn construct(it: Subject<'_>, parts: &[Arg]) -> Option<Simplified> {
    let globals = it.globals;
    if parts.iter().all(|&part| globals.is_constant(part))
        && it.facts.is_data(it.ty)
        && !parts.is_empty()
    {
        return value(globals.intern(Op::ConstantComposite, it.ty, parts));
    }
    // The parts may be those of one value, in their order.
    let (Op::CompositeExtract, [around @ .., _]) = it.source(*parts.first()?)? else { return None };
    let is_in_place = |(index, &part)| {
        it.source(part).is_some_and(|(opcode, args)| {
            opcode == Op::CompositeExtract
                && args.split_last() == Some((&Arg::Literal(index), around))
        })
    };
    let (whole, path) = around.split_first()?;
    let ty = path
        .iter()
        .try_fold(it.type_of(*whole), |ty, index| globals.part_type(ty, index.literal()))?;
    let is_whole =
        globals.part_count(ty) == Some(parts.len() as u32) && (0..).zip(parts).all(is_in_place);
    (is_whole && ty == it.ty).then(|| extract_from(*whole, path))?
}
