//! What ops and types need from a target: versions, capabilities and extensions.
//!
//! The rules are those that apply to binaries. This module only finds their facts in the IR.

mod ops;
mod types;

pub use ops::{in_module, of_decorations, of_instruction, of_op, types_of};
pub use spirelet_environment::{Requirement, Requirements};
pub use types::of_type;
