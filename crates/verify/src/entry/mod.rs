//! Checks each entry point against its function and all that the function can call.

mod calls;
mod code;
mod interface;
mod modes;

use hashbrown::{HashMap, HashSet};
use spirelet_grammar::{Capability, Decoration, ExecutionModel, Opcode as Op};
use spirelet_words::{Id, Inst, Type};

use self::calls::CallGraph;
use crate::context::ModuleFacts;
use crate::entry_point::{StageEntry, Stages};
use crate::function::{Mention, Mentions};
use crate::report::{Report, Verdict, ensure};

pub(crate) fn check<'a>(cx: &'a ModuleFacts<'a>, mentions: &'a Mentions, report: &mut Report) {
    let (mut declared, mut modes) = (Vec::new(), HashMap::<Id, Vec<Inst<'a>>>::new());
    for inst in cx.declarations() {
        match inst.opcode() {
            Op::EntryPoint => declared.push(inst),
            Op::ExecutionMode | Op::ExecutionModeId => {
                modes.entry(inst.word(1)).or_default().push(inst)
            }
            _ => {}
        }
    }
    let functions: HashSet<Id> = declared.iter().map(|inst| inst.word(2)).collect();
    if !cx.declares(Capability::SpecConditionalINTEL) {
        let is_stray = |id| !functions.contains(&id) && cx.def(id).is_some();
        for inst in modes.values().flatten().filter(|inst| is_stray(inst.word(1))) {
            report.add(inst.offset(), format!("{} is not an entry point", cx.show(inst.word(1))));
        }
    }
    let mut is_entry = vec![false; cx.functions().len()];
    for &function in functions.iter().filter(|&&id| cx.opcode_of(id) == Op::Function) {
        is_entry[cx.function_at(cx.def_offset(function).unwrap_or(0))] = true;
    }
    for &(offset, mention) in mentions.all() {
        if matches!(mention, Mention::Call(callee) if is_entry[callee as usize]) {
            report.add(offset as usize, "an entry point's function cannot be called");
        }
    }
    let (mut names, mut calls) = (HashSet::new(), CallGraph::new(cx, mentions));
    for inst in declared {
        let (model, function, name) = (ExecutionModel(inst.word(1)), inst.word(2), inst.string(3));
        let interface = inst.words_from(3 + name.words().len());
        let modes = modes.get(&function).map_or(&[][..], Vec::as_slice);
        let entry =
            StageEntry { inst, model, stage: Stages::of(model), function, name, interface, modes };
        if !names.insert((model, name.to_vec())) {
            report.add(inst.offset(), format!("{entry} is declared twice"));
        }
        if cx.def(function).is_some() && report.note(inst, signature(cx, &entry)) {
            modes::check(cx, &entry, report);
            let reach = calls.reach(&entry, report);
            code::check(cx, &entry, &reach.functions, report);
            interface::check(cx, &entry, &reach.uses, report);
        }
    }
}

fn signature(cx: &ModuleFacts<'_>, entry: &StageEntry<'_>) -> Verdict {
    let function = entry.function;
    ensure!(
        cx.opcode_of(function) == Op::Function,
        "{entry} names {}, which is not a function",
        cx.show(function)
    );
    ensure!(
        !cx.has_decoration(function, Decoration::LinkageAttributes),
        "the function of {entry} cannot have linkage"
    );
    if let Some(Type::Function { result, parameters }) =
        cx.def(function).map(|def| cx.ty(def.word(4)))
    {
        ensure!(matches!(cx.ty(result), Type::Void | Type::None), "None-04633" => "{entry} cannot return a value");
        ensure!(
            parameters.is_empty() || entry.is_in(Stages::KERNEL),
            "None-04633" => "{entry} cannot have parameters; use global variables"
        );
    }
    Ok(())
}
