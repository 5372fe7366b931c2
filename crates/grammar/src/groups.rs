//! Groups of instructions, enumerants and sets that the specifications name in prose, and the
//! grammars do not.

use crate::{Decoration, ExecutionModel, ExtSet, Instruction, StorageClass, Version};

impl ExecutionModel {
    /// Whether its invocations run in workgroups.
    pub fn has_workgroups(self) -> bool {
        use ExecutionModel as M;
        matches!(self, M::GLCompute | M::Kernel | M::TaskNV | M::MeshNV | M::TaskEXT | M::MeshEXT)
    }
}

impl StorageClass {
    /// Whether the core specification demands explicit offsets and strides in a shader's memory of
    /// this class. Extensions add more classes, which have their rules in `spirelet-layout`.
    pub fn has_explicit_layout(self) -> bool {
        use StorageClass as S;
        matches!(self, S::PhysicalStorageBuffer | S::PushConstant | S::StorageBuffer | S::Uniform)
    }

    /// Whether an entry point of this version lists the variables of the class that it uses.
    pub fn is_listed_in(self, version: Version) -> bool {
        matches!(self, Self::Input | Self::Output)
            || version >= Version::V1_4 && self != Self::Function
    }
}

impl ExtSet {
    /// Whether its instructions describe the source program to a debugger.
    pub const fn is_debug_info(self) -> bool {
        use ExtSet::*;
        matches!(self, DebugInfo | OpenClDebugInfo | ShaderDebugInfo100 | ShaderDebugInfo)
    }
}

impl Instruction {
    /// Whether it is an `OpType…`. The grammar files some of those under other classes.
    pub const fn describes_type(self) -> bool {
        matches!(self.name().as_bytes(), [b'O', b'p', b'T', b'y', b'p', b'e', ..])
    }

    /// Whether its result is a type. The other `OpType…` only announce or continue one.
    pub const fn declares_type(self) -> bool {
        self.describes_type() && self.has_result()
    }
}

impl Decoration {
    /// Whether a function's parameter can have it only through a decoration group. OpenCL's
    /// compilers write `Constant` so, and Khronos's validator refuses it when it is put on directly.
    pub fn needs_group_on_parameter(self) -> bool {
        self == Self::Constant
    }
}
