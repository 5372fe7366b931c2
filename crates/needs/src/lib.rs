//! What a module needs from a device: versions, capabilities, extensions, features and limits.
//!
//! Everything here reads a binary's words or plain facts about a type, so the verifier, the
//! exporter and the IR's own queries share one copy of each rule.

mod check;
mod deduce;
mod facts;
mod item;
mod needs;
mod scan;
mod trim;
pub mod types;
mod vulkan;

pub use check::check_requirements;
pub use deduce::{Prefer, choose, deduce, required};
pub use item::{FirstUse, Needed, NeedsEntry, Status};
pub use needs::Needs;
pub use scan::Need;
pub use trim::trim;
