//! The command line. Nothing here is public API but the commands themselves.

mod batch;
mod check;
mod color;
mod compile;
mod destination;
mod diff;
mod either;
mod export;
mod files;
mod foreign;
mod graph;
mod import;
mod inspect;
#[cfg(unix)]
mod interrupt;
mod io;
mod layout;
mod link;
mod lsp;
mod mlir;
mod needs;
mod reflect;
mod run;
mod spec;
mod table;
mod target;
mod threads;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use spirelet_ir::limits::STACK_BYTES;

pub use self::reflect::reflection_json;
use crate::Error;

/// MLIR's SPIR-V dialect with no LLVM: SPIR-V to text and back, checks, layouts and kernels.
#[derive(Parser)]
#[command(name = "spirelet", version, after_help = EXAMPLES)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,

    /// When to colour text and errors. With `auto`, on a terminal unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
}

const EXAMPLES: &str = "\
Examples:
  spirelet import shader.spv -o shader.mlir
  spirelet export shader.mlir -o shader.spv
  spirelet check shaders/ --target vulkan1.2
  spirelet needs shader.spv
  spirelet run saxpy.mlir --grid 16 --arg 2.0 --arg x.npy --arg y.npy --save 2=out.npy

A missing file name or `-` means standard input, and no `-o` means standard output.
Exit status: 0 success, 1 bad input, 2 bad usage.";

// Only the command that runs has its flags described, which is a good part of a short run. A doc
// comment on the type of its arguments would then replace its own line of help.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Turn a SPIR-V binary into MLIR text
    #[command(after_help = import::EXAMPLES)]
    Import(import::Arguments),

    /// Turn MLIR text into a verified SPIR-V binary
    #[command(after_help = export::EXAMPLES)]
    Export(export::Arguments),

    /// Verify binaries and text, files and folders
    #[command(after_help = check::EXAMPLES)]
    Check(check::Arguments),

    /// List the version, capabilities, extensions and Vulkan features that a module needs
    Needs(needs::Arguments),

    /// List the entry points, descriptors, push constants, inputs and outputs that a host must know
    Reflect(reflect::Arguments),

    /// Show the offsets, sizes, strides and padding of every block
    Layout(layout::Arguments),

    /// Show what differs between two modules, whatever their ids and the order of their declarations
    Diff(diff::Arguments),

    /// Draw a function's control flow as SVG or DOT
    Graph(graph::Arguments),

    /// Compile `gpu` kernels to a SPIR-V binary
    #[command(after_help = compile::EXAMPLES)]
    Compile(compile::Arguments),

    /// Run a kernel or a host program, on a GPU or the built-in CPU device
    #[command(after_help = run::EXAMPLES)]
    Run(run::Arguments),

    /// Combine modules, and resolve their imports against their exports
    #[command(after_help = link::EXAMPLES)]
    Link(link::Arguments),

    /// Optimize a binary or text, or run passes on it with mlir-opt's flags
    #[command(disable_help_flag = true)]
    Opt(mlir::Arguments),

    /// Serialize or deserialize SPIR-V, with mlir-translate's flags
    #[command(disable_help_flag = true)]
    Translate(mlir::Arguments),

    /// Serve an editor, as a language server on standard input and output
    #[command(after_help = lsp::EXAMPLES)]
    Lsp(lsp::Arguments),

    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  spirelet completions bash > ~/.local/share/bash-completion/completions/spirelet"
    )]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self) -> Outcome {
        match self {
            Self::Import(arguments) => import::run(&arguments),

            Self::Export(arguments) => export::run(&arguments),

            Self::Check(arguments) => check::run(&arguments),

            Self::Needs(arguments) => needs::run(&arguments),

            Self::Reflect(arguments) => reflect::run(&arguments),

            Self::Layout(arguments) => layout::run(&arguments),

            Self::Diff(arguments) => diff::run(&arguments),

            Self::Graph(arguments) => graph::run(&arguments),

            Self::Lsp(arguments) => lsp::run(&arguments),

            Self::Compile(arguments) => compile::run(&arguments),

            Self::Run(arguments) => run::run(&arguments),

            Self::Link(arguments) => link::run(&arguments),

            Self::Opt(arguments) => mlir::opt(arguments),

            Self::Translate(arguments) => mlir::translate(arguments),

            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut CommandLine::command(),
                    "spirelet",
                    &mut script,
                );
                io::write_text(None, &script)
            }
        }
    }
}

/// How a command ends.
type Outcome<T = ()> = Result<T, Failure>;

/// Why a command stops early.
enum Failure {
    /// Bad input: status 1.
    Input(Error),
    /// Bad input that has been reported already: status 1.
    Reported,
    /// Bad usage: status 2.
    Usage(String),
    /// Nobody reads the output any more: a quiet success.
    ClosedPipe,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

impl Failure {
    /// Prints what went wrong, and returns the exit status.
    fn report(self) -> u8 {
        match self {
            Self::Input(error) => io::report(&error),
            Self::Reported => {}
            Self::Usage(message) => {
                io::report(&Error::new(message));
                return 2;
            }
            Self::ClosedPipe => return 0,
        }
        1
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    run(std::env::args_os().collect()).into()
}

/// Runs a command line, which starts with the program's name, and returns its exit status.
pub fn run(line: Vec<OsString>) -> u8 {
    let CommandLine { command, color } = CommandLine::parse_from(arguments(line));
    color::choose(color);
    // These fit on any stack, and are brief enough for the making of a deep one to show.
    let is_shallow = matches!(command, Command::Import(_) | Command::Export(_) | Command::Check(_));
    let run = move || command.run().map_or_else(Failure::report, |()| 0);
    if is_shallow {
        return run();
    }
    if let Err(cause) = room_for_stack() {
        return Failure::from(Error::new(format!("cannot make a stack: {cause}"))).report();
    }
    stacker::grow(STACK_BYTES, run)
}

/// Under a tight cap on memory, the switch to a deep stack would panic.
fn room_for_stack() -> Result<(), std::collections::TryReserveError> {
    const GUARD_BYTES: usize = 1 << 20;
    let mut room = Vec::<u8>::new();
    std::hint::black_box(&mut room).try_reserve_exact(STACK_BYTES + GUARD_BYTES)?;
    drop(std::hint::black_box(room));
    Ok(())
}

/// Linked under the name of an MLIR tool, the binary acts as that tool.
fn arguments(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let program = arguments.first().and_then(|path| Path::new(path).file_name()?.to_str());
    let tool = program.and_then(|name| name.strip_prefix("mlir-"));
    if let Some(command) = ["opt", "translate", "lsp"]
        .into_iter()
        .find(|it| tool.is_some_and(|tool| tool.starts_with(it)))
    {
        arguments.insert(1, command.into());
    }
    arguments
}
