//! The memory that an instruction of a body reads and writes, leaving out what can never change.

use spirelet_effects::{MemorySet, Reach};

use crate::{Arg, Body, Globals, Local};

impl Body {
    /// The memory that a pointer can point into.
    pub fn memory_of(&self, globals: &Globals, pointer: Arg) -> MemorySet {
        let class = globals.storage_class(self.type_of(globals, pointer));
        class.map_or(MemorySet::EVERYTHING, MemorySet::of).changeable()
    }

    /// The memory that one of an instruction's effects reaches.
    pub fn reached(&self, globals: &Globals, local: Local, reach: Reach) -> MemorySet {
        let class_of = |index| globals.storage_class(self.type_of(globals, self.arg(local, index)));
        reach.memory(class_of).changeable()
    }
}
