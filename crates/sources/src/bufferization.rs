//! The one op of the `bufferization` dialect that is left once tensors have become memrefs.

use spirelet_form::Form;
use spirelet_ir::{Dialect, DialectId};

use crate::memref::CAST;

ops! {
    Bufferization "bufferization":
    Clone "clone" CLONE,
}

pub(crate) static DIALECT: Dialect = Dialect::new(DialectId::Bufferization, "bufferization", &OPS);

/// It makes a new buffer each time, so it is not pure as a cast is.
const CLONE: Form = Form { traits: Form::EMPTY.traits, name_result: None, ..CAST };
