//! Turns private variables into local ones, so that the passes on local variables can work on them.
//!
//! A private variable lives as long as an invocation. So does a local variable of an entry point
//! that nothing calls. If only such entry points use a private variable, and only load from it and
//! store to it, each of them gets a local variable in its place.

use hashbrown::HashMap;
use spirelet_flat::{Arg, Args, Body, FlatModule, GlobalId, Globals, Label, Local};
use spirelet_grammar::{Decoration, Opcode as Op, StorageClass};

use super::address::is_chain;
use crate::facts::Goal;

pub(crate) fn run(module: &mut FlatModule, _: Goal) {
    let globals = &module.globals;
    let mut can_move = vec![false; globals.count()];
    for id in module.declarations(Op::Variable) {
        can_move[id.index()] = globals.storage_class(globals[id].ty) == Some(StorageClass::Private)
            && !globals.has_decoration(globals[id].tags.decorations, Decoration::LinkageAttributes);
    }
    let mut runs_once = vec![false; globals.count()];
    for id in module.declarations(Op::EntryPoint) {
        runs_once[globals[id].arg(1).global().index()] = true;
    }
    for id in module.declarations(Op::Variable) {
        can_move[globals[id].arg(1).global().index()] = false;
    }
    for body in &module.bodies {
        body.locals().for_each(|it| runs_once[body.arg(it, 0).global().index()] = false);
    }
    for body in &module.bodies {
        for (user, index, id) in uses_of(body, &can_move) {
            can_move[id.index()] = can_move[id.index()]
                && runs_once[body.function.index()]
                && only_accesses(body, user, index);
        }
    }
    for body in &mut module.bodies {
        let mut locals = HashMap::new();
        for (user, index, id) in uses_of(body, &can_move) {
            let local = *locals.entry(id).or_insert_with(|| localize(body, globals, id));
            body.set_arg(user, index, local);
            retype_chains(body, globals, user);
        }
    }
}

/// Each argument in a body that is one of the chosen globals.
fn uses_of(body: &Body, is_chosen: &[bool]) -> Vec<(Local, usize, GlobalId)> {
    let args =
        |user| (0..).zip(body.args(user)).map(move |(index, arg)| (user, index, arg.global()));
    let is_wanted = |it: &(_, _, GlobalId)| is_chosen.get(it.2.index()) == Some(&true);
    body.locals().flat_map(args).filter(is_wanted).collect()
}

/// Whether nothing that follows from this use of a pointer depends on its storage class.
fn only_accesses(body: &Body, user: Local, index: usize) -> bool {
    let mut pending = vec![(user, index)];
    while let Some((user, index)) = pending.pop() {
        match (body.opcode(user), index) {
            (Op::Load | Op::Store, 0) | (Op::CopyMemory, _) => {}
            (opcode, 0) if is_chain(opcode) => {
                pending.extend(body.uses(user).map(|usage| (usage.user, usage.index)));
            }
            _ => return false,
        }
    }
    true
}

fn local_pointer_type(globals: &Globals, ty: GlobalId) -> GlobalId {
    globals.pointer_type(StorageClass::Function, globals.pointee(ty).unwrap_or_default())
}

fn localize(body: &mut Body, globals: &Globals, id: GlobalId) -> Local {
    let mut args = Args::from_slice(&globals[id].args);
    args[0] = Arg::Literal(StorageClass::Function.0);
    let ty = local_pointer_type(globals, globals[id].ty);
    let local = body.create(Op::Variable, ty, &args, globals[id].tags);
    body.prepend(Label::ENTRY, local);
    local
}

fn retype_chains(body: &mut Body, globals: &Globals, user: Local) {
    let mut pending = vec![user];
    while let Some(user) = pending.pop() {
        if is_chain(body.opcode(user)) {
            body.set_type(user, local_pointer_type(globals, body.ty(user)));
            pending.extend(body.users(user));
        }
    }
}
