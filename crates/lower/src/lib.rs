//! Lowers the source dialects (`gpu`, `arith`, `memref`, ...) to the SPIR-V dialect.
//!
//! Each dialect has a table of patterns. A conversion applies some tables for one target, and
//! each of the [`PASSES`] is one conversion.

mod arith;
mod cf;
mod conversion;
mod func;
mod gpu;
mod memref;
mod passes;
mod scf;
mod types;

pub use passes::PASSES;
