//! Tests of the pass manager and the rewrite engine, in one binary to keep linking quick.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod folds;
mod inline;
mod manager;

use spirelet_ir::{Ir, Op, ParseOptions};

/// Reads and verifies SPIR-V dialect text.
fn parse(text: &str) -> (Ir, Op) {
    let mut ir = Ir::new(&[&spirelet_dialect::DIALECT]);
    let root = spirelet_ir::parse(&mut ir, text, &ParseOptions::default()).unwrap();
    spirelet_ir::verify(&ir, root).unwrap();
    (ir, root)
}
