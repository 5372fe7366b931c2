//! Where the members of a block lie in memory, and a stage's variables in locations.
//!
//! [`LayoutRule`] is the arithmetic. [`Measurer`] and [`LayoutChecker`] apply it to any
//! [`TypeTable`], so binaries and the IR get one answer. The rest reads binaries: it finds their
//! blocks, checks them for a target, and describes them.

mod binary;
mod blocks;
mod check;
mod locations;
mod measure;
mod pointers;
mod rule;
mod target;
mod views;

pub use binary::BinaryTypes;
pub use blocks::{BlockLayout, MemberLayout, blocks};
pub use check::{LayoutChecker, Violation};
pub use locations::{component_count, located_type, location_count};
pub use measure::{MatrixOrder, Measurer, MemberPlace, TypeForm, TypeTable, Unmeasurable};
pub use pointers::pointer_strides;
pub use rule::{Extent, LayoutRule, StructLayout};
pub use target::{LayoutFlags, RELAXED_LAYOUT, check_layout, violations};
pub use views::{MemoryView, memory_views};
