//! The pass manager, the rewrite engine and the passes on SPIR-V.
//!
//! A [`Pass`] is a row in [`PASSES`], and a [`PassManager`] runs them. Local rewrites are rows in
//! tables of [`Rules`], which a [`RewriteDriver`] applies through a [`Rewriter`].

mod aliases;
mod canonicalize;
mod casts;
mod clamp;
mod cse;
mod decorate_layout;
mod effects;
mod flow;
mod fold;
mod inline;
mod inserts;
mod locations;
mod lower_abi;
mod manager;
mod replicate;
mod rewrite;
mod structure;
mod symbols;
mod update_vce;
mod webgpu;

pub use cse::cse;
pub use flow::FlowGraph;
pub use fold::lanes;
pub use lower_abi::{awaits_abi_lowering, lower_abi_for_export};
pub use manager::{
    Observer, OptionKind, OptionValues, Pass, PassContext, PassManager, PassOption, Registry,
};
pub use rewrite::{
    Config, Fold, Folded, Materialize, Pattern, RewriteDriver, Rewriter, Rules, Simplify,
};
pub use structure::{fixed_blocks, flatten_around};
pub use symbols::references::References;

/// The passes of this crate.
pub static PASSES: &[Pass] = &[
    canonicalize::PASS,
    cse::PASS,
    inline::PASS,
    symbols::dce::PASS,
    casts::PASS,
    locations::PASS,
    clamp::PASS,
    inserts::PASS,
    aliases::PASS,
    webgpu::PASS,
    replicate::PASS,
    decorate_layout::PASS,
    lower_abi::PASS,
    update_vce::PASS,
];

/// The folds and canonicalizations of the builtin and SPIR-V dialects.
pub static RULES: &[&Rules] = &[&fold::RULES, &casts::RULES];
