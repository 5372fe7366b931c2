//! The handles, and the other small values that an instruction is made of.

use smallvec::SmallVec;
use spirelet_effects::Effects;
use spirelet_grammar::{ExtSet, Instruction, Opcode};
use spirelet_graph::Node;

/// Something outside functions: a type, a constant, a variable, a function or a tag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(pub(crate) u32);

/// An instruction or a parameter of one body, and the value that it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local(pub(crate) u32);

/// A block of one body. Its number is its node in the body's graphs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub Node);

impl GlobalId {
    /// Stands for no type and for no tag. It reads as an `OpNop`.
    pub const NONE: Self = Self(0);

    /// An index below [`crate::Globals::count`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Local {
    /// An index below [`crate::Body::local_count`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Label {
    /// The block where a function starts.
    pub const ENTRY: Self = Self(0);

    /// An index below [`crate::Body::label_count`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One word of an instruction after its result id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Arg {
    /// A value of the same body.
    Local(Local),
    /// A block of the same body.
    Label(Label),
    /// Something outside functions.
    Global(GlobalId),
    /// A number, an enumerant, or a part of a string.
    Literal(u32),
}

/// The arguments of an instruction that is being put together.
pub type Args = SmallVec<[Arg; 6]>;

impl Arg {
    /// The value, if this is one of the body.
    #[inline]
    pub fn local(self) -> Option<Local> {
        if let Self::Local(local) = self { Some(local) } else { None }
    }

    /// The block, if this is one.
    #[inline]
    pub fn label(self) -> Option<Label> {
        if let Self::Label(label) = self { Some(label) } else { None }
    }

    /// The global, or [`GlobalId::NONE`] for anything else.
    #[inline]
    pub fn global(self) -> GlobalId {
        if let Self::Global(global) = self { global } else { GlobalId::NONE }
    }

    /// The word of a literal, or 0 for anything else.
    #[inline]
    pub fn literal(self) -> u32 {
        if let Self::Literal(word) = self { word } else { 0 }
    }
}

impl From<Local> for Arg {
    fn from(local: Local) -> Self {
        Self::Local(local)
    }
}

impl From<Label> for Arg {
    fn from(label: Label) -> Self {
        Self::Label(label)
    }
}

impl From<GlobalId> for Arg {
    fn from(global: GlobalId) -> Self {
        Self::Global(global)
    }
}

/// Which core or extended instruction something is. Where the grammar knows an extended
/// instruction, its set and number are here and not among the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operator {
    opcode: Opcode,
    extended: Option<Instruction>,
}

impl Operator {
    /// The opcode, which is `OpExtInst` for an extended instruction.
    #[inline]
    pub fn opcode(self) -> Opcode {
        self.opcode
    }

    /// The grammar's entry.
    #[inline]
    pub fn instruction(self) -> Option<Instruction> {
        self.extended.or_else(|| Instruction::core(self.opcode))
    }

    /// The set and the number of an extended instruction.
    #[inline]
    pub fn extended(self) -> Option<(ExtSet, u32)> {
        self.extended.and_then(|instruction| Some((instruction.set()?, instruction.number())))
    }

    /// The number of an instruction of `GLSL.std.450`.
    #[inline]
    pub fn glsl(self) -> Option<u32> {
        self.extended().filter(|&(set, _)| set == ExtSet::Glsl).map(|(_, number)| number)
    }

    /// Its row of the effects table.
    #[inline]
    pub fn effects(self) -> Effects {
        self.instruction().map_or(Effects::UNKNOWN, Effects::of)
    }

    /// Whether it defines an id.
    #[inline]
    pub fn has_result(self) -> bool {
        Instruction::core(self.opcode).is_some_and(Instruction::has_result)
    }
}

impl From<Opcode> for Operator {
    #[inline]
    fn from(opcode: Opcode) -> Self {
        Self { opcode, extended: None }
    }
}

impl From<Instruction> for Operator {
    #[inline]
    fn from(instruction: Instruction) -> Self {
        Self { opcode: instruction.opcode(), extended: instruction.set().map(|_| instruction) }
    }
}

/// What other instructions of a binary say about an instruction. Each is a global that is shared
/// by all that have the same, so that equal tags have equal handles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tags {
    /// A list of its `OpName` and `OpMemberName`, without their targets.
    pub names: GlobalId,
    /// A list of its decorations and those of its members, without their targets.
    pub decorations: GlobalId,
    /// The `OpLine` that applies to it.
    pub line: GlobalId,
    /// The `DebugLine` that applies to it.
    pub debug_line: GlobalId,
    /// The `DebugScope` that applies to it.
    pub scope: GlobalId,
    /// The word offset of the instruction in the binary that it came from.
    pub offset: u32,
}

impl Tags {
    /// Only the tags that say where in the source it is, for an instruction that is made from it.
    pub fn place(self) -> Self {
        Self { names: GlobalId::NONE, decorations: GlobalId::NONE, ..self }
    }
}
