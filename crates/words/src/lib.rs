//! The word-level reader that import, `needs` and the verifier share.
//!
//! [`from_bytes`] turns a file into words. [`Module::parse`] checks that they are well formed, which
//! says nothing about whether they are valid, and indexes them without copying. Every query on a
//! [`Module`] is safe on any id: one that is undefined or of the wrong kind gives `None` or a zero.

mod bytes;
mod error;
mod header;
mod inst;
mod module;
mod operands;
mod spelling;
mod string;
mod types;

pub use bytes::{
    bytecode_fix, from_bytes, is_binary, language_other_than_mlir, to_bytes, view_bytes,
};
pub use error::Error;
pub use header::Header;
pub use inst::{Inst, Insts, encode};
pub use module::{Decorated, Definition, Import, InstKind, Module};
pub use operands::DecodedOperand;
pub use string::{Str, encode_string};
pub use types::{ImageDeclaration, Type};

/// A SPIR-V id. Zero is never defined, so it also stands for "none".
pub type Id = u32;
