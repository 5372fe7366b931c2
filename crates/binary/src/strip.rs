//! Removes debug information from a binary.

use spirelet_grammar::{Class, Opcode};
use spirelet_words::{Header, Id, Import, Inst, Module};

use crate::classes::is_debug_info;

/// The module without names, lines, source text and debug info. Strings stay where something else
/// uses them, as `DebugPrintf` does.
pub fn strip_debug(module: &Module<'_>) -> Vec<u32> {
    let is_debug_set = |id: Id| module.import(id).and_then(Import::set).is_some_and(is_debug_info);
    let mut kept = vec![false; module.header().bound as usize];
    let mut dropped = kept.clone();
    let is_marked = |marks: &[bool], id: Id| marks.get(id as usize) == Some(&true);
    for inst in module.insts().filter(|&inst| !is_in(inst, Class::Debug)) {
        let mut describes_source = inst.result().is_some_and(is_debug_set);
        if matches!(inst.opcode(), Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR) {
            module.for_each_operand(inst, |operand| {
                describes_source |= operand.is_id() && is_marked(&dropped, operand.word());
            });
        }
        match inst.result() {
            Some(result) if describes_source => dropped[result as usize] = true,
            _ => module.for_each_operand(inst, |operand| {
                if operand.is_id() && module.opcode_of(operand.word()) == Opcode::String {
                    kept[operand.word() as usize] = true;
                }
            }),
        }
    }
    let stays = |&inst: &Inst<'_>| match inst.result() {
        _ if inst.opcode() == Opcode::String => is_marked(&kept, inst.word(1)),
        Some(result) => !is_marked(&dropped, result),
        None if is_in(inst, Class::Annotation) => !is_marked(&dropped, inst.word(1)),
        None => !is_in(inst, Class::Debug),
    };
    let mut words = module.words()[..Header::WORDS].to_vec();
    module.insts().filter(stays).for_each(|inst| words.extend_from_slice(inst.words()));
    words
}

fn is_in(inst: Inst<'_>, class: Class) -> bool {
    inst.grammar().is_some_and(|it| it.class() == class)
}
