//! Every algorithm on control flow and on calls, written once.
//!
//! A user numbers its blocks or functions from 0, with the entry first, and copies their edges into
//! a [`Graph`]. Each analysis is then a small type with a `compute` function. None of them recurses,
//! and each takes close to linear time on a graph of any shape.

mod constructs;
mod dominators;
mod edges;
mod loops;
mod order;

pub use constructs::{Construct, Constructs, Heading, Nesting};
pub use dominators::DominatorTree;
pub use edges::Graph;
pub use loops::Loops;
pub use order::postorder;

/// A node's index. Node 0 is the root.
pub type Node = u32;

/// Stands for no node, and for no position, in tables that are indexed by node.
const NONE: u32 = u32::MAX;

#[cfg(test)]
mod tests;
