//! The outcome of lowering an op or a type.

use smallvec::SmallVec;
use spirelet_ir::{Error, Value};

/// A short list of values.
pub(crate) type ValueList = SmallVec<[Value; 4]>;

/// The value that replaces each result of an op, or why the op was not lowered.
pub(crate) type Lowered<T = ValueList> = Result<T, Refusal>;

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
