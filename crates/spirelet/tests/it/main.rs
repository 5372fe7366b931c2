//! Tests of the command line and the public API, in one binary to keep linking quick.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod api;

mod builder;

mod check;

mod command;
mod devices;

mod files;

mod frame;
mod guest;
mod import_export;
mod link;
mod lsp;
mod optimize;
mod optimizer;
mod outputs;
mod viewing;

mod layout;

mod needs;

mod reflect;

mod lowering;

mod kernels;
