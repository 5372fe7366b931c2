//! SPIR-V binaries to IR and back.
//!
//! One importer and one exporter serve every instruction, through the dialect's signatures. Only
//! types, constants, functions and control flow have code of their own.

mod classes;
mod export;
mod import;
mod names;
mod order;
mod strip;

pub use export::{ExportOptions, Origins, export, export_draft, export_unverified};
pub use import::{ImportOptions, import};
pub use names::decoration_attribute;
pub use strip::strip_debug;
