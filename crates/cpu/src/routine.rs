//! An entry point in the form that runs.
//!
//! A *lane* is one invocation, and a *register* is a row with one 32-bit word for each lane. A
//! scalar takes one register, or two if it has 64 bits, and a composite takes those of its parts.
//! There are no calls, since every callee is decoded in place.
//!
//! Blocks are in structured order: a construct's blocks stand together, before its merge block, and
//! the block that jumps back is the last of its loop. So lanes that part meet again if the first
//! block that any of them waits at always runs next.

use smallvec::SmallVec;
use spirelet_eval::{LaneType, Operation, RowLoop};
use spirelet_grammar::Dim;

/// An entry point that is ready to run.
pub struct Routine {
    pub(crate) blocks: Vec<StepBlock>,
    pub(crate) roles: Vec<RegisterRole>,
    pub(crate) variables: Vec<Declared>,
    pub(crate) workgroup_words: usize,
    pub(crate) block_size: [u32; 3],
    pub(crate) subgroup_size: u32,
    /// Whether several workgroups may share the lanes of one run.
    pub(crate) may_batch: bool,
    pub(crate) is_checked: bool,
}

impl Routine {
    /// The invocations in a workgroup.
    pub(crate) fn invocations(&self) -> usize {
        self.block_size.iter().product::<u32>() as usize
    }

    /// The words from one workgroup's memory to that of the next in its batch.
    pub(crate) fn workgroup_stride(&self) -> usize {
        self.workgroup_words.next_multiple_of(4)
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = &RowStep> {
        self.blocks.iter().flat_map(|block| &block.steps)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Register(pub u32);

pub(crate) type Registers = SmallVec<[Register; 4]>;

impl Register {
    pub const ZERO: Self = Self(0);
    /// Holds the offsets of an access while it runs.
    pub const SCRATCH: Self = Self(1);
    pub const LOCAL_INDEX: Self = Self(2);
    pub const LOCAL_ID: [Self; 3] = [Self(3), Self(4), Self(5)];
    pub const WORKGROUP_ID: [Self; 3] = [Self(6), Self(7), Self(8)];
    pub const GRID: [Self; 3] = [Self(9), Self(10), Self(11)];
    /// Which of the workgroups that run together a lane belongs to.
    pub const PLACE_IN_BATCH: Self = Self(12);
    /// How many registers have a name.
    pub const NAMED: usize = 13;

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegisterRole {
    Constant(u32),
    /// Set from outside, before the first block runs.
    Given,
    /// A word of a private variable. It starts as zero.
    Memory,
    /// A result or a phi. Writing it may spoil the lanes that are not active.
    Temporary,
}

#[derive(Default)]
pub(crate) struct StepBlock {
    pub steps: Vec<RowStep>,
    /// Each lane takes the first jump whose condition it meets, or else it has finished. A jump
    /// back comes last, because its moves spoil what the others read.
    pub jumps: Vec<Jump>,
    /// The word offset of the instruction that ends the block.
    pub offset: u32,
}

pub(crate) struct Jump {
    /// A boolean, and the value that it must have.
    pub condition: Option<(Register, bool)>,
    pub target: usize,
    /// No move reads what another writes.
    pub moves: Vec<Handover>,
}

/// A copy that is made for the lanes that take a jump.
#[derive(Clone, Copy)]
pub(crate) struct Handover {
    pub to: Register,
    pub from: Register,
    /// Whether lanes that wait anywhere may still need `to`, and not only those at the target.
    pub keeps_others: bool,
    /// Whether the lanes that take the jump are done with `from` after this move.
    pub ends_source: bool,
}

pub(crate) struct RowStep {
    pub work: Work,
    pub inputs: Registers,
    pub outputs: Registers,
    /// The word offset of the instruction that it is part of.
    pub offset: u32,
}

/// What a step does. No output is also an input.
pub(crate) enum Work {
    /// An operation on three registers that has a loop of its own.
    Compute(RowLoop, Box<Operation>),
    /// Any other operation. The inputs are the low and high words of three operands.
    Apply(Box<Operation>),
    Copy,
    /// A copy that leaves the lanes that are not active as they are.
    Keep,
    /// A `Keep` whose input is not read again.
    Move,
    /// Gives zero, which the checks take for unknown.
    Undefined,
    /// The inputs start with a pointer, as [`Addressing`] says. The outputs are its pieces.
    Load(Box<Addressing>),
    /// The inputs are a pointer, and then its pieces.
    Store(Box<Addressing>),
    /// The inputs are a pointer, and then the low and high words of a value and of a comparator.
    Atomic(Box<(Addressing, AtomicUpdate)>),
    /// The size in bytes of the buffer that a descriptor holds.
    BufferSize,
    /// The low and high words of a clock, which counts the steps that the batch has run.
    Clock,
    /// Notes that the private variable with this number is not initialized.
    Forget(usize),
    /// Notes that the workgroup variable with this number is meant to start as zeros, as all do.
    Zero(usize),
    Barrier(Meeting),
    /// The first input names a lane of the subgroup, from which the second is read.
    Shuffle,
    /// The inputs are the low and high words of a value.
    Reduce(Box<Reduction>),
    /// The inputs are the low and high words of the elements of `A`, `B` and `C`. The outputs are
    /// the elements of `A * B + C`.
    MultiplyMatrices(Box<MatrixStep>),
    Image(Box<ImageUse>),
    /// A format, and the types of its values. The inputs are their low and high words.
    Print(Box<(String, Vec<LaneType>)>),
    /// Stops the run with this message.
    Fail(Box<str>),
}

impl Work {
    /// Whether the step matters only for its outputs. A load does not count, as it is checked.
    pub fn is_pure(&self) -> bool {
        use Work::*;
        matches!(
            self,
            Compute(..)
                | Apply(_)
                | Copy
                | Keep
                | Undefined
                | BufferSize
                | Shuffle
                | Reduce(_)
                | MultiplyMatrices(_)
        )
    }
}

/// Which invocations a barrier concerns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meeting {
    Subgroup,
    Workgroup,
    /// None has to wait. What each wrote so far is ordered before its next atomic access.
    Fence,
}

/// A kind of memory. It says what the *region*, the upper half of a pointer, means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    /// The region is a variable's number.
    Private,
    /// The region is a variable's number.
    Workgroup,
    /// The region is a variable's number, shifted by [`ELEMENT_BITS`], plus an index in its array.
    Descriptor,
    /// The region is a buffer's number.
    Address,
    PushConstants,
}

pub(crate) const ELEMENT_BITS: u32 = 18;

/// A variable of the module.
pub(crate) struct Declared {
    pub name: String,
    pub home: Home,
    /// The fewest bytes of it that a step writes at once, if any step writes it.
    pub narrowest_write: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) enum Home {
    Rows { first: Register, words: usize },
    Workgroup { first: usize, words: usize },
    Binding { set: u32, binding: u32 },
}

/// Where an access goes. Its step's first input is the region, and one index follows for each
/// subscript.
pub(crate) struct Addressing {
    pub space: Space,
    /// In bytes, before the subscripts are added.
    pub offset: i64,
    pub subscripts: SmallVec<[Subscript; 2]>,
    pub pieces: Vec<Fragment>,
    /// Where the last piece ends.
    pub extent: u32,
    /// The size of the largest piece.
    pub alignment: u32,
}

impl Addressing {
    /// The inputs after the pointer.
    pub fn values<'a>(&self, step: &'a RowStep) -> &'a [Register] {
        &step.inputs[1 + self.subscripts.len()..]
    }
}

