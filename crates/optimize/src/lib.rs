//! The optimizer: a short list of general passes on flat function bodies.
//!
//! [`Plan::speed`] inlines every call, so that each entry point is one body, and turns its private
//! variables into local ones. It then repeats the passes on that body while they change it, and
//! last drops the globals that nothing uses. Every pass takes a valid module to a valid one, so any
//! of them can also run alone. All of them keep to three rules:
//!
//! - Structured control flow stays valid, and a convergent instruction is run by the same
//!   invocations as before.
//! - An instruction that the effects table does not know stays where it is, and so does an access
//!   to volatile or coherent memory.
//! - What the host can name stays: entry points, bindings, locations, specialization constants and
//!   the layout of blocks.

mod control;
mod dead;
mod facts;
mod fold;
mod fragment;
mod handles;
mod hoist;
mod inline;
mod memory;
mod number;
mod plan;
mod propagate;
mod signs;
mod ssa;
mod steps;

pub use facts::Goal;
pub use plan::{Plan, Timings};
use spirelet_flat::FlatModule;
use spirelet_words::{Error, Module};
pub use steps::Step;

/// Runs a plan on a binary, which must be valid.
pub fn optimize(words: &[u32], plan: &Plan) -> Result<Vec<u32>, Error> {
    let mut module = FlatModule::read(&Module::parse(words)?)?;
    plan.run(&mut module);
    Ok(module.write())
}
