//! Tells storing 8- and 16-bit scalars from computing with them.
//!
//! A storage capability lets a shader load, store, copy and change the width of such a value.
//! Anything more, `OpCopyMemory` included, needs the type's own capability.

use std::fmt;

use hashbrown::HashSet;
use spirelet_grammar::{
    Capability as C, Class, Decoration, FPEncoding, Instruction, Opcode, StorageClass,
};
use spirelet_words::{Id, Inst};

use super::{NeedsScan, Strength};
use crate::facts::{describe, scalar};
use crate::types::{AnyOf, NumberType};

/// A set of [`SCALARS`], one bit for each.
type Mask = u8;

const SCALARS: [NumberType; 6] = [
    NumberType::Int(8),
    NumberType::Int(16),
    NumberType::Float(16),
    NumberType::Encoded(16, FPEncoding::BFloat16KHR),
    NumberType::Encoded(8, FPEncoding::Float8E4M3EXT),
    NumberType::Encoded(8, FPEncoding::Float8E5M2EXT),
];

fn members(mask: Mask) -> impl Iterator<Item = (Mask, NumberType)> {
    (0..).map(|index| 1 << index).zip(SCALARS).filter(move |(bit, _)| mask & bit != 0)
}

#[derive(Default)]
pub(super) struct Narrow {
    /// The narrow scalars in each type, by id, not counting those behind a pointer. It stays empty
    /// in the many modules that have none.
    in_type: Vec<Mask>,
    /// The scalars for which a use in arithmetic would still be news.
    watched: Mask,
    forward_pointers: HashSet<Id>,
}

impl Narrow {
    fn of(&self, ty: Id) -> Mask {
        self.in_type.get(ty as usize).copied().unwrap_or(0)
    }

    fn set(&mut self, ty: Id, mask: Mask) {
        if mask != 0 {
            self.in_type.resize(self.in_type.len().max(ty as usize + 1), 0);
            self.in_type[ty as usize] = mask;
        }
    }
}

/// The cause of a need, which is spelled out only if the need is new.
struct StorageCause(NumberType, StorageClass);

impl fmt::Display for StorageCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {} storage", describe(self.0), self.1)
    }
}

