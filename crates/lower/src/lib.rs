//! Lowers the source dialects (`gpu`, `arith`, `memref`, ...) to the SPIR-V dialect.
//!
//! Each dialect has a table of patterns. A conversion applies some tables for one target, and
//! each of the [`PASSES`] is one conversion. [`compile`] is a pipeline of further passes, which
//! rewrite source ops as simpler source ops until those tables can lower them all.

mod abilities;
mod apply;
mod arith;
mod cf;
pub mod compile;
mod complex;
mod conversion;
mod emit;
mod expand;
mod func;
mod gpu;
mod index;
mod math;
mod memref;
mod passes;
mod patterns;
mod quirks;
mod refusal;
mod scf;
mod tensor;
mod types;
mod ub;
mod vector;

pub use passes::PASSES;
