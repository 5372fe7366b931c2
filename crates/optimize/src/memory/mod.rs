//! What the optimizer knows about memory, and the passes that turn memory into values.

pub(crate) mod address;
pub(crate) mod copies;
pub(crate) mod inputs;
pub(crate) mod privates;
pub(crate) mod promote;
pub(crate) mod split;
pub(crate) mod variables;
pub(crate) mod versions;
