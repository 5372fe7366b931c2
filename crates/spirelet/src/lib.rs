//! MLIR's SPIR-V dialect as a Rust library, with no LLVM.

mod attribute;
mod binary;
mod builder;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod convert;
mod error;
mod kernel;
mod link;
mod module;
mod ops;
mod passes;
mod pipeline;
mod reflect;
mod source;
pub mod spirv;
mod target;
mod types;
mod value;

pub use attribute::Attribute;
pub use binary::{ExportOptions, check_binary};
pub use builder::Builder;
pub use error::{Error, Location, Result};
#[cfg(feature = "vulkan")]
pub use kernel::{Argument, Device, Element};
pub use kernel::{Kernel, Parameter, Scalar};
pub use module::Module;
pub use ops::{Block, Op};
pub use pipeline::Pipeline;
pub use reflect::{Binding, Layout, LayoutRule, ModuleNeeds, Requirement};
pub use target::Target;
pub use types::{Image, Member, Type, TypeKind};
pub use value::Value;
