//! Removes the functions and globals that nothing leads to, from what the host or a linker can see.
//!
//! An entry point's list of variables does not keep a private or workgroup variable alive, and a
//! forward pointer does not keep its type alive. They shrink to what is otherwise needed.

use spirelet_flat::{Arg, FlatModule, GlobalId, Globals};
use spirelet_grammar::{Class, Decoration, LinkageType, Opcode as Op, StorageClass};

use crate::facts::Goal;

pub(crate) fn run(module: &mut FlatModule, _: Goal) {
    let is_needed = find_needed(module);
    let globals = &module.globals;
    module.bodies.retain(|body| is_needed[body.function.index()]);
    module.declared.retain(|&id| match globals.opcode(id) {
        Op::TypeForwardPointer => is_needed[globals[id].arg(0).global().index()],
        _ => is_needed[id.index()],
    });
    for entry_point in Vec::from_iter(module.declarations(Op::EntryPoint)) {
        let args = &mut module.globals.source_mut()[entry_point.index()].args;
        let stays = |arg: &Arg| !matches!(arg, Arg::Global(id) if !is_needed[id.index()]);
        *args = args.iter().copied().filter(stays).collect();
    }
}

fn find_needed(module: &FlatModule) -> Vec<bool> {
    let (globals, body_indices) = (&module.globals, module.body_indices());
    let mut is_needed = vec![false; globals.count()];
    let functions = module.bodies.iter().map(|body| body.function);
    let candidates = module.declared.iter().copied().chain(functions);
    let mut pending = Vec::from_iter(candidates.filter(|&id| is_visible(globals, id)));
    pending.iter().for_each(|id| is_needed[id.index()] = true);
    while let Some(id) = pending.pop() {
        let mut need = |id: GlobalId| {
            if !std::mem::replace(&mut is_needed[id.index()], true) {
                pending.push(id);
            }
        };
        match globals.opcode(id) {
            Op::EntryPoint => need(globals[id].arg(1).global()),
            _ => module.for_each_named_by(id, &mut need),
        }
        if let Some(index) = body_indices[id.index()] {
            module.for_each_used_by(&module.bodies[index], need);
        }
    }
    is_needed
}

/// Whether a linker can bind other modules to a function or a variable.
pub(crate) fn is_exported(globals: &Globals, id: GlobalId) -> bool {
    let linkage = globals.decoration(globals[id].tags.decorations, Decoration::LinkageAttributes);
    linkage.and_then(<[Arg]>::last).is_some_and(|kind| kind.literal() != LinkageType::Import.0)
}

/// Whether a global means something outside the module, used or not.
fn is_visible(globals: &Globals, id: GlobalId) -> bool {
    let global = &globals[id];
    let has = |decoration| globals.decoration(global.tags.decorations, decoration).is_some();
    match global.opcode() {
        _ if is_exported(globals, id) || has(Decoration::SpecId) || has(Decoration::BuiltIn) => {
            true
        }
        Op::Variable | Op::UntypedVariableKHR => !matches!(
            globals.storage_class(global.ty),
            Some(StorageClass::Private | StorageClass::Workgroup)
        ),
        Op::TypeForwardPointer => false,
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => true,
        // The instructions of a graph stand among the globals, and belong together.
        _ if global.operator.instruction().is_some_and(|it| it.class() == Class::Graph) => true,
        _ => !global.operator.has_result(),
    }
}
