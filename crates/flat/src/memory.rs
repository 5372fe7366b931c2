//! The kinds of memory that an instruction of a body reads and writes.
//!
//! The effects table says how an instruction reaches memory. Here the types of its arguments turn
//! that into storage classes. Two accesses can touch the same bytes only if their sets overlap.

use std::ops::{BitOr, BitOrAssign};

use spirelet_effects::Reach;
use spirelet_grammar::StorageClass;

use crate::{Arg, Body, Globals, Local};

/// A set of kinds of memory, where no two kinds share a byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemorySet(u8);

impl MemorySet {
    /// How many kinds there are.
    pub const KINDS: usize = 6;
    /// No memory that can change.
    pub const NOTHING: Self = Self(0);
    /// The variables of functions.
    pub const FUNCTION: Self = Self(1);
    /// The private variables of an invocation.
    pub const PRIVATE: Self = Self(2);
    /// The memory of a workgroup.
    pub const WORKGROUP: Self = Self(4);
    /// Buffers and images, which the host may bind to the same memory.
    pub const DEVICE: Self = Self(8);
    /// The outputs of a stage.
    pub const OUTPUT: Self = Self(16);
    /// Every other storage class, such as a ray's payload.
    pub const OTHER: Self = Self(32);
    /// All that other invocations can see.
    pub const SHARED: Self = Self(4 | 8 | 16 | 32);
    /// All memory.
    pub const EVERYTHING: Self = Self(63);

    /// The memory of a storage class.
    pub fn of(class: StorageClass) -> Self {
        match class {
            StorageClass::UniformConstant | StorageClass::Input | StorageClass::PushConstant => {
                Self::NOTHING
            }
            StorageClass::Function => Self::FUNCTION,
            StorageClass::Private => Self::PRIVATE,
            StorageClass::Workgroup => Self::WORKGROUP,
            StorageClass::Output => Self::OUTPUT,
            StorageClass::Uniform
            | StorageClass::StorageBuffer
            | StorageClass::PhysicalStorageBuffer
            | StorageClass::CrossWorkgroup
            | StorageClass::Image => Self::DEVICE,
            StorageClass::Generic => Self::EVERYTHING,
            _ => Self::OTHER | Self::DEVICE,
        }
    }

    /// Whether the two have a kind in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The index of each kind in the set, below [`Self::KINDS`].
    pub fn kinds(self) -> impl Iterator<Item = usize> {
        (0..Self::KINDS).filter(move |kind| self.0 >> kind & 1 == 1)
    }
}

impl BitOr for MemorySet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for MemorySet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Body {
    /// The memory that a pointer can point into.
    pub fn memory_of(&self, globals: &Globals, pointer: Arg) -> MemorySet {
        let class = globals.storage_class(self.type_of(globals, pointer));
        class.map_or(MemorySet::EVERYTHING, MemorySet::of)
    }

    /// The memory that one of an instruction's effects reaches.
    pub fn reached(&self, globals: &Globals, local: Local, reach: Reach) -> MemorySet {
        match reach {
            Reach::Nothing => MemorySet::NOTHING,
            Reach::Operand(index) => self.memory_of(globals, self.arg(local, index.into())),
            Reach::Images => MemorySet::DEVICE,
            // An atomic can also work on memory that no other invocation sees.
            Reach::Shared => {
                let class = globals.storage_class(self.type_of(globals, self.arg(local, 0)));
                MemorySet::SHARED | class.map_or(MemorySet::NOTHING, MemorySet::of)
            }
            Reach::Everything => MemorySet::EVERYTHING,
        }
    }
}
