//! The types that SPIR-V's computing instructions take and give, as one set of tables.
//!
//! The verifier of binaries and the verifier of text both read them. Each shows an instruction
//! through [`Typed`], and asks its [`type_rule`] for a verdict. A rule is a [`TypePattern`] for the
//! result and for each operand, and at most one relation for what patterns cannot say. Whatever
//! depends on more than types, such as a version, a scope or a target, is left to the caller.

pub mod pattern;
mod relation;
mod rule;
mod tables;
mod typed;

pub use pattern::{TypePattern, one_of};
pub use rule::{Members, TypeRule};
pub use tables::type_rule;
pub use typed::{Container, Mismatch, Numeric, RESULT, Slot, TypeFit, Typed, form, kind};
