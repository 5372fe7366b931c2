//! SPIR-V in the form that is computed on: flat function bodies that can be edited.
//!
//! A [`FlatModule`] is a binary with its ids turned into handles. [`Globals`] holds all that stands
//! outside functions, and a [`Body`] holds one function. A pass borrows one body mutably and the
//! globals shared. It can still add types and constants, so bodies can be worked on in parallel.
//!
//! These invariants hold after [`FlatModule::read`], and every pass keeps them:
//!
//! - **Blocks are flat.** Each is its phis, its other instructions, a merge instruction if it is a
//!   header, and one terminator. Blocks have no order: [`FlatModule::write`] chooses one.
//! - **Uses are known.** Every edit of a body keeps the users of each value and block up to date.
//! - **No block is dead**, but for those that a header must name. See [`Body::prune`].
//! - **Names, decorations and source lines are no instructions.** They are [`Tags`] on what they
//!   describe, so they move, are copied and go with it.
//! - **Constants and `OpUndef` are global.** Equal ones mostly have the same handle, but different
//!   handles never show that two values differ.

mod arg;
mod body;
mod constants;
mod debug_info;
mod flow;
mod globals;
mod memory;
mod module;
mod read;
mod types;
mod write;

pub use arg::{Arg, Args, GlobalId, Label, Local, Operator, Tags};
pub use body::{Body, Usage};
pub use constants::ConstantLanes;
pub use debug_info::DebugRole;
pub use globals::{Global, Globals};

pub use module::FlatModule;
