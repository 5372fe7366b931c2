//! What ops and types need from a target: versions, capabilities and extensions.
//!
//! The rules are the grammar's and those of `spirelet_needs::types`. This module only finds their
//! facts in the IR, for one op or type at a time. What a whole module needs is read from its binary.

mod ops;
mod types;

pub use ops::{of_instruction, of_op, types_of};
pub use spirelet_environment::{Requirement, Requirements};
pub use types::of_type;
