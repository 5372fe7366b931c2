//! Every way in which `mlir-translate` converts a module differently, for `translate` to follow.

/// Which of MLIR's habits to follow. The default is none, which loses nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct TranslateQuirks {
    /// A constant or an address gets an op before each use, and not one for each block.
    pub(crate) repeats_constants: bool,
    /// A long constant and a nameless `OpSpecConstantOp` are written where they are used, and get
    /// no symbol.
    pub(crate) inlines_constants: bool,
    /// Each region starts in a block of its own.
    pub(crate) splits_blocks: bool,
    /// A symbol or a struct is known by exactly its name, so a `.N` or `$N` is part of that.
    pub(crate) knows_no_suffixes: bool,
    /// Members, parameters and values have no names.
    pub(crate) drops_inner_names: bool,
    /// The `BuiltIn` of a member is a number.
    pub(crate) numbers_built_ins: bool,
    /// Export completes nothing and verifies nothing.
    pub trusts_the_text: bool,
    /// Export makes a `Block` of each struct that a buffer pointer points to.
    pub(crate) marks_blocks: bool,
    /// Export writes each op as just its instruction, even where the meaning or a validator calls
    /// for a store, a forward pointer or one mask less.
    pub(crate) mends_nothing: bool,
}

impl TranslateQuirks {
    /// All that `mlir-translate` does.
    pub const ALL: Self = Self {
        repeats_constants: true,
        inlines_constants: true,
        splits_blocks: true,
        knows_no_suffixes: true,
        drops_inner_names: true,
        numbers_built_ins: true,
        trusts_the_text: true,
        marks_blocks: true,
        mends_nothing: true,
    };
}
