//! Giving each variable its room.

use std::rc::Rc;

use spirelet_dispatch::Result;
use spirelet_grammar::{BuiltIn, Decoration, Opcode, StorageClass};
use spirelet_words::{Id, Inst, Module};

use super::pointers::Pointing;
use super::types::Packing;
use super::{Decoded, Decoder};
use crate::limits::VARIABLE_BYTES;
use crate::routine::{
    Declared, ELEMENT_BITS, Home, Register, RegisterRole, Registers, Space, Work,
};

impl<'a> Decoder<'a> {
    /// The pointer that an `OpVariable` gives. The steps that initialize it are added here.
    pub(super) fn variable(&mut self, inst: Inst<'a>) -> Result<Rc<Pointing>> {
        let id = inst.word(2);
        // No function calls itself, so all of its calls can share its variables.
        let pointer = match self.values.get(&id) {
            Some(Decoded::Pointer(pointer)) => pointer.clone(),
            _ => self.declare(inst)?.into(),
        };
        if StorageClass(inst.word(3)) == StorageClass::Input {
            let built_in = self.module.decoration(id, Decoration::BuiltIn).map(BuiltIn);
            let built_in = built_in.ok_or_else(|| self.refusal("an input that is no built-in"))?;
            let words = self.built_in(built_in)?;
            self.store(&pointer, &words)?;
        } else if let Some(initializer) = inst.get(4) {
            if pointer.space == Space::Workgroup {
                self.step(Work::Zero(pointer.root.unwrap_or(0)), Registers::new(), 0);
            } else {
                let words = self.words(initializer)?;
                self.store(&pointer, &words)?;
            }
        } else if let (Space::Private, Some(root), true) =
            (pointer.space, pointer.root, self.routine.is_checked)
        {
            self.step(Work::Forget(root), Registers::new(), 0);
        }
        Ok(pointer)
    }

    fn declare(&mut self, inst: Inst<'a>) -> Result<Pointing> {
        let (id, number) = (inst.word(2), self.routine.variables.len());
        let mut pointer = self.pointing(inst.word(1), Register::ZERO)?;
        let (home, region) = match pointer.space {
            Space::Private => (self.private_room(pointer.pointee)?, number),
            Space::Workgroup => (self.workgroup_room(&pointer)?, number),
            Space::Descriptor => {
                if number >> (32 - ELEMENT_BITS) != 0 {
                    return Err(self.refusal(format!("over {number} variables")));
                }
                let [set, binding] = [Decoration::DescriptorSet, Decoration::Binding]
                    .map(|it| self.module.decoration(id, it).unwrap_or(0));
                pointer.is_descriptor_array =
                    self.module.without_arrays(pointer.pointee) != pointer.pointee;
                (Home::Binding { set, binding }, number << ELEMENT_BITS)
            }
            Space::PushConstants | Space::Address => return Ok(pointer),
        };
        let name = self.variable_name(id, pointer.pointee);
        self.routine.variables.push(Declared { name, home, narrowest_write: None });
        pointer.is_input = StorageClass(inst.word(3)) == StorageClass::Input;
        Ok(Pointing { region: self.constant(region as u32), root: Some(number), ..pointer })
    }

    /// A block with no name of its own goes by its only member's, or else by its type's.
    fn variable_name(&self, id: Id, ty: Id) -> String {
        let ty = self.module.without_arrays(ty);
        let has_one_member = self.module.def(ty).is_some_and(|it| it.words().len() == 3);
        let member = self.module.member_name(ty, 0).filter(|_| has_one_member);
        let names = [self.module.name(id), member, self.module.name(ty)].into_iter().flatten();
        match names.map(|name| name.to_string_lossy()).find(|name| !name.is_empty()) {
            Some(name) => format!("`{}`", name.escape_debug()),
            None => format!("%{id}"),
        }
    }

    fn within_limit(&self, words: usize, kind: &str) -> Result<()> {
        if words * 4 <= VARIABLE_BYTES {
            return Ok(());
        }
        Err(self.error(format!(
            "{kind} variables take over the CPU device's limit of {VARIABLE_BYTES} bytes"
        )))
    }

    fn private_room(&mut self, ty: Id) -> Result<Home> {
        let (words, first) = (self.size(ty)?, Register(self.routine.roles.len() as u32));
        self.private_words += words;
        self.within_limit(self.private_words, "private")?;
        self.routine.roles.extend(std::iter::repeat_n(RegisterRole::Memory, words));
        Ok(Home::Rows { first, words })
    }

    fn workgroup_room(&mut self, pointer: &Pointing) -> Result<Home> {
        let (first, bytes) = match pointer.packing {
            // Blocks with an explicit layout all start at the same place.
            Packing::Explicit => (0, self.addressing_of(pointer)?.extent),
            packing => {
                (self.routine.workgroup_words, self.footprint(pointer.pointee, packing)?.bytes)
            }
        };
        let words = bytes.div_ceil(4) as usize;
        self.routine.workgroup_words = self.routine.workgroup_words.max(first + words);
        self.within_limit(self.routine.workgroup_words, "workgroup")?;
        Ok(Home::Workgroup { first, words })
    }
}

/// Whether the module lays out its workgroup memory itself. It does so for all or for none.
pub(super) fn has_workgroup_blocks(module: &Module<'_>) -> bool {
    let is_block = |variable: Inst<'_>| {
        module.has_decoration(module.pointee(variable.word(1)).unwrap_or(0), Decoration::Block)
    };
    let variables = module.declarations().filter(|it| it.opcode() == Opcode::Variable);
    variables.filter(|it| StorageClass(it.word(3)) == StorageClass::Workgroup).any(is_block)
}

/// Whether the module marks memory as one through which workgroups may wait for each other.
pub(super) fn has_coherent_memory(module: &Module<'_>) -> bool {
    let decorations = module.declarations().filter_map(|it| match it.opcode() {
        Opcode::Decorate => Some(it.word(2)),
        Opcode::MemberDecorate => Some(it.word(3)),
        _ => None,
    });
    decorations.map(Decoration).any(|it| matches!(it, Decoration::Coherent | Decoration::Volatile))
}
