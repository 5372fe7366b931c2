//! A pointer as a root and a path of indices, and whether two pointers can reach the same bytes.

use smallvec::SmallVec;
use spirelet_effects::MemorySet;
use spirelet_flat::{Arg, Args, Body, GlobalId, Globals, Local};
use spirelet_grammar::{Capability, Decoration, MemoryAccess, Opcode as Op, StorageClass};

/// How many access chains are followed. A pointer that is deeper counts as its own root.
const CHAIN_DEPTH: usize = 32;

pub(crate) fn is_chain(opcode: Op) -> bool {
    matches!(opcode, Op::AccessChain | Op::InBoundsAccessChain)
}

/// Whether a load or a store has no memory operand but those that are only hints.
pub(crate) fn is_ordinary_access(body: &Body, access: Local) -> bool {
    let mask = body.arg(access, if body.opcode(access) == Op::Load { 1 } else { 2 }).literal();
    mask & !(MemoryAccess::Aligned | MemoryAccess::Nontemporal).0 == 0
}

/// Where a pointer leads.
#[derive(Clone)]
pub(crate) struct Address {
    /// A variable, or a pointer whose origin is unknown.
    pub(crate) root: Arg,
    pub(crate) path: Args,
}

/// How the bytes of one address lie to those of another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlap {
    None,
    /// They hold all of the other's.
    Covers,
    Possible,
}

impl Address {
    pub(crate) fn of(body: &Body, pointer: Arg) -> Self {
        let (mut root, mut chains) = (pointer, SmallVec::<[Local; 4]>::new());
        while let Some(chain) = root.local().filter(|&it| is_chain(body.opcode(it)))
            && chains.len() < CHAIN_DEPTH
        {
            chains.push(chain);
            root = body.arg(chain, 0);
        }
        let path = chains.iter().rev().flat_map(|&chain| body.args(chain).iter().skip(1).copied());
        Self { root, path: path.collect() }
    }

    fn root_content(&self, body: &Body, globals: &Globals) -> Option<GlobalId> {
        globals.pointee(body.type_of(globals, self.root))
    }

    /// Whether every index is a constant within its array.
    pub(crate) fn is_within_root(&self, body: &Body, globals: &Globals) -> bool {
        self.root_content(body, globals).is_some_and(|content| {
            constant_path(globals, content, &self.path).len() == self.path.len()
        })
    }

    /// Whether the first index chooses among descriptors.
    pub(crate) fn picks_descriptor(&self, body: &Body, globals: &Globals) -> bool {
        use StorageClass as Class;
        let class = globals.storage_class(body.type_of(globals, self.root));
        let content = self.root_content(body, globals).map(|it| globals.opcode(it));
        matches!(class, Some(Class::UniformConstant | Class::Uniform | Class::StorageBuffer))
            && content != Some(Op::TypeStruct)
    }

    /// The indices that choose among descriptors, one for each array around the block.
    fn descriptor_indices(&self, body: &Body, globals: &Globals) -> &[Arg] {
        let content = self.root_content(body, globals);
        let arrays = std::iter::successors(content, |&ty| globals.part_type(ty, 0))
            .take_while(|&ty| matches!(globals.opcode(ty), Op::TypeArray | Op::TypeRuntimeArray));
        let count = if self.picks_descriptor(body, globals) { arrays.count() } else { 0 };
        &self.path[..count.min(self.path.len())]
    }

    pub(crate) fn overlap(&self, other: &Self, body: &Body, globals: &Globals) -> Overlap {
        if self.root != other.root {
            let is_restricted = |it: &Self| {
                globals
                    .decoration(globals[it.root.global()].tags.decorations, Decoration::Restrict)
                    .is_some()
            };
            let are_variables =
                [self, other].iter().all(|it| globals.opcode(it.root.global()) == Op::Variable);
            let are_apart = [self, other].iter().all(|it| it.has_own_memory(body, globals))
                || (are_variables && (is_restricted(self) || is_restricted(other)));
            return if are_apart { Overlap::None } else { Overlap::Possible };
        }
        // Two descriptors of one array can be bound to the same buffer, at any offsets.
        if self.descriptor_indices(body, globals) != other.descriptor_indices(body, globals) {
            return Overlap::Possible;
        }
        let mut covers = self.path.len() <= other.path.len();
        for (&one, &another) in self.path.iter().zip(&other.path) {
            match (globals.bits(one), globals.bits(another)) {
                (Some(one), Some(another)) if one != another => return Overlap::None,
                (Some(_), Some(_)) => {}
                _ => covers &= one == another,
            }
        }
        if covers { Overlap::Covers } else { Overlap::Possible }
    }

    /// Whether the root is a variable that shares no memory with another. Hosts do bind one buffer
    /// twice without saying so in the shader, so only `Restrict` keeps buffers apart.
    fn has_own_memory(&self, body: &Body, globals: &Globals) -> bool {
        let variable = &globals[self.root.global()];
        let is_apart = match body.memory_of(globals, self.root) {
            MemorySet::PRIVATE | MemorySet::OUTPUT => true,
            MemorySet::WORKGROUP => {
                !globals.capabilities.contains(Capability::WorkgroupMemoryExplicitLayoutKHR)
            }
            _ => false,
        };
        body.made_by(self.root, Op::Variable).is_some()
            || (is_apart
                && variable.opcode() == Op::Variable
                && !globals.has_decoration(variable.tags.decorations, Decoration::Aliased))
    }
}

/// The indices at the start of a path into a `ty` that are constants within range, as literals.
pub(crate) fn constant_path(globals: &Globals, mut ty: GlobalId, path: &[Arg]) -> Args {
    let step = |&index: &Arg| {
        let index = u32::try_from(globals.bits(index)?).ok()?;
        (index < globals.part_count(ty)?).then_some(())?;
        ty = globals.part_type(ty, index)?;
        Some(Arg::Literal(index))
    };
    path.iter().map_while(step).collect()
}
