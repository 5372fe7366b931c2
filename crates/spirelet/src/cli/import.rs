//! `import`: a binary to text.

use std::sync::Arc;

use spirelet_binary::ImportOptions;

use super::files::Files;
use super::{Outcome, color};
use crate::Module;

pub const EXAMPLES: &str = "\
Examples:
  spirelet import shader.spv
  spirelet import shader.spv -o shader.mlir --strip-debug
  spirelet import binaries/ --out-dir text/";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,

    /// Leave out names, lines, source text and debug info
    #[arg(long)]
    strip_debug: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let options = ImportOptions { strip_debug: arguments.strip_debug, ..ImportOptions::default() };
    arguments.files.convert(["spv", "mlir"], "imported", |source, output| {
        let module = Module::import(Arc::new(source), &options)?;
        let outcome = color::write_mlir(output, module.to_text().as_bytes());
        arguments.files.discard(module);
        outcome
    })
}
