//! Handles, and how a module tells its own from those of another.
//!
//! A handle is an index into one of the IR's arenas, with the stamp of the module that made that
//! entry. Arenas only grow, so a clone inherits a first part of each, and keeps the stamps for those
//! parts. A handle from before a clone then works in both modules, and a later one only in its own.

use std::sync::atomic::{AtomicU64, Ordering};

use spirelet_ir::{Block as IrBlock, Ir, Op as IrOp, Type as IrType, Value as IrValue, ValueDef};

/// An op in a [`Module`](crate::Module). The handle stays valid through changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Op(IrOp, Stamp);

/// A block in a [`Module`](crate::Module): a list of ops, with arguments in place of phis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(IrBlock, Stamp);

/// A type. Equal types have equal handles.
///
/// The constants hold in every module. Any other type belongs to the module that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(IrType, Stamp);

/// An operand: the result of an op, an argument, something declared in the module, or a number.
///
/// Numbers and booleans convert with `into`, and become constants where they are used. `i32`
/// and `u32` both give [`Type::I32`], and a bare `2.0` is an `f64`. Any other value belongs to the
/// module that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(Referent, Stamp);

/// What a [`Value`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Referent {
    Local(IrValue),
    /// A global variable, a specialization constant or a function, as the op that declares it.
    Global(IrOp),
    Constant {
        ty: IrType,
        bits: u64,
    },
}

impl Type {
    /// What a function with no result returns.
    pub const VOID: Self = Self(IrType::NONE, Stamp::COMMON);
    /// The boolean, `i1`.
    pub const BOOL: Self = Self(IrType::I1, Stamp::COMMON);
    /// An 8-bit integer whose sign each op decides.
    pub const I8: Self = Self(IrType::I8, Stamp::COMMON);
    /// A 16-bit integer whose sign each op decides.
    pub const I16: Self = Self(IrType::I16, Stamp::COMMON);
    /// A 32-bit integer whose sign each op decides. GLSL calls it `uint`.
    pub const I32: Self = Self(IrType::I32, Stamp::COMMON);
    /// A 64-bit integer whose sign each op decides.
    pub const I64: Self = Self(IrType::I64, Stamp::COMMON);
    /// A 16-bit float.
    pub const F16: Self = Self(IrType::F16, Stamp::COMMON);
    /// A 32-bit float.
    pub const F32: Self = Self(IrType::F32, Stamp::COMMON);
    /// A 64-bit float.
    pub const F64: Self = Self(IrType::F64, Stamp::COMMON);
}

macro_rules! constants {
    ($($from:ty => $ty:ident, $bits:expr;)*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self(Referent::Constant { ty: IrType::$ty, bits: $bits(value) }, Stamp::COMMON)
            }
        }
    )*};
}

constants! {
    bool => I1, u64::from;
    i32 => I32, |value: i32| value.cast_unsigned().into();
    u32 => I32, u64::from;
    i64 => I64, i64::cast_unsigned;
    u64 => I64, u64::from;
    f32 => F32, |value: f32| value.to_bits().into();
    f64 => F64, f64::to_bits;
    spirelet_grammar::CooperativeMatrixLayout => I32,
        |layout: spirelet_grammar::CooperativeMatrixLayout| layout.0.into();
}

/// Names a module, among all that this process has had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(u64);

impl Stamp {
    /// For the types that every IR starts with.
    const COMMON: Self = Self(0);

    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum ArenaKind {
    Ops,
    Blocks,
    Values,
    Types,
}

/// Which module made each entry of a module's arenas.
pub(crate) struct Lineage {
    /// The modules that this one is a clone of, oldest first, with the length of each arena then.
    ancestors: Vec<([usize; 4], Stamp)>,
    own: Stamp,
}

impl Lineage {
    pub fn new() -> Self {
        Self {
            ancestors: vec![([0, 0, 0, IrType::COMMON_COUNT], Stamp::COMMON)],
            own: Stamp::fresh(),
        }
    }

