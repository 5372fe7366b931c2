//! MLIR's SPIR-V dialect as a Rust library, with no LLVM.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod convert;
mod error;
mod module;
mod passes;
mod source;
mod target;

pub use error::{Error, Location, Result};
pub use module::Module;
pub use target::Target;
