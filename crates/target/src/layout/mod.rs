//! Where the members of a block lie in memory: the rules, checking a binary against them, and
//! describing its blocks.

pub(crate) mod check;
mod measure;
mod reflect;
mod rule;

pub(crate) use measure::block_size;
pub use measure::pointer_strides;
pub use reflect::{Block, Member, blocks};
pub use rule::{Extent, Rule, StructLayout, straddles};
