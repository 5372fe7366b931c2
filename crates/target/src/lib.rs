//! What a module needs from a device, and how its buffers are laid out.
//!
//! Everything here reads a binary's words or plain facts about a type, so the verifier, the
//! exporter and the IR's own queries share one copy of each rule.

mod check;
mod deduce;
mod device;
pub mod layout;
mod needs;
mod opencl;
mod profile;
mod requirement;
mod scan;
mod shader;
mod target;
mod trim;
pub mod types;
mod vce;

pub use check::check_requirements;
pub use deduce::deduce;
pub use device::{Device, Limit, Limits};
pub use layout::check::check_layout;
pub use needs::{Entry, Item, Needs, Status, Use};
pub use requirement::{Requirement, Requirements};
pub use shader::{Binding, Shader};
pub use target::{Target, TargetError};
pub use trim::trim;
pub use vce::Vce;
