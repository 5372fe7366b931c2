//! The passes that remove what has no effect.

pub(crate) mod code;
pub(crate) mod globals;
pub(crate) mod members;
pub(crate) mod stores;
