//! `check`: verifies binaries and text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use spirelet_binary::ExportOptions;
use spirelet_verify::Options;

use super::inspect::Inputs;
use super::spec::SpecArg;
use super::target::TargetArg;
use super::{Outcome, batch, io};
use crate::Result;

pub const EXAMPLES: &str = "\
Examples:
  spirelet check shader.spv
  spirelet check shaders/ kernel.mlir --target vulkan1.2
  spirelet check --pipeline mesh.vert.spv mesh.frag.spv

One valid file prints nothing. Folders are searched for .spv and .mlir files.";

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders, or `-` for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    target: TargetArg,

    #[command(flatten)]
    spec: SpecArg,

    /// Also check that the files fit each other as the stages of one pipeline
    #[arg(long, requires = "paths")]
    pipeline: bool,

    /// Also enforce the rules of the specification that spirv-val lets pass
    #[arg(long)]
    strict: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let target = arguments.target.load()?;
    let entries = batch::collect(&arguments.paths, &["spv", "mlir"]);
    let options =
        Options { target: target.as_ref(), strict: arguments.strict, ..Options::default() };
    if arguments.spec.settings.is_empty() {
        batch::run(&entries, "valid", |entry| Ok(check(&entry.path, &options)?), |_, ()| Ok(()))?;
    } else {
        let inputs = Inputs::new(&arguments.paths, &arguments.spec, target.as_ref());
        inputs.each("valid", |binary| binary.verify(&options), |_, ()| Ok(()))?;
    }
    match arguments.pipeline {
        true => super::reflect::check_pipeline(&arguments.paths, &arguments.spec, target.as_ref()),
        false => Ok(()),
    }
}

fn check(path: &Path, options: &Options<'_>) -> Result<()> {
    let source = Arc::new(io::read(Some(path))?);
    if !source.stands_for_binary() {
        let &Options { target, strict, .. } = options;
        let options = ExportOptions { target, strict, ..ExportOptions::default() };
        return source.words_of_either(&options).map(drop);
    }
    let problems = spirelet_verify::verify(&source.words()?, options);
    if problems.is_empty() { Ok(()) } else { Err(source.binary_error(problems)) }
}
