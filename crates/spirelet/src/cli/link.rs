//! `link`: several modules to one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use spirelet_binary::ExportOptions;
use spirelet_link::{LinkKind, Linked};
use spirelet_verify::{Options, verify};

use super::target::TargetArg;
use super::{Outcome, io};
use crate::Result;
use crate::error::Printable;
use crate::source::Source;

pub const EXAMPLES: &str = "\
Examples:
  spirelet link shader.spv lighting.spv -o linked.spv
  spirelet link --library noise.mlir lighting.spv -o library.mlir";

#[derive(clap::Args)]
pub struct Arguments {
    /// The modules, as binaries or text
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,

    /// The file to write: text if it ends in .mlir, and otherwise a binary
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Write text, whatever the output is called
    #[arg(long)]
    text: bool,

    /// Keep exports and unresolved imports, to link the result again
    #[arg(long)]
    library: bool,

    #[command(flatten)]
    target: TargetArg,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let target = arguments.target.load()?;
    let inputs = arguments.inputs.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let kind = if arguments.library { LinkKind::Library } else { LinkKind::Program };
    let Linked { words, notes } = crate::link::link(&inputs, kind)?;
    let linked = Source { name: Some("<linked>".into()), bytes: Vec::new() };
    let problems = verify(&words, &Options { target: target.as_ref(), ..Options::default() });
    if !problems.is_empty() {
        return Err(linked.binary_error(problems).into());
    }
    for note in notes {
        io::note(&format!("note: {}\n", Printable(&note)));
    }
    let output = arguments.output.as_deref();
    if arguments.text || output.and_then(Path::extension).is_some_and(|it| it == "mlir") {
        super::color::write_mlir(output, linked.reimport(&words)?.to_text().as_bytes())
    } else {
        io::write_binary(output, &spirelet_words::to_bytes(&words))
    }
}

/// An input's name and its verified binary.
fn read(path: &Path) -> Result<(String, Vec<u32>)> {
    let source = Arc::new(io::read(Some(path))?);
    if source.stands_for_binary() {
        crate::check_binary(&source.bytes, None).map_err(|error| source.named(error))?;
    }
    let words = source.words_of_either(&ExportOptions::default())?;
    Ok((source.name.clone().unwrap_or_default(), words))
}
