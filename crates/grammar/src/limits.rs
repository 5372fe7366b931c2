//! Every limit that Spirelet puts on its input. Each lies above anything real.

/// The largest input, text or binary, in bytes.
pub const INPUT_BYTES: usize = 512 << 20;

/// How deeply types and attributes may nest.
pub const TYPE_DEPTH: usize = 256;

/// How much text one alias may stand for, in bytes, with the aliases inside it written out.
pub const ALIAS_BYTES: usize = 64 << 20;

/// How deeply regions may nest. SPIR-V itself allows 1,023 levels of control flow.
pub const REGION_DEPTH: usize = 1100;

/// The largest id bound, from the specification's universal limits.
pub const ID_BOUND: u32 = 4_194_303;

/// The longest instruction, in words: the length field has 16 bits.
pub const INSTRUCTION_WORDS: usize = 65_535;

/// The most elements that a constant may spell out or expand to.
pub const CONSTANT_ELEMENTS: usize = 1 << 24;

/// The most decorations that a binary's decoration groups may expand to.
pub const EXPANDED_DECORATIONS: usize = 1 << 22;

/// The most members, nested ones included, that a report on a module's blocks may list.
pub const REFLECTED_MEMBERS: usize = 1 << 20;

/// How deeply the regions and calls of a kernel may nest.
pub const KERNEL_DEPTH: usize = 128;

/// The most ops that kernels may grow to once calls are inlined and vectors are split.
pub const KERNEL_OPS: usize = 1 << 21;

/// The most elements in one vector or tensor value of a kernel.
pub const KERNEL_LANES: usize = 1 << 16;

/// The most elements that a host program may hold at once.
pub const HOST_ELEMENTS: usize = 1 << 27;

/// The most ops that one run of the inliner copies. Calls beyond that stay calls.
pub const INLINED_OPS: usize = 1 << 20;

/// How deeply the inliner nests control flow. Calls that would go deeper stay calls.
pub const INLINED_DEPTH: usize = 512;

/// The most blocks that a picture of a function may have.
pub const PICTURE_BLOCKS: usize = 5000;

/// The most problems that the verifier reports for one module.
pub const PROBLEMS: usize = 10_000;

/// The stack that all work runs on: enough for the deepest nesting, in any build.
pub const STACK_BYTES: usize = 64 << 20;
