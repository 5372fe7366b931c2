//! Scalar replacement: prepares confined variables so that each is only loaded and stored whole.
//!
//! A struct or an array whose first indices are all constant becomes one variable for each part,
//! and those are split in turn. A vector or a matrix stays in one piece, as devices compute on it
//! so: an access to a part of it becomes an access to the whole, with an extract or an insert.

use std::collections::BTreeMap;

use spirelet_effects::MemorySet;
use spirelet_flat::{Arg, Args, Body, DebugRole, GlobalId, Local};
use spirelet_grammar::{ExtSet, Opcode as Op};

use super::address::{Address, constant_path, is_chain};
use super::variables::{Confined, variables};
use crate::facts::Facts;

/// The most parts that a load or a store of a whole variable is split into.
const COPIED_PARTS: u32 = 64;

pub(crate) fn run(body: &mut Body, facts: &Facts<'_>) -> bool {
    let mut pending = Vec::from_iter(variables(body));
    let mut has_changed = !pending.is_empty() && expand_copies(body, facts);
    while let Some(variable) = pending.pop() {
        let Some(ty) = facts.globals.pointee(body.ty(variable)) else { continue };
        if body.users(variable).any(|user| is_chain(body.opcode(user)))
            && let Some(confined) = Confined::new(body, facts, variable)
        {
            let outcome = match facts.globals.opcode(ty) {
                Op::TypeVector | Op::TypeMatrix => access_whole(body, facts, &confined, ty),
                _ => split(body, facts, &confined, ty).map(|pieces| pending.extend(pieces)),
            };
            has_changed |= outcome.is_some();
        }
    }
    has_changed
}

/// Turns each plain `OpCopyMemory` to or from a local variable into a load and a store.
fn expand_copies(body: &mut Body, facts: &Facts<'_>) -> bool {
    let globals = facts.globals;
    let mut has_changed = false;
    for copy in Vec::from_iter(body.locals().filter(|&it| body.opcode(it) == Op::CopyMemory)) {
        if let [target, source] = *body.args(copy)
            && [target, source].iter().any(|&it| body.memory_of(globals, it) == MemorySet::FUNCTION)
            && let Some(ty) = globals.pointee(body.type_of(globals, source))
            && globals.pointee(body.type_of(globals, target)) == Some(ty)
        {
            let value = body.insert(copy, Op::Load, ty, &[source]);
            body.rewrite(copy, Op::Store, &[target, value.into()]);
            has_changed = true;
        }
    }
    has_changed
}

/// Replaces a struct or an array by a variable for each part that is used, and returns those.
fn split(
    body: &mut Body,
    facts: &Facts<'_>,
    confined: &Confined,
    ty: GlobalId,
) -> Option<Vec<Local>> {
    let (globals, variable) = (facts.globals, confined.variable);
    let users = Vec::from_iter(body.users(variable));
    let mut indices = Vec::new();
    for &chain in users.iter().filter(|&&user| is_chain(body.opcode(user))) {
        indices.push(constant_path(globals, ty, body.args(chain).get(1..2)?).first()?.literal());
    }
    if users.iter().any(|&user| matches!(body.opcode(user), Op::Load | Op::Store)) {
        indices.extend(0..globals.part_count(ty).filter(|&count| count <= COPIED_PARTS)?);
    }
    let mut parts = BTreeMap::new();
    for index in indices {
        let initializer = match body.args(variable).get(1) {
            Some(&whole) => Some(globals.part(whole, index)?),
            None => None,
        };
        parts.insert(index, (globals.part_type(ty, index)?, initializer));
    }
    let tags = facts.inherited(body.tags(variable));
    let add =
        |(index, (ty, initializer))| (index, (facts.add_variable(body, ty, initializer, tags), ty));
    let pieces = BTreeMap::from_iter(parts.into_iter().map(add));
    // An alignment that held in the whole need not hold in a piece.
    confined.loads.iter().for_each(|&load| body.set_args(load, &[body.arg(load, 0)]));
    confined.stores.iter().for_each(|&it| body.set_args(it, &[body.arg(it, 0), body.arg(it, 1)]));
    for user in users {
        let args = Args::from_slice(body.args(user));
        match body.opcode(user) {
            Op::Load => {
                let load =
                    |&(piece, ty): &(Local, _)| body.insert(user, Op::Load, ty, &[piece.into()]);
                let values = Args::from_iter(pieces.values().map(load).map(Arg::from));
                body.rewrite(user, Op::CompositeConstruct, &values);
            }
            Op::Store => {
                for (&index, &(piece, ty)) in &pieces {
                    let part = body.insert(
                        user,
                        Op::CompositeExtract,
                        ty,
                        &[args[1], Arg::Literal(index)],
                    );
                    body.insert(user, Op::Store, GlobalId::NONE, &[piece.into(), part.into()]);
                }
                body.erase(user);
            }
            opcode if is_chain(opcode) => {
                let piece = Arg::from(pieces[&(globals.bits(args[1])? as u32)].0);
                match &args[2..] {
                    [] => body.replace(user, piece),
                    rest => body.set_args(user, &[&[piece], rest].concat()),
                }
            }
            _ => {
                declare_pieces(body, facts, user, pieces.iter().map(|(&index, it)| (index, it.0)));
                body.erase(user);
            }
        }
    }
    body.erase(variable);
    Some(pieces.into_values().map(|(piece, _)| piece).collect())
}

