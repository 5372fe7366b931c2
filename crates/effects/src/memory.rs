//! Which storage classes can hold the same bytes. Two accesses can touch the same bytes only if
//! their sets overlap.

use std::ops::{BitOr, BitOrAssign};

use spirelet_grammar::StorageClass;

use crate::Reach;

/// A set of kinds of memory, where no two kinds share a byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemorySet(u8);

impl MemorySet {
    /// How many kinds can change.
    pub const KINDS: usize = 6;
    /// No memory.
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
    /// Inputs, push constants and handles, which no shader can write.
    pub const READ_ONLY: Self = Self(64);
    /// All that other invocations can change.
    pub const SHARED: Self = Self(4 | 8 | 16 | 32);
    /// All memory.
    pub const EVERYTHING: Self = Self(127);

    /// The memory of a storage class.
    pub fn of(class: StorageClass) -> Self {
        match class {
            StorageClass::UniformConstant | StorageClass::Input | StorageClass::PushConstant => {
                Self::READ_ONLY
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

    /// The part of it that can change.
    pub fn changeable(self) -> Self {
        Self(self.0 & !Self::READ_ONLY.0)
    }

    /// Whether the two have a kind in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The index of each kind in the set that can change, below [`Self::KINDS`].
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

impl Reach {
    /// The memory that it covers, given the storage class of the operand at each index.
    #[inline]
    pub fn memory(self, class_of: impl FnOnce(usize) -> Option<StorageClass>) -> MemorySet {
        match self {
            Self::Nothing => MemorySet::NOTHING,
            Self::Operand(index) => {
                class_of(index.into()).map_or(MemorySet::EVERYTHING, MemorySet::of)
            }
            Self::Images => MemorySet::DEVICE,
            // An atomic can also work on memory that no other invocation sees.
            Self::Shared => {
                MemorySet::SHARED | class_of(0).map_or(MemorySet::NOTHING, MemorySet::of)
            }
            Self::Everything => MemorySet::EVERYTHING,
        }
    }
}