    /// The lineage of a clone that is made now.
    pub fn fork(&self, ir: &Ir) -> Self {
        let lengths = [ir.op_count(), ir.block_count(), ir.value_count(), ir.type_count()];
        let mut ancestors = self.ancestors.clone();
        if ancestors.last().is_none_or(|&(earlier, _)| earlier != lengths) {
            ancestors.push((lengths, self.own));
        }
        Self { ancestors, own: Stamp::fresh() }
    }

    pub fn stamp(&self, entry: impl ArenaEntry) -> Stamp {
        let (arena, index) = entry.position();
        let maker = self.ancestors.partition_point(|(lengths, _)| lengths[arena as usize] <= index);
        self.ancestors.get(maker).map_or(self.own, |&(_, stamp)| stamp)
    }
}

/// What is behind a public handle.
pub(crate) trait ArenaEntry: Copy {
    type Public: PublicHandle<Entry = Self>;
    const NOUN: &'static str;

    fn position(self) -> (ArenaKind, usize);

    /// Whether it has been erased, alone or with an op around it. The root of a module has not.
    fn is_erased(self, ir: &Ir, root: IrOp) -> bool;
}

/// An entry and its stamp.
pub(crate) trait PublicHandle: Copy {
    type Entry: ArenaEntry<Public = Self>;

    fn join(entry: Self::Entry, stamp: Stamp) -> Self;
    fn split(self) -> (Self::Entry, Stamp);
}

macro_rules! public_handles {
    ($($public:ident($entry:ty),)*) => {$(
        impl PublicHandle for $public {
            type Entry = $entry;

            fn join(entry: $entry, stamp: Stamp) -> Self {
                Self(entry, stamp)
            }

            fn split(self) -> ($entry, Stamp) {
                (self.0, self.1)
            }
        }
    )*};
}

public_handles!(Op(IrOp), Block(IrBlock), Type(IrType), Value(Referent),);

impl ArenaEntry for IrOp {
    type Public = Op;
    const NOUN: &'static str = "op";

    fn position(self) -> (ArenaKind, usize) {
        (ArenaKind::Ops, self.index())
    }

    fn is_erased(self, ir: &Ir, root: IrOp) -> bool {
        self != root && ir.parent_block(self).is_none()
    }
}

impl ArenaEntry for IrBlock {
    type Public = Block;
    const NOUN: &'static str = "block";

    fn position(self) -> (ArenaKind, usize) {
        (ArenaKind::Blocks, self.index())
    }

    fn is_erased(self, ir: &Ir, root: IrOp) -> bool {
        ir.block_op(self).is_none_or(|owner| owner.is_erased(ir, root))
    }
}

impl ArenaEntry for IrType {
    type Public = Type;
    const NOUN: &'static str = "type";

    fn position(self) -> (ArenaKind, usize) {
        (ArenaKind::Types, self.index())
    }

    fn is_erased(self, _: &Ir, _: IrOp) -> bool {
        false
    }
}

impl ArenaEntry for Referent {
    type Public = Value;
    const NOUN: &'static str = "value";

    fn position(self) -> (ArenaKind, usize) {
        match self {
            Self::Local(value) => (ArenaKind::Values, value.index()),
            Self::Global(op) => op.position(),
            Self::Constant { ty, .. } => ty.position(),
        }
    }

    fn is_erased(self, ir: &Ir, root: IrOp) -> bool {
        match self {
            Self::Local(value) => match ir.value_def(value) {
                ValueDef::Result(op, _) => op.is_erased(ir, root),
                // Arguments are only ever added at the end, so they are sorted.
                ValueDef::Argument(block) => {
                    block.is_erased(ir, root) || ir.arguments(block).binary_search(&value).is_err()
                }
            },
            Self::Global(op) => op.is_erased(ir, root),
            Self::Constant { .. } => false,
        }
    }
}
