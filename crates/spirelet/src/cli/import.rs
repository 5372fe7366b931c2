//! `import`: a binary to text.

use std::sync::Arc;

use spirelet_binary::{ImportOptions, LARGE_WORDS, TextSink, import_as_text};
use spirelet_ir::{PrintOptions, print_in_pieces};

use super::files::Files;
use super::{Outcome, io};
use crate::Module;
use crate::module::new_ir;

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
        if !options.strip_debug && source.bytes.len() > 4 * LARGE_WORDS {
            // Words of the other byte order have no magic number, and take the usual way.
            let words = bytemuck::try_cast_slice(&source.bytes).unwrap_or_default();
            let stream = |sink: TextSink<'_>| import_as_text(new_ir(), words, sink);
            if let Some(outcome) = io::try_write_text(output, 4 * source.bytes.len(), stream) {
                return outcome;
            }
        }
        let module = Module::import(Arc::new(source), &options)?;
        let text = print_in_pieces(&module.ir, module.root, PrintOptions::readable());
        io::write_pieces(output, &text.pieces())
    })
}
