//! Removes debug information from a binary.
//!
//! First the debug instructions go. Then a string, a scalar constant or a scalar type goes unless something
//! that stays uses it, which one walk backwards over the declarations finds out.

use spirelet_environment::SubgroupNeeds;
use spirelet_grammar::{Class, ExtSet, Opcode};
use spirelet_words::{Header, Id, Import, Inst, Module};

/// A set of ids.
struct Marks(Vec<bool>);

impl Marks {
    fn contains(&self, id: Id) -> bool {
        self.0.get(id as usize) == Some(&true)
    }

    fn insert(&mut self, id: Id) {
        self.0.get_mut(id as usize).into_iter().for_each(|mark| *mark = true);
    }

    fn insert_operands<'a>(&mut self, module: &Module<'a>, inst: Inst<'a>) {
        inst.result_type().inspect(|&ty| self.insert(ty));
        module.for_each_operand(inst, |it| _ = it.is_id().then(|| self.insert(it.word())));
    }
}

/// The module without names, lines, source text and debug info, and without what only those use.
pub fn strip_debug(module: &Module<'_>) -> Vec<u32> {
    let new_marks = || Marks(vec![false; module.header().bound as usize]);
    let is_debug_set =
        |id: Id| module.import(id).and_then(Import::set).is_some_and(ExtSet::is_debug_info);
    let (mut dropped, mut used) = (new_marks(), new_marks());
    for inst in module.insts() {
        let mut describes_source = inst.result().is_some_and(is_debug_set);
        if matches!(inst.opcode(), Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR) {
            module.for_each_operand(inst, |operand| {
                describes_source |= operand.is_id() && dropped.contains(operand.word());
            });
        }
        inst.result().filter(|_| describes_source).inspect(|&result| dropped.insert(result));
    }
    let is_debug = |inst: Inst<'_>| match (inst.result(), class(inst)) {
        (Some(result), _) => dropped.contains(result),
        (None, Some(Class::Annotation)) => dropped.contains(inst.word(1)),
        // What a kernel needs of its subgroups is noted in a debug instruction, but decides results.
        (None, Some(Class::Debug)) => SubgroupNeeds::of(module, inst, None).is_none(),
        (None, _) => false,
    };
    let (declarations, others): (Vec<_>, Vec<_>) =
        module.insts().filter(|&inst| !is_debug(inst)).partition(|&inst| is_only_for_others(inst));
    others.into_iter().for_each(|inst| used.insert_operands(module, inst));
    for inst in declarations.into_iter().rev() {
        if inst.result().is_some_and(|result| used.contains(result)) {
            used.insert_operands(module, inst);
        }
    }
    let is_unused =
        |inst| is_only_for_others(inst) && inst.result().is_some_and(|it| !used.contains(it));
    let mut words = module.words()[..Header::WORDS].to_vec();
    let kept = module.insts().filter(|&inst| !is_debug(inst) && !is_unused(inst));
    kept.for_each(|inst| words.extend_from_slice(inst.words()));
    words
}

/// Whether an instruction means nothing unless another uses its result.
fn is_only_for_others(inst: Inst<'_>) -> bool {
    use Opcode as O;
    matches!(
        inst.opcode(),
        O::String
            | O::Constant
            | O::ConstantTrue
            | O::ConstantFalse
            | O::ConstantNull
            | O::TypeVoid
            | O::TypeBool
            | O::TypeInt
            | O::TypeFloat
    )
}

fn class(inst: Inst<'_>) -> Option<Class> {
    inst.grammar().map(|it| it.class())
}
