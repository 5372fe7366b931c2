//! Tests of the optimizer on generated modules. Those on written ones are file tests of `opt`.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod generator;
mod meaning;
