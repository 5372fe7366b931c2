//! Runs a compute shader on a Vulkan device.
//!
//! The driver is loaded when a [`Driver`] is made, so a program that links this crate starts
//! without one. The API is safe: before the driver sees a shader, it is verified and held
//! against the device's features and limits, and its buffer accesses are bounds-checked.

#![expect(unsafe_code, reason = "every Vulkan call is foreign")]

mod buffers;
mod check;
mod dispatch;
mod driver;
mod error;
mod features;
mod gpu;
mod pipeline;
mod scope;

pub use dispatch::Dispatch;
pub use driver::Driver;
pub use error::{Error, Result};
pub use gpu::Gpu;