/// Repeats a `DebugDeclare` for each piece of its variable, in the sets that let it name a part.
fn declare_pieces(
    body: &mut Body,
    facts: &Facts<'_>,
    remark: Local,
    pieces: impl Iterator<Item = (u32, Local)>,
) {
    let (globals, operator) = (facts.globals, body.operator(remark));
    let set = operator.extended().map(|(set, _)| set);
    if operator.debug_role() == Some(DebugRole::Declare)
        && matches!(set, Some(ExtSet::ShaderDebugInfo100 | ExtSet::ShaderDebugInfo))
    {
        for (index, piece) in pieces {
            let mut args = Args::from_slice(body.args(remark));
            args[1] = piece.into();
            args.push(globals.scalar(globals.u32_type(), index.into()).into());
            body.insert(remark, operator, body.ty(remark), &args);
        }
    }
}

/// Turns each access to a part of a vector or a matrix into one to the whole.
fn access_whole(
    body: &mut Body,
    facts: &Facts<'_>,
    confined: &Confined,
    ty: GlobalId,
) -> Option<()> {
    let (globals, variable) = (facts.globals, Arg::from(confined.variable));
    let mut accesses = Vec::new();
    for &access in confined.loads.iter().chain(&confined.stores) {
        let address = Address::of(body, body.arg(access, 0));
        let path = constant_path(globals, ty, &address.path);
        let part = path.iter().try_fold(ty, |ty, index| globals.part_type(ty, index.literal()))?;
        let lane = match address.path[path.len()..] {
            _ if address.root != variable => return None,
            [] => None,
            [lane] if globals.opcode(part) == Op::TypeVector => Some(lane),
            _ => return None,
        };
        accesses.push((access, path, part, lane));
    }
    for (access, path, part_type, lane) in accesses {
        let is_load = body.opcode(access) == Op::Load;
        if path.is_empty() && lane.is_none() {
            body.set_args(access, &[variable, body.arg(access, 1)][..if is_load { 1 } else { 2 }]);
            continue;
        }
        let (whole, stored) =
            (body.insert(access, Op::Load, ty, &[variable]).into(), body.arg(access, 1));
        let mut add = |opcode, ty, args: &[Arg]| Arg::from(body.insert(access, opcode, ty, args));
        let part = match path.is_empty() || (!is_load && lane.is_none()) {
            true => whole,
            false => add(Op::CompositeExtract, part_type, &[&[whole], &path[..]].concat()),
        };
        match (is_load, lane) {
            (true, None) => facts.replace(body, access, part),
            (true, Some(lane)) => body.rewrite(access, Op::VectorExtractDynamic, &[part, lane]),
            (false, _) => {
                let mut value = lane.map_or(stored, |lane| {
                    add(Op::VectorInsertDynamic, part_type, &[part, stored, lane])
                });
                if !path.is_empty() {
                    value = add(Op::CompositeInsert, ty, &[&[value, whole], &path[..]].concat());
                }
                body.set_args(access, &[variable, value]);
            }
        }
    }
    for &chain in &confined.chains {
        Vec::from_iter(body.users(chain)).into_iter().for_each(|remark| body.erase(remark));
        body.erase(chain);
    }
    Some(())
}
