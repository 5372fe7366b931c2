//! Where the members of a block lie in memory: the rules, checking a binary against them, and
//! describing its blocks.

mod blocks;
mod check;
mod measure;
mod rule;

pub use blocks::{BlockLayout, MemberLayout, blocks};
pub use check::{RELAXED_LAYOUT, Relaxations, Violation, check_layout, violations};
pub use measure::{block_size, pointer_strides};
pub use rule::{Extent, LayoutRule, StructLayout, straddles};
