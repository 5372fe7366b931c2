//! `compile`: `gpu` kernels to a verified binary.

use std::path::PathBuf;
use std::sync::Arc;

use super::foreign::ForeignArg;
use super::target::TargetArg;
use super::{Outcome, io};

pub const EXAMPLES: &str = "\
Examples:
  spirelet compile examples/matmul.mlir -o matmul.spv
  spirelet compile kernels.mlir --kernel scan --target vulkan1.3 -o scan.spv
  spirelet compile examples/saxpy.mlir | spirelet import

Without --target, the file's spirv.target_env counts, or else vulkan1.1.";

#[derive(clap::Args)]
pub struct Arguments {
    /// MLIR text with `gpu` kernels
    file: Option<PathBuf>,

    /// Where to write the binary
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Compile this kernel alone, not an entry point for each
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,

    #[command(flatten)]
    target: TargetArg,

    #[command(flatten)]
    foreign: ForeignArg,

    /// Leave out names and lines
    #[arg(long)]
    strip_debug: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let target = arguments.target.load()?;
    let source = Arc::new(io::read(arguments.file.as_deref())?);
    let module = arguments.foreign.parse(source)?;
    let module = module.with_kernels_gathered()?;
    let kernels = module.signatures(arguments.kernel.as_deref())?;
    let words = module.compile(&kernels, target.as_ref(), arguments.strip_debug);
    let bytes = spirelet_words::to_bytes(&words.map_err(|error| module.locate(error))?);
    io::write_binary(arguments.output.as_deref(), &bytes)
}
