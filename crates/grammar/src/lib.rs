//! SPIR-V's instructions, operands and enumerants, as static tables generated from the Khronos
//! grammars by `cargo xtask generate`.

mod availability;
#[rustfmt::skip]
mod generated;
mod groups;
mod instruction;
pub mod limits;
mod operand;
mod section;
mod set;
mod texel;
pub mod vulkan;

pub use availability::{Availability, Extension, Version};
pub use generated::enums::*;
pub use generated::instructions::{Class, ExtSet};
pub use generated::kinds::OperandKind;
pub use generated::opcodes::{debug, glsl, opencl};
pub use instruction::{Instruction, Opcode};
pub use operand::{Category, Enumerant, Operand, Quantifier};
pub use section::ModuleSection;
pub use set::{CapabilitySet, ExtensionSet};
pub use texel::{Channel, TexelLayout};

/// The first word of every module.
pub const MAGIC: u32 = 0x0723_0203;
