//! Converts source ops to SPIR-V ops by tables of patterns.
//!
//! A pattern only adds ops. What it wants done to the old IR is recorded, and applied once every
//! op that it added proves legal for the target, so a failed attempt is undone by dropping them.
//! Replaced ops stay in place until the end, when uses are redirected and
//! `unrealized_conversion_cast` ops join converted code to the code that is not.

mod context;
mod driver;
mod emit;
mod globals;
mod legality;
mod replacements;

use smallvec::smallvec;
use spirelet_dialect::target_env::Allowance;
use spirelet_grammar::MemorySemantics;
use spirelet_ir::{DialectId, Ir, Op, OpKind, Result, Value};

pub(crate) use context::Lowering;

pub(crate) use crate::refusal::{Lowered, Refusal, ValueList};
use crate::types::TypeOptions;

/// A kind of op, and one way to lower it.
pub(crate) type LoweringPattern = (OpKind, fn(&mut Lowering<'_>) -> Lowered);

/// The outcome for an op with one result.
pub(crate) fn one(value: Value) -> Lowered {
    Ok(smallvec![value])
}

/// The outcome for an op with no result.
pub(crate) fn none() -> Lowered {
    Ok(ValueList::new())
}

/// Which ops it is an error to leave as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Demand {
    Nothing,
    Dialect(DialectId),
    Everything,
}

/// One conversion: what to lower, with which patterns, for which target.
#[derive(Clone)]
pub(crate) struct Conversion<'a> {
    /// The first table that has rows for a kind of op decides it. Its rows are tried in order.
    pub tables: &'a [&'a [LoweringPattern]],
    pub demand: Demand,
    /// Ops that were made before the one with this index are left as they are.
    pub first_op: usize,
    pub options: TypeOptions,
    pub env: Allowance,
    /// Whether a pattern fails if `env` does not allow one of its ops.
    pub checks_ops: bool,
    /// Whether an op's fold is tried before its patterns.
    pub folds_ops: bool,
    /// What an atomic orders besides its own access.
    pub atomics: MemorySemantics,
}

impl Conversion<'_> {
    /// Converts `root` and the ops inside it. After an error the IR is of no further use.
    pub fn run(&self, ir: &mut Ir, root: Op) -> Result<()> {
        driver::run(self, ir, root)
    }
}
