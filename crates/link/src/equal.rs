//! Finds the definitions and types that two inputs both have.
//!
//! A definition is described by its words and decorations, with its own ids numbered in order and
//! every other id replaced by its survivor. Definitions are visited after those that they use, so
//! equal ones get equal descriptions. Types that point to themselves have no such order, and an
//! import's type may have other names than its export's. [`Linker::unify`] is for those.

use hashbrown::{HashMap, HashSet};
use spirelet_grammar::{Class, Decoration as D, Opcode};
use spirelet_graph::{Graph, Node, postorder};
use spirelet_words::{Id, Inst, Str, Type};

use crate::{Linker, renumbered};

impl<'a> Linker<'a> {
    /// Lets each global give way to the first that equals it. Says whether any did.
    pub(crate) fn merge_globals(&mut self) -> bool {
        let (module, mut firsts, mut has_merged) = (self.module, HashMap::new(), false);
        for inst in module.globals() {
            let id = inst.result().filter(|&id| self.stays(id) && self.is_shareable(inst, id));
            let Some(id) = id else { continue };
            let first = *firsts.entry(self.describe([inst].into_iter())).or_insert(id);
            // Within one input, a second variable or a constant with a name is there on purpose.
            let is_deliberate = || {
                let is_named_constant = inst.result_type().is_some() && module.name(id).is_some();
                (is_variable(inst) || is_named_constant) && self.origin(first) == self.origin(id)
            };
            if first != id && !is_deliberate() {
                (self.replacements[id as usize], has_merged) = (first, true);
            }
        }
        has_merged
    }

    /// Lets each function give way to an equal one of another input, unless it is an entry point.
    pub(crate) fn merge_functions(&mut self) {
        let module = self.module;
        let code = |node: Node| module.insts_in(module.functions()[node as usize].clone());
        let nodes = 0..module.functions().len() as Node;
        let ids = Vec::from_iter(nodes.clone().filter_map(|node| code(node).next()?.result()));
        let node_of: HashMap<Id, Node> = ids.iter().copied().zip(0..).collect();
        let callees = |node| {
            let calls = code(node).filter(|inst| inst.opcode() == Opcode::FunctionCall);
            calls.filter_map(|call| node_of.get(&self.survivor(call.word(3))).copied())
        };
        let calls: Graph = nodes.clone().map(callees).collect();
        let entries = HashSet::<Id>::from_iter(self.entry_points().map(|entry| entry.word(2)));
        let mut firsts = HashMap::new();
        for node in postorder(&calls, nodes) {
            let id = ids[node as usize];
            if self.stays(id) && !entries.contains(&id) {
                let first = *firsts.entry(self.describe(code(node))).or_insert(id);
                if self.origin(first) != self.origin(id) {
                    self.replacements[id as usize] = first;
                }
            }
        }
    }

    /// Makes one of the structs that have one name and the same members.
    pub(crate) fn merge_namesakes(&mut self) {
        let (module, mut firsts) = (self.module, HashMap::new());
        for inst in module.globals().filter(|inst| inst.opcode() == Opcode::TypeStruct) {
            if let Some(name) = module.given_name(inst.word(1)) {
                _ = self.unify(inst.word(1), *firsts.entry(name).or_insert(inst.word(1)), true);
            }
        }
    }

    /// Makes the type `from` give way to `to`, and so for all their parts. If they differ, it
    /// changes nothing and gives the parts that do.
    ///
    /// One pointer type may lack the stride that the other has, and then takes it. Export gives a
    /// pointer type its stride only in a module that steps along it.
    pub(crate) fn unify(&mut self, from: Id, to: Id, with_names: bool) -> Result<(), [Id; 2]> {
        let (mut pending, mut replaced) = (vec![[from, to]], Vec::new());
        while let Some(pair) = pending.pop() {
            let pair @ [from, to] = pair.map(|ty| self.survivor(ty));
            if from == to {
                continue;
            }
            let [left, right] = pair.map(|ty| self.outline(ty, with_names));
            let strides = pair.map(|ty| self.module.decoration(ty, D::ArrayStride));
            let is_open = strides.contains(&None) && self.module.storage_class(from).is_some();
            if left.0 != right.0 || strides[0] != strides[1] && !is_open {
                replaced.into_iter().for_each(|ty: Id| self.replacements[ty as usize] = ty);
                return Err(pair);
            }
            let [old, new] = if strides[0] > strides[1] { [to, from] } else { pair };
            self.replacements[old as usize] = new;
            replaced.push(old);
            pending.extend(left.1.into_iter().zip(right.1).map(<[Id; 2]>::from));
        }
        Ok(())
    }

