//! Runs compute shaders on a Vulkan device.
//!
//! The loader is opened by [`Gpu::all`], so a program that links this crate starts without one.
//! The API is safe. Before the driver sees a shader, it is verified and held against the device's
//! features and limits. A GPU keeps a kernel's stray accesses to itself. A software driver runs the
//! kernel in this process, so there the shader is rewritten to stay in bounds.

#![expect(unsafe_code, reason = "every Vulkan call is foreign")]

mod buffers;
mod commands;
mod descriptors;
mod driver;
mod error;
mod features;
mod gpu;
mod guard;
mod images;
mod launch;
mod logical;
mod physical;
mod pipeline;
mod properties;

pub use buffers::GpuBuffer;
pub use gpu::Gpu;
pub use pipeline::GpuPipeline;
