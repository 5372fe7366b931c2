//! Tests of the IR with only the builtin dialect.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod identity;
mod limits;
mod names;
mod uses;

use proptest::test_runner::{Config, RngSeed};
use spirelet_ir::{Ir, Op, ParseOptions, Result};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x0723_0203),
        failure_persistence: None,
        ..Config::default()
    }
}

fn read(text: &str) -> Result<(Ir, Op)> {
    let mut ir = Ir::new(&[]);
    let options = ParseOptions { allow_unregistered: true, ..ParseOptions::default() };
    spirelet_ir::parse(&mut ir, text, &options).map(|root| (ir, root))
}
