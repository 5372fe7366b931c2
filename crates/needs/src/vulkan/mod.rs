//! What a module asks of a Vulkan device beyond the capabilities and extensions that it declares.

mod features;
mod limits;

pub(crate) use features::features;
pub(crate) use limits::demands;
