//! The pass manager, the rewrite engine and the passes on SPIR-V.
//!
//! A [`Pass`] is a row in [`PASSES`], and a [`Pipeline`] runs them. Local rewrites are rows in
//! tables of [`Rules`], which a [`Driver`] applies through a [`Rewriter`].

mod canonicalize;
mod cse;
mod decorate_layout;
mod effects;
mod lower_abi;
mod manager;
mod rewrite;
mod structure;
mod update_vce;

pub use cse::cse;
pub use manager::{Context, Observer, OptionKind, Options, Pass, PassOption, Pipeline, Registry};
pub use rewrite::{Config, Driver, Fold, Folded, Materialize, Pattern, Rewriter, Rules, Simplify};

/// The passes of this crate.
pub static PASSES: &[Pass] =
    &[canonicalize::PASS, cse::PASS, decorate_layout::PASS, lower_abi::PASS, update_vce::PASS];

/// The folds and canonicalizations of the builtin and SPIR-V dialects.
pub static RULES: &[&Rules] = &[];
