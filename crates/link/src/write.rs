//! Writes the joined binary without what has given way to something else.
//!
//! A global can give way to one that stands later, as an import does to its export. So the globals
//! are written depth first: in their order, but each after the survivors of the earlier ones that it
//! names.

use hashbrown::HashSet;
use spirelet_grammar::{Class, Opcode};
use spirelet_graph::{Graph, Node, postorder};
use spirelet_words::{Header, Id, Inst, encode};

use crate::{Linker, renumbered};

impl<'a> Linker<'a> {
    pub(crate) fn write(&self) -> Vec<u32> {
        let module = self.module;
        let mut gone = HashSet::from_iter((1..module.header().bound).filter(|&id| !self.stays(id)));
        let (mut code, mut is_in_lost_function) = (Vec::new(), false);
        for inst in module.insts().skip(module.globals().count()) {
            is_in_lost_function |= inst.opcode() == Opcode::Function && !self.stays(inst.word(2));
            match is_in_lost_function {
                true => gone.extend(inst.result()),
                false => code.push(inst),
            }
            is_in_lost_function &= inst.opcode() != Opcode::FunctionEnd;
        }
        let (mut words, mut said) = (module.words()[..Header::WORDS].to_vec(), HashSet::new());
        for inst in self.global_order().into_iter().chain(code) {
            let new = self.rewritten(inst, &gone);
            if !self.is_said_once(inst) || said.insert(new.clone()) {
                words.extend(new);
            }
        }
        words
    }

    fn global_order(&self) -> Vec<Inst<'a>> {
        let (module, globals) = (self.module, Vec::from_iter(self.module.globals()));
        let node_of =
            |id| globals.binary_search_by_key(&module.def_offset(id)?, |it| it.offset()).ok();
        let needs = |&inst: &Inst<'a>| {
            let mut needs = Vec::new();
            renumbered(module, inst, |id| {
                let is_earlier = module.def_offset(id) < Some(inst.offset());
                needs
                    .extend(node_of(self.survivor(id)).filter(|_| is_earlier).map(|it| it as Node));
                id
            });
            needs
        };
        let graph: Graph = globals.iter().map(needs).collect();
        postorder(&graph, graph.nodes()).into_iter().map(|node| globals[node as usize]).collect()
    }

    /// The words that stand for `inst`, which are none if it defines or describes what is `gone`.
    fn rewritten(&self, inst: Inst<'a>, gone: &HashSet<Id>) -> Vec<u32> {
        let is_annotation = matches!(inst.opcode(), Opcode::Name | Opcode::MemberName)
            || inst.grammar().is_some_and(|it| it.class() == Class::Annotation);
        let subject = inst.result().or(is_annotation.then(|| inst.word(1)));
        if self.left_out.contains(&inst.offset()) || subject.is_some_and(|id| gone.contains(&id)) {
            return Vec::new();
        }
        let words = renumbered(self.module, inst, |id| self.survivor(id));
        match inst.opcode() {
            opcode @ (Opcode::GroupDecorate | Opcode::GroupMemberDecorate) => {
                let targets =
                    inst.words_from(2).chunks(if opcode == Opcode::GroupDecorate { 1 } else { 2 });
                let targets = targets.filter(|target| !gone.contains(&target[0])).flatten();
                encode(opcode, [inst.word(1)].iter().chain(targets).copied())
            }
            // A logical copy must change the type, and the two types may have become one.
            Opcode::CopyLogical if words[1] == self.survivor(self.module.type_of(words[3])) => {
                encode(Opcode::CopyObject, words[1..].iter().copied())
            }
            _ => words,
        }
    }

    /// Whether a second instruction with the same words would add nothing.
    fn is_said_once(&self, inst: Inst<'a>) -> bool {
        use Opcode as O;
        matches!(
            inst.opcode(),
            O::Capability
                | O::Extension
                | O::SamplerImageAddressingModeNV
                | O::Source
                | O::SourceExtension
                | O::ModuleProcessed
                | O::TypeForwardPointer
        ) && !self.is_continued(inst)
    }
}
