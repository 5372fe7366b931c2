//! Round trips of binaries that the tests put together themselves.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod anchors;
mod assemble;
mod control_flow;
mod damage;
mod grammar;
mod limits;
mod repeats;
mod shapes;
mod trip;
