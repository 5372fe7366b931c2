//! Lowers the source dialects (`gpu`, `arith`, `memref`, ...) to the SPIR-V dialect.
//!
//! Each dialect has a table of patterns. A conversion applies some tables for one target, and
//! each of the [`PASSES`] is one conversion.

mod arith;
mod cf;
pub mod compile;
mod complex;
mod conversion;
mod func;
mod gpu;
mod index;
mod math;
mod memref;
mod passes;
mod scf;
mod tensor;
mod types;
mod ub;
mod vector;

pub use passes::PASSES;