/// What a signed index counts.
#[derive(Clone, Copy)]
pub(crate) struct Subscript {
    pub stride: u32,
    /// The number of elements, if the index is held to it.
    pub length: Option<u32>,
}

/// The part of a value that one register holds: 1, 2 or 4 bytes.
#[derive(Clone, Copy)]
pub(crate) struct Fragment {
    pub offset: u32,
    pub bytes: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum AtomicUpdate {
    Load,
    Exchange,
    CompareExchange,
    /// The new value is this operation on the old one and the operand.
    Combine(Operation),
}

pub(crate) struct Reduction {
    pub operation: Operation,
    /// The result for no lanes.
    pub identity: u64,
    /// How many neighbouring lanes are combined: a subgroup, or a cluster.
    pub cluster: usize,
    pub scan: Scan,
}

/// Which lanes of its cluster a lane's result covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scan {
    All,
    Inclusive,
    Exclusive,
}

/// Element `n` of a cooperative matrix, counting row by row, is in register `n / S` of lane `n % S`,
/// where `S` is the size of a subgroup. All three matrices have elements of the result's type.
pub(crate) struct MatrixStep {
    pub rows: usize,
    pub columns: usize,
    pub depth: usize,
    pub multiply_add: Operation,
    /// Adds `C`, which may saturate.
    pub accumulate: Operation,
}

/// The inputs are the regions of an image and a sampler, four coordinates, and then three offsets
/// or the texel to write. A read has its level in place of a sampler.
pub(crate) struct ImageUse {
    pub task: ImageTask,
    pub dim: Dim,
    pub is_arrayed: bool,
    /// The type of a texel's components.
    pub component: LaneType,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ImageTask {
    Read,
    Write,
    Sample,
    /// This component of the four texels that a linear filter would mix.
    Gather(usize),
    Size,
    /// The address of a texel.
    Locate,
}
