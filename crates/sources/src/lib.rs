//! The dialects that kernels are written in: their ops, syntax, rules and folds.
//!
//! Each dialect is a module with one table of ops. A row names the op's [`OpKind`] constant and
//! its form, which declares operands, results, properties and syntax once for the parser, the
//! printer and the verifier. An op that passed the verifier has the shape that its form declares.
//!
//! [`OpKind`]: spirelet_ir::OpKind

#[macro_use]
mod table;
#[macro_use]
mod keywords;

pub mod affine;
pub mod arith;
pub mod bufferization;
pub mod cf;
mod classes;
pub mod complex;
mod evaluate;
mod fold;
pub mod func;
pub mod gpu;
pub mod index;
pub mod math;
mod matrix;
pub mod memref;
mod regions;
pub mod scf;
mod shapes;
pub mod tensor;
pub mod ub;
pub mod vector;

pub use evaluate::evaluate;
pub use fold::RULES;
pub use keywords::Reduction;
pub use spirelet_form::{DYNAMIC, Mixed};
pub use table::{DIALECTS, mixed, operands};
