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

use smallvec::{SmallVec, smallvec};
use spirelet_dialect::target_env::TargetEnv;
use spirelet_ir::{DialectId, Error, Ir, Op, OpKind, Result, Value};

pub(crate) use context::Context;

use crate::types::TypeOptions;

/// A kind of op, and one way to lower it.
pub(crate) type Pattern = (OpKind, fn(&mut Context<'_>) -> Lowered);

/// A short list of values.
pub(crate) type Values = SmallVec<[Value; 4]>;

/// The value that replaces each result of an op, or why the op was not lowered.
pub(crate) type Lowered<T = Values> = Result<T, Refusal>;

/// The outcome for an op with one result.
pub(crate) fn one(value: Value) -> Lowered {
    Ok(smallvec![value])
}

/// The outcome for an op with no result.
pub(crate) fn none() -> Lowered {
    Ok(Values::new())
}

/// Why an op or a type has no SPIR-V form: a clause that can follow "cannot be lowered:".
#[derive(Clone, Debug)]
pub(crate) struct Refusal(pub String);

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self(reason)
    }
}

impl From<&str> for Refusal {
    fn from(reason: &str) -> Self {
        Self(reason.to_owned())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        error.message().into()
    }
}

/// Which ops it is an error to leave as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Demand {
    Nothing,
    Dialect(DialectId),
    Everything,
}

/// One conversion: what to lower, with which patterns, for which target.
pub(crate) struct Conversion<'a> {
    /// The patterns for a kind of op are tried in order, so earlier tables override later ones.
    pub tables: &'a [&'a [Pattern]],
    pub demand: Demand,
    pub options: TypeOptions,
    pub env: TargetEnv,
    /// Whether to spend more ops than MLIR does, where Vulkan gives MLIR's choice less than the
    /// source op's full meaning: on signed zeros, and on remainders of large quotients.
    pub exact: bool,
}

impl Conversion<'_> {
    /// Converts `root` and the ops inside it. After an error the IR is of no further use.
    pub fn run(&self, ir: &mut Ir, root: Op) -> Result<()> {
        driver::run(self, ir, root)
    }
}
