//! The one place that says what an instruction computes.
//!
//! A value is a list of *lanes*, each the bits of one boolean, integer or float, zero-extended to
//! 64 bits. There are three layers:
//!
//! - A [`Primitive`] is a function of up to three lanes. With its types, it is an [`Operation`].
//! - A [`Formula`] spells an instruction on scalars, vectors or matrices as a list of operations.
//! - [`evaluate`] makes the formula and runs it on constants. The CPU device instead runs each
//!   operation over many invocations at once, with [`Operation::row_loop`].
//!
//! No result depends on the host. Functions come from the `libm` crate, and a computed NaN always
//! has the same bits.

mod expand;
mod float;
mod formula;
mod lane;
mod operation;
mod primitive;
mod printf;

pub use expand::is_supported;
pub use float::{FloatFormat, Rounding};
pub use formula::{Evaluated, Formula, Input, LaneOrigin, Unevaluated, evaluate};
pub use lane::{Lane, LaneType, NumericType};
pub use operation::Operation;
pub use primitive::{Accuracy, Modifiers, Primitive, RowLoop};
pub use printf::{PrintedValue, conversion_letters, printf};
