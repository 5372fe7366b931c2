//! `export`: text to a verified binary.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;

use spirelet_binary::ExportOptions;
use spirelet_environment::Target;
use spirelet_ir::Op;

use super::files::Files;
use super::foreign::ForeignArg;
use super::target::TargetArg;
use super::{Outcome, io};
use crate::{Error, Module, Result};

pub const EXAMPLES: &str = "\
Examples:
  spirelet export shader.mlir -o shader.spv
  spirelet export kernel.mlir -o kernel.spv --target vulkan1.2 --spirv-val
  spirelet export text/ --out-dir binaries/ --strip-debug";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,

    #[command(flatten)]
    target: TargetArg,

    #[command(flatten)]
    foreign: ForeignArg,

    /// Of several modules, take the one that has this name, or is in or around a symbol that has
    #[arg(long, value_name = "NAME")]
    module: Option<String>,

    /// Leave out names, lines, source text and debug info
    #[arg(long)]
    strip_debug: bool,

    /// Also run Khronos's validator, which must be installed
    #[arg(long)]
    spirv_val: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let target = arguments.target.load()?;
    let options = ExportOptions {
        target: target.as_ref(),
        strip_debug: arguments.strip_debug,
        ..ExportOptions::default()
    };
    arguments.files.convert(["mlir", "spv"], "exported", |source, output| {
        let source = Arc::new(source);
        let mut module = arguments.foreign.parse(source.clone())?;
        if let Some(name) = &arguments.module {
            module.root = named_module(&module, name)?;
        }
        let words: Vec<u32> = module.export(&options)?.into_iter().map(u32::to_le).collect();
        arguments.files.discard(module);
        let bytes = bytemuck::cast_slice(&words);
        if arguments.spirv_val {
            validate(bytes, options.target).map_err(|error| source.named(error))?;
        }
        io::write_binary(output, bytes)
    })
}

fn named_module(Module { ir, root, source, .. }: &Module, name: &str) -> Result<Op> {
    let is_named = |op| ir.symbol_name(op).is_some_and(|it| ir.bytes(it) == name.as_bytes());
    let mut all = spirelet_dialect::modules(ir, *root);
    all.retain(|&module| {
        let inside = ir.body_ops(module);
        ir.ancestors(module).chain(inside).any(is_named)
    });
    match all[..] {
        [only] => Ok(only),
        _ => {
            let (count, name) = (all.len(), name.escape_debug());
            Err(source.error(format!("`--module {name}` fits {count} modules, and must fit one")))
        }
    }
}

fn validate(binary: &[u8], target: Option<&Target>) -> Result<()> {
    let mut command = Command::new("spirv-val");
    command.args(validator_flags(target)).arg("-");
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = piped.spawn().and_then(|mut child| {
        // The validator reads all of its input before it writes. If it stops early, it says why.
        child.stdin.take().map(|mut input| input.write_all(binary));
        child.wait_with_output()
    });
    match output {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            let report = String::from_utf8_lossy(&output.stderr);
            let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
            Err(Error::new(format!("`spirv-val` refuses the binary: {report}")))
        }
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            Err(Error::new("`spirv-val` is not installed, or is not on the PATH")
                .with_help("install SPIRV-Tools or the Vulkan SDK, or leave out `--spirv-val`"))
        }
        Err(cause) => Err(Error::new(format!("cannot run `spirv-val`: {cause}"))),
    }
}

/// Without a Vulkan target, any layout that some device accepts will do.
fn validator_flags(target: Option<&Target>) -> Vec<String> {
    match target.and_then(Target::vulkan) {
        Some(version) => {
            vec!["--target-env".into(), format!("vulkan{}.{}", version.major, version.minor)]
        }
        None => vec!["--scalar-block-layout".into()],
    }
}
