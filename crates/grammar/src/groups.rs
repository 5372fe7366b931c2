//! Groups of enumerants and sets that the specifications name in prose, and the grammars do not.

use crate::{ExecutionModel, ExtSet, StorageClass, Version};

impl ExecutionModel {
    /// Whether its invocations run in workgroups.
    pub fn has_workgroups(self) -> bool {
        use ExecutionModel as M;
        matches!(self, M::GLCompute | M::Kernel | M::TaskNV | M::MeshNV | M::TaskEXT | M::MeshEXT)
    }
}

impl StorageClass {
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
