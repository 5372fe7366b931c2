//! Tables generated from the SPIR-V grammars and the Vulkan registry.

pub mod limits;
