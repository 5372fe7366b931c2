//! The rewrite engine: tables of folds and patterns, and the driver that applies them.

mod blocks;
mod constants;
mod dead_code;
mod driver;
mod merge_blocks;
mod rewriter;

use spirelet_ir::{Attr, DialectId, Ir, Op, OpKind, OpState, Type, Value};

pub use driver::{Config, RewriteDriver, Simplify};
pub use rewriter::Rewriter;

/// Simplifies an op with one result, and makes no new op. `None` means that nothing changed.
pub type Fold = fn(&mut Ir, Op) -> Option<Folded>;

/// Rewrites an op in any way. `None` means that nothing changed.
pub type Pattern = fn(&mut Rewriter<'_>, Op) -> Option<()>;

/// Describes the op, without its result, that yields a constant of the given type.
pub type Materialize = fn(&Ir, Attr, Type) -> Option<OpState>;

/// What a [`Fold`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folded {
    /// The result equals this value. One of another type is ignored.
    Value(Value),
    /// The result is this constant.
    Constant(Attr),
    /// The fold changed the op's operands or attributes.
    InPlace,
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Attr> for Folded {
    fn from(constant: Attr) -> Self {
        Self::Constant(constant)
    }
}

/// A table of rewrites. An op may have several rows, which are tried in order, folds first.
pub struct Rules {
    /// The folds of each op.
    pub folds: &'static [(OpKind, Fold)],
    /// The patterns of each op.
    pub patterns: &'static [(OpKind, Pattern)],
    /// How each dialect makes the constants that its ops fold to. When the folded op's own
    /// dialect cannot make one, the others are asked in order.
    pub constants: &'static [(DialectId, Materialize)],
}

impl Rules {
    /// No rule, to fill the rest of a table from.
    pub const NONE: Self = Self { folds: &[], patterns: &[], constants: &[] };
}
