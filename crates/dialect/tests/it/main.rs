//! Tests of the dialect through its public API.

#![cfg(test)]

mod attrs;
mod generated;
mod ops;
mod recovery;
mod repeats;
mod table;
mod types;

use proptest::test_runner::{Config, RngSeed};
use spirelet_dialect::DIALECT;
use spirelet_ir::{Ir, Op, ParseOptions, Result, parse};

fn new_ir() -> Ir {
    Ir::new(&[&DIALECT])
}

/// Parses a file of one op, and verifies nothing.
fn read(text: &str) -> Result<(Ir, Op)> {
    let mut ir = new_ir();
    let options =
        ParseOptions { no_implicit_module: true, allow_unregistered: true, ..Default::default() };
    let root = parse(&mut ir, text, &options)?;
    Ok((ir, root))
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
