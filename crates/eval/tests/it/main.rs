//! The evaluator against values worked out from the specifications.

mod floats;
mod instructions;
