//! MLIR's SPIR-V dialect as a Rust library, with no LLVM.
//!
//! A [`Module`] is read from MLIR text or a SPIR-V binary, or made with a [`Builder`]. It can be
//! inspected, rewritten, and written as either again. A binary is only ever written if it is valid.
//!
//! ```
//! use spirelet::Module;
//!
//! let mut module = Module::from_text(
//!     r#"spirv.module Logical GLSL450 {
//!       spirv.GlobalVariable @size : !spirv.ptr<f32, Private>
//!       spirv.func @main() "None" {
//!         spirv.Return
//!       }
//!       spirv.EntryPoint "Vertex" @main
//!     }"#,
//! )?;
//! module.run_passes("canonicalize, cse")?;
//! let binary = module.to_binary()?;
//! assert!(Module::from_binary(&binary)?.to_text().contains("@size"));
//! # Ok::<(), spirelet::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Build functions, kernels and shaders | [`Builder`] |
//! | Make and inspect types | [`Type`], [`TypeKind`], [`Module::layout`] |
//! | Learn what a module binds and needs | [`reflection`], [`Module::needs`], [`Target`] |
//! | Optimize | [`Module::optimize`], [`optimize_binary`] |
//! | Walk and rewrite ops, or write a pass | [`Module::ops`], [`Module::control_flow`], [`Module::effects`], [`Pipeline`] |
//! | Compile and run kernels | [`Kernel`], [`Device`] |
//!
//! The default `cli` feature builds the `spirelet` binary, and turns on `vulkan`. With neither,
//! the crate has no command-line or Vulkan dependency, and kernels run on the CPU device.

mod analysis;
mod attribute;
mod binary;
mod builder;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod convert;
mod error;
mod handle;
mod kernel;
mod link;
mod module;
mod ops;
mod optimize;
mod passes;
mod pipeline;
mod reflect;
pub mod reflection;
mod rewriting;
mod source;
pub mod spirv;
mod target;
mod types;

pub use analysis::{ControlFlow, OpEffects};
pub use attribute::Attribute;
pub use binary::{ExportOptions, check_binary};
pub use builder::Builder;
pub use error::{Error, Location, Result};
pub use handle::{Block, Op, Type, Value};
pub use kernel::{
    Argument, Buffer, Device, Element, Filter, Kernel, Parameter, RunOptions, RunReport, Scalar,
    Wrap,
};
pub use module::Module;
pub use optimize::{OptimizeOptions, optimize_binary};
pub use pipeline::Pipeline;
pub use reflect::{Binding, Layout, LayoutRule, ModuleNeeds, Requirement};
pub use target::Target;
pub use types::{Image, Member, TypeKind};

/// What the Python package needs beyond the public API.
#[doc(hidden)]
pub mod bindings {
    pub use crate::builder::{DynamicOperand, Paused};
    pub use crate::kernel::printable_lines;
}

/// Runs the code in the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
