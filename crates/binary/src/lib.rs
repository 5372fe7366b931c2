//! SPIR-V binaries to IR and back: the one edge between flat blocks and regions.
//!
//! A binary has flat blocks, whose headers name their merge blocks. Import *structures* those into
//! regions (`import/structure.rs`), and export *flattens* regions again (`export/flatten.rs`). Both
//! put blocks in the one order of `order.rs`, in which every construct is a single run of blocks.
//!
//! One importer and one exporter serve every instruction, through the dialect's signatures. Only
//! types, constants, functions and control flow have code of their own.

mod classes;
mod export;
mod gaps;
mod import;
mod names;
mod order;
mod quirks;
mod strip;

pub use export::{ExportOptions, Origins, export, export_draft, export_unverified};
pub use import::{ImportOptions, import};
pub use names::decoration_attribute;
pub use quirks::TranslateQuirks;
pub use strip::strip_debug;
