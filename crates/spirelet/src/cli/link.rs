//! `link`: several modules to one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use spirelet_binary::{ExportOptions, ImportOptions};
use spirelet_ir::ParseOptions;
use spirelet_passes::LinkKind;

use super::target::TargetArg;
use super::{Outcome, io};
use crate::error::Printable;
use crate::{Module, Result};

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
    let modules = arguments.inputs.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let kind = if arguments.library { LinkKind::Library } else { LinkKind::Program };
    let (mut linked, notes) = Module::link_as(&modules, kind)?;
    let options = ExportOptions { target: target.as_ref(), ..ExportOptions::default() };
    let words = linked.export(&options).map_err(|error| error.in_file("<linked>"))?;
    for note in notes {
        io::note(&format!("note: {}\n", Printable(&note)));
    }
    let output = arguments.output.as_deref();
    if arguments.text || output.and_then(Path::extension).is_some_and(|it| it == "mlir") {
        super::color::write_mlir(output, linked.to_text().as_bytes())
    } else {
        io::write_binary(output, &spirelet_words::to_bytes(&words))
    }
}

fn read(path: &Path) -> Result<Module> {
    let source = Arc::new(io::read(Some(path))?);
    if !source.stands_for_binary() {
        return Module::parse(source, &ParseOptions::default())?.completed();
    }
    crate::check_binary(&source.bytes, None).map_err(|error| source.named(error))?;
    Module::import(source, &ImportOptions::default())
}