impl<'a> NeedsScan<'_, 'a> {
    pub(super) fn narrow_declaration(&mut self, inst: Inst<'a>) {
        let (module, id) = (self.module, inst.word(1));
        match inst.opcode() {
            Opcode::TypeInt | Opcode::TypeFloat => {
                let found = members(Mask::MAX).find(|&(_, s)| Some(s) == scalar(module, id));
                let bit = found.map_or(0, |(bit, _)| bit);
                self.narrow.set(id, bit);
                self.narrow.watched |= bit;
            }
            Opcode::TypeForwardPointer => _ = self.narrow.forward_pointers.insert(id),
            _ if self.narrow.in_type.is_empty() => {}
            Opcode::TypeVector
            | Opcode::TypeMatrix
            | Opcode::TypeArray
            | Opcode::TypeRuntimeArray => {
                self.narrow.set(id, self.narrow.of(inst.word(2)));
            }
            Opcode::TypeStruct => {
                inst.words_from(2).iter().for_each(|&member| self.pointer_member(member));
                let mask = inst.words_from(2).iter().fold(0, |mask, &ty| mask | self.narrow.of(ty));
                self.narrow.set(id, mask);
            }
            Opcode::TypeImage
            | Opcode::TypeCooperativeMatrixKHR
            | Opcode::TypeCooperativeMatrixNV
            | Opcode::TypeVectorIdEXT
            | Opcode::TypeTensorARM => {
                self.arithmetic(Strength::Specified, self.narrow.of(inst.word(2)), inst.name());
            }
            Opcode::TypePointer if inst.word(2) == StorageClass::PhysicalStorageBuffer.0 => {
                self.stored(StorageClass::PhysicalStorageBuffer, inst.word(3));
            }
            Opcode::UntypedVariableKHR => self.stored(StorageClass(inst.word(3)), inst.word(4)),
            Opcode::Variable => {
                self.stored(StorageClass(inst.word(3)), module.pointee(id).unwrap_or(0))
            }
            _ => {}
        }
    }

    /// Validators look through a member that is a pointer, unless it is declared forward, and
    /// count what it points to as part of the struct.
    fn pointer_member(&mut self, member: Id) {
        let member = self.module.without_arrays(member);
        if let Some(pointee) = self.module.pointee(member)
            && self.is_shader
            && !self.narrow.forward_pointers.contains(&member)
        {
            self.arithmetic(
                Strength::Specified,
                self.narrow.of(pointee),
                "a member that points to memory",
            );
        }
    }

    /// A variable or physical pointer holds `ty`.
    fn stored(&mut self, class: StorageClass, ty: Id) {
        for (bit, scalar) in members(self.narrow.of(ty)) {
            let cause = StorageCause(scalar, class);
            let Some(any) = self.interface(class, ty, scalar) else {
                let strength = if self.is_shader { Strength::Checked } else { Strength::Possible };
                self.arithmetic(strength, bit, format_args!("a {class} variable"));
                continue;
            };
            // Validators accept the type's own capability in place of the storage one.
            let own = scalar.for_arithmetic().unwrap_or_default();
            let strength = if !self.is_shader {
                Strength::Possible
            } else if self.declared.capabilities.contains_any(own) || self.is_lenient(class, scalar)
            {
                Strength::Specified
            } else {
                Strength::Checked
            };
            self.capability(strength, any, &cause);
            if !self.declared.capabilities.contains_any(any) {
                self.capability(Strength::Possible, own, &cause);
            }
        }
    }

    /// In a library, a parameter may be the only sign of a buffer.
    pub(super) fn buffer_parameter(&mut self, pointer: Id) {
        for (_, scalar) in members(self.narrow.of(self.module.pointee(pointer).unwrap_or(0))) {
            let any = scalar.for_interface(StorageClass::StorageBuffer).unwrap_or_default();
            self.capability(
                Strength::Specified,
                any,
                format_args!("a pointer to {} in a buffer", describe(scalar)),
            );
        }
    }

    fn is_lenient(&self, class: StorageClass, scalar: NumberType) -> bool {
        class == StorageClass::PhysicalStorageBuffer || self.has_vendor_arithmetic(scalar)
    }

    /// The storage capability for `scalar` inside a variable of type `ty`.
    fn interface(&self, class: StorageClass, ty: Id, scalar: NumberType) -> Option<AnyOf> {
        let is =
            |decoration| self.module.has_decoration(self.module.without_arrays(ty), decoration);
        match class {
            StorageClass::Uniform if is(Decoration::BufferBlock) => {
                scalar.for_interface(StorageClass::StorageBuffer)
            }
            StorageClass::Workgroup if is(Decoration::Block) => Some(match scalar.width() {
                8 => &[C::WorkgroupMemoryExplicitLayout8BitAccessKHR],
                _ => &[C::WorkgroupMemoryExplicitLayout16BitAccessKHR],
            }),
            _ => scalar.for_interface(class),
        }
    }

    #[inline]
    pub(super) fn narrow_values(&mut self, instruction: Instruction, inst: Inst<'a>) {
        // A literal may pass for an id here, which only costs a closer look.
        let is_watched = |ty| self.narrow.of(ty) & self.narrow.watched != 0;
        let may_use = || {
            is_watched(inst.word(1))
                || inst.opcode() == Opcode::CopyMemory
                || inst.words_from(1).iter().any(|&id| is_watched(self.module.type_of(id)))
        };
        if self.narrow.watched != 0 && may_use() {
            self.watched_values(instruction, inst);
        }
    }

    #[inline(never)]
    fn watched_values(&mut self, instruction: Instruction, inst: Inst<'a>) {
        let module = self.module;
        let produced = inst.result_type().map_or(0, |ty| self.narrow.of(ty));
        let is_aggregate =
            |ty| matches!(module.opcode_of(ty), Opcode::TypeStruct | Opcode::TypeArray);
        let moved = match inst.opcode() {
            Opcode::Load | Opcode::CopyObject => Some(inst.word(1)),
            Opcode::Store => Some(module.type_of(inst.word(2))),
            Opcode::FConvert | Opcode::SConvert | Opcode::UConvert => Some(inst.word(1)),
            _ => None,
        };
        if matches!(instruction.class(), Class::Debug | Class::Annotation) {
            return;
        }
        if let Some(ty) = moved.filter(|_| self.is_shader) {
            // Validators count a name, and debug info, as a use beyond storage.
            if produced != 0 && module.name(inst.word(2)).is_some() {
                self.arithmetic(Strength::Possible, produced, "a named value");
            }
            let mask = if is_aggregate(ty) { self.narrow.of(ty) } else { 0 };
            return self.arithmetic(Strength::Checked, mask, instruction);
        }
        let mut consumed = 0;
        if inst.opcode() == Opcode::CopyMemory && self.is_shader {
            consumed =
                module.pointee(module.type_of(inst.word(1))).map_or(0, |ty| self.narrow.of(ty));
        }
        module.for_each_operand(inst, |operand| {
            if operand.is_id() && module.opcode_of(operand.word()) != Opcode::Function {
                consumed |= self.narrow.of(module.type_of(operand.word()));
            }
        });
        if instruction.set().is_some_and(|set| set.is_non_semantic()) {
            return self.arithmetic(Strength::Possible, consumed, instruction);
        }
        let is_constant =
            instruction.class() == Class::ConstantCreation || inst.opcode() == Opcode::Undef;
        let checked = if self.is_shader { Strength::Checked } else { Strength::Specified };
        let is_made = is_constant || instruction.class() == Class::Conversion;
        self.arithmetic(checked, consumed | if is_made { produced } else { 0 }, instruction);
        self.arithmetic(Strength::Specified, produced, instruction);
    }

    fn arithmetic(&mut self, strength: Strength, mask: Mask, subject: impl fmt::Display) {
        if mask & self.narrow.watched == 0 {
            return;
        }
        for (bit, scalar) in members(mask & self.narrow.watched) {
            let any = scalar.for_arithmetic().unwrap_or_default();
            let strength =
                if self.has_vendor_arithmetic(scalar) { Strength::Possible } else { strength };
            self.capability(strength, any, format_args!("{subject} with {}", describe(scalar)));
            // A later use could only matter by making a shader invalid.
            let is_settled = !self.is_shader || self.declared.capabilities.contains_any(any);
            if strength == Strength::Checked || strength == Strength::Specified && is_settled {
                self.narrow.watched &= !bit;
            }
        }
    }
}
