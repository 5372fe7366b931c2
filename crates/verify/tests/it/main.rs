//! Tests of the verifier, in one binary to keep linking quick.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod assemble;
mod fixtures;
mod flags;
mod reports;
mod scale;