    /// A type's description without its stride and without the types in it, and those types.
    fn outline(&self, ty: Id, with_names: bool) -> (Vec<u32>, Vec<Id>) {
        let mut parts = Vec::new();
        let mut new_id = |id| match self.module.ty(id) {
            Type::None => self.survivor(id),
            _ => {
                parts.push(id);
                0
            }
        };
        let def = self.module.def(ty).into_iter();
        let mut words = Vec::from_iter(def.flat_map(|it| renumbered(self.module, it, &mut new_id)));
        self.add_annotations(&mut words, ty, with_names, |it| it != D::ArrayStride);
        (words, parts)
    }

    /// Whether one of two equal globals can serve for both. A variable is a place of its own unless
    /// something outside the module says which place it is.
    fn is_shareable(&self, inst: Inst<'a>, id: Id) -> bool {
        let has = |decoration| self.module.has_decoration(id, decoration);
        match inst.opcode() {
            _ if is_variable(inst) => {
                has(D::Binding) || has(D::BuiltIn) || has(D::LinkageAttributes)
            }
            _ if self.is_continued(inst) => false,
            Opcode::String | Opcode::ExtInstImport | Opcode::Undef => true,
            _ if inst.grammar().is_some_and(|it| it.class() == Class::ConstantCreation) => true,
            _ => self.module.ty(id) != Type::None,
        }
    }

    /// Whether the next instruction holds the rest of `inst`.
    pub(crate) fn is_continued(&self, inst: Inst<'a>) -> bool {
        self.module.inst_at(inst.end()).is_some_and(|next| next.name().contains("Continued"))
    }

    /// What is equal for two definitions that differ only in their lines and the names of values.
    fn describe(&self, insts: impl Iterator<Item = Inst<'a>> + Clone) -> Vec<u32> {
        let results = insts.clone().filter_map(Inst::result);
        let own: HashMap<Id, Id> = results.zip((0..=Id::MAX).rev()).collect();
        let new_id = |id| own.get(&id).copied().unwrap_or_else(|| self.survivor(id));
        let mut words = Vec::new();
        for inst in insts.filter(|it| !matches!(it.opcode(), Opcode::Line | Opcode::NoLine)) {
            words.extend(renumbered(self.module, inst, new_id));
            if let Some(id) = inst.result() {
                self.add_annotations(&mut words, id, true, |_| true);
            }
        }
        words
    }

    /// Adds to a description the `chosen` decorations of `id`, and perhaps the names of a struct.
    fn add_annotations(
        &self,
        words: &mut Vec<u32>,
        id: Id,
        with_names: bool,
        chosen: fn(D) -> bool,
    ) {
        let (module, mut all) = (self.module, Vec::new());
        match module.ty(id) {
            Type::Struct { members } if with_names => {
                let members = (0..members.len() as u32).map(|index| module.member_name(id, index));
                let names = [module.name(id)].into_iter().chain(members);
                words.extend(names.map(Option::unwrap_or_default).flat_map(Str::words));
            }
            Type::Struct { .. } | Type::Array { .. } | Type::RuntimeArray { .. } => {}
            Type::Pointer { .. } | Type::Other(_) | Type::None => {}
            // A module may not declare one of these twice, however the two are decorated.
            _ => return,
        }
        let decorations = module.decorations(id).iter().chain(module.all_member_decorations(id));
        for it in decorations.filter(|it| chosen(it.decoration)) {
            let mut decoration = renumbered(module, it.inst, |id| self.survivor(id));
            // The target is no part of the description, but the member is.
            decoration[1] = it.member.unwrap_or(u32::MAX);
            all.push(decoration);
        }
        all.sort_unstable();
        words.push(all.len() as u32);
        words.extend(all.concat());
    }
}

fn is_variable(inst: Inst<'_>) -> bool {
    matches!(inst.opcode(), Opcode::Variable | Opcode::UntypedVariableKHR)
}
