//! The SPIR-V dialect: its ops, types and attributes, with their syntax and their rules.
//!
//! Every instruction of the grammar is an op. A short overlay adds what the grammar does not say.

pub mod attrs;
pub mod enums;
pub mod interface;
pub mod layout;
mod notes;
mod numbering;
mod ops;
pub mod requirements;
pub mod signature;
mod snake_case;
pub mod states;
mod structural;
mod table;
pub mod target_env;
pub mod types;

#[rustfmt::skip]
#[expect(missing_docs, non_upper_case_globals, reason = "each constant is the op of that name")]
mod generated {
    pub mod kinds;
    pub mod names;
}

/// The kind of each op, by the name of its instruction: `op::IAdd`, `op::gl::FAbs`.
pub mod op {
    pub use crate::generated::kinds::*;
    pub use crate::structural::kinds as mlir;
}

pub use numbering::{instruction_of, kind_of};
pub use snake_case::snake_case;
pub use structural::modules;
pub use table::{DIALECT, constant_property};
